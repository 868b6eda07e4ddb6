import { join } from 'node:path'
import type { Changes } from '#shared/agents.ts'
import { parseJson } from '../json.ts'
import { gather } from './evidence.ts'
import { diffOf } from './git/diff.ts'
import { parsePatch } from './git/patch.ts'
import { HERE, readText } from './machine.ts'
import type { Fleet } from './fleet.ts'
import type { TaskPane } from './task-pane.ts'
import { statusOf, type Outcome, type Task } from './task.ts'
import { verdictOf } from './verdict.ts'

/** What is kept of a round when it ends. The folder goes on changing, and the pane may close. */
export interface Kept {
  changes: Changes | undefined
  /** Only where neither the transcript nor the result had an answer. */
  screen: string | undefined
}

const KEPT_FILE = 'harvest.json'

/** A screen without its blank lines and the frames that agents draw. */
function plainScreen(screen: string): string {
  const lines = screen.replace(/[\u2500-\u257f]/g, ' ').split('\n')
  return lines
    .map((line) => line.trimEnd())
    .filter(Boolean)
    .join('\n')
}

/** Undefined if it cannot be read. */
export function screenOf(fleet: Fleet, machine: string | undefined, paneId: string): Promise<string | undefined> {
  return fleet
    .herdr(machine)
    .screen(paneId)
    .then(plainScreen, () => undefined)
}

function countsOf({ files }: Changes): Task['changed'] {
  const own = files.filter(({ dirtyAtStart }) => !dirtyAtStart)
  const sum = (field: 'added' | 'removed'): number => own.reduce((total, file) => total + file[field], 0)
  return { files: own.length, added: sum('added'), removed: sum('removed') }
}

/** Settles a task whose agent is no longer at work, and keeps its diff. */
export async function harvest(fleet: Fleet, task: Task, pane: TaskPane | undefined, otherwise: Outcome): Promise<void> {
  const machine = fleet.machine(task.machine)
  const evidence = await gather(machine, task)
  const { state, summary, error, isNews } = verdictOf(task, evidence, pane?.agent, otherwise)
  if (!isNews) {
    await fleet.state.patch(task, { state }, { ifUnchanged: true })
    return
  }

  // Without a kept diff, `taskDetail` tries again and says what is wrong.
  const found = await diffOf(machine, task, fleet.settings.maxDiffBytes).catch(() => undefined)
  const diff = found?.kind === 'diff' ? found : undefined
  const hasAnswer = Boolean(evidence.round?.final?.text) || evidence.result?.isEarlier === false
  const screen = hasAnswer || !pane ? undefined : await screenOf(fleet, task.machine, pane.pane_id)
  const folder = fleet.localFolder(task)
  await HERE.write(join(folder, KEPT_FILE), JSON.stringify({ changes: diff?.changes, screen } satisfies Kept))
  if (diff) await HERE.write(join(folder, 'diff.patch'), diff.patch)

  const status = statusOf({ state })
  const ending = { at: Date.now(), summary, error, unseen: status !== 'interrupted' && status !== 'idle' }
  const changed = diff && countsOf(diff.changes)
  if (!(await fleet.state.patch(task, { state, ending, changed }, { ifUnchanged: true }))) return
  const { taskId, name, createdAt } = task
  const herdrStatus = pane?.agent?.agent_status
  fleet.state.audit('spawn-settled', { taskId, name, status, herdrStatus, elapsedMs: Date.now() - createdAt })
}

/** For a task that dsh-herdr harvested, there is only its patch. */
export async function keptOf(fleet: Fleet, task: Task): Promise<Kept> {
  const folder = fleet.localFolder(task)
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
