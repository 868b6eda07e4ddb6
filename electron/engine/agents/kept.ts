import { join } from 'node:path'
import type { Changes } from '#shared/changes.ts'
import { parseJson } from '../json.ts'
import type { Fleet } from './fleet.ts'
import { parsePatch } from './git/patch.ts'
import { HERE, readText } from './machine.ts'
import type { Task } from './task.ts'

/** What is kept here of a round when it ends. The pane may close, and the task's machine may be out of reach. */
export interface Kept {
  changes: Changes | undefined
  /** The snapshot that they go up to. */
  end?: string
  /** Only where neither the transcript nor the result had an answer. */
  screen: string | undefined
}

const KEPT_FILE = 'harvest.json'

export function patchPath(fleet: Fleet, task: Task): string {
  return join(fleet.localFolder(task), 'diff.patch')
}

export async function keep(fleet: Fleet, task: Task, kept: Kept, patch: string | undefined): Promise<void> {
  await HERE.write(join(fleet.localFolder(task), KEPT_FILE), JSON.stringify(kept))
  if (patch !== undefined) await HERE.write(patchPath(fleet, task), patch)
}

/** For a task that dsh-herdr harvested, there is only its patch. */
export async function keptOf(fleet: Fleet, task: Task): Promise<Kept> {
  const path = join(fleet.localFolder(task), KEPT_FILE)
  const stats = await HERE.stat(path)
  const kept = stats && (parseJson(String(await HERE.read(path, 0, stats.size))) as Kept | undefined)
  // 0.1.0 did not say how a file had changed.
  for (const file of kept?.changes?.files ?? []) file.change ??= file.untracked ? 'added' : 'changed'
  if (kept) return kept
  const patch = (await readText(HERE, patchPath(fleet, task)))?.text
  const changes =
    patch === undefined
      ? undefined
      : { files: parsePatch(patch, task.baseline?.dirty ?? []), truncated: /^\[patch truncated at /m.test(patch) }
  return { changes, screen: undefined }
}
