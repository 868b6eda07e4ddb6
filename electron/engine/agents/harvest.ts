import { join } from 'node:path'
import { isActive, type Changes, type TaskStatus } from '#shared/agents.ts'
import { parseJson } from '../log/events/json.ts'
import { gather, verdictOf } from './evidence.ts'
import { diffOf, parsePatch } from './git.ts'
import { HERE, readText } from './machine.ts'
import type { Seat, Site } from './site.ts'
import type { Task } from './task.ts'

/** What is kept of a round when it ends. The folder goes on changing, and the pane may close. */
export interface Kept {
  changes: Changes | undefined
  /** Only where neither the transcript nor the result had an answer. */
  screen: string | undefined
}

const KEPT_FILE = 'harvest.json'

/** A screen without its blank lines and the frames that agents draw. */
export function plainScreen(screen: string): string {
  const lines = screen.replace(/[\u2500-\u257f]/g, ' ').split('\n')
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n')
}

/** Settles a task whose agent is no longer at work, and keeps its diff. */
export async function harvest(
  site: Site,
  task: Task,
  seat: Seat | undefined,
  otherwise: TaskStatus,
): Promise<Task | undefined> {
  const machine = site.machine(task.machine)
  const evidence = await gather(machine, task)
  const verdict = verdictOf(evidence, otherwise)
  // A question that nobody can answer any more would hold its slot for ever.
  if (verdict.status === 'blocked' && !seat?.agent) verdict.status = 'gone'
  const settledSeq = seat?.agent?.state_change_seq
  const wasWorking = isActive(task.status) && task.settledSeq === undefined
  const isSame = !wasWorking && verdict.status === task.status && verdict.summary === task.summary
  if (isSame || (!wasWorking && task.status === 'idle' && verdict.summary === task.summary))
    return site.state.patch(task, { settledSeq }, { ifUnchanged: true })

  const diff = await diffOf(machine, task, site.settings.maxDiffBytes).catch(() => undefined)
  const hasAnswer = Boolean(evidence.round?.final?.text) || evidence.result?.isEarlier === false
  const screen =
    hasAnswer || !seat
      ? undefined
      : await site
          .herdr(task.machine)
          .screen(seat.pane.pane_id)
          .then(plainScreen, () => undefined)
  const changes = diff && { files: diff.files, truncated: diff.truncated }
  const folder = site.localFolder(task)
  await HERE.write(join(folder, KEPT_FILE), JSON.stringify({ changes, screen } satisfies Kept))
  if (diff) await HERE.write(join(folder, 'diff.patch'), diff.patch)

  const own = changes?.files.filter(({ dirtyAtStart }) => !dirtyAtStart)
  const sum = (field: 'added' | 'removed'): number => own!.reduce((total, file) => total + file[field], 0)
  const changed = own && { files: own.length, added: sum('added'), removed: sum('removed') }
  const unseen = verdict.status !== 'interrupted' && verdict.status !== 'idle'
  const ended = {
    ...verdict,
    changed,
    settledSeq,
    settledAt: Date.now(),
    unseen,
    unsent: undefined,
    unconfirmed: undefined,
  }
  const settled = await site.state.patch(task, ended, { ifUnchanged: true })
  const { taskId, name, createdAt } = task
  if (settled)
    site.state.audit('spawn-settled', {
      taskId,
      name,
      status: verdict.status,
      herdrStatus: seat?.agent?.agent_status,
      elapsedMs: Date.now() - createdAt,
    })
  return settled
}

/** For a task that dsh-herdr harvested, there is only its patch. */
export async function keptOf(site: Site, task: Task): Promise<Kept> {
  const folder = site.localFolder(task)
  const stats = await HERE.stat(join(folder, KEPT_FILE))
  const kept = stats && (parseJson(String(await HERE.read(join(folder, KEPT_FILE), 0, stats.size))) as Kept | undefined)
  if (kept) return kept
  const patch = (await readText(HERE, join(folder, 'diff.patch')))?.text
  const changes =
    patch === undefined
      ? undefined
      : { files: parsePatch(patch, task.baseline?.dirty ?? []), truncated: /^\[patch truncated at /m.test(patch) }
  return { changes, screen: undefined }
}
