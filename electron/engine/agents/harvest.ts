import { isAgents, type Changes } from '#shared/changes.ts'
import { diffOf, endRound } from './changes/rounds.ts'
import { gather } from './evidence.ts'
import type { Fleet } from './fleet.ts'
import { keep } from './kept.ts'
import type { TaskPane } from './task-pane.ts'
import { statusOf, type Outcome, type Task } from './task.ts'
import { findTranscript } from './transcripts.ts'
import { verdictOf } from './verdict.ts'

/** For an agent's hooks to run after its answer. Another machine's times are in whole seconds, too. */
const AFTERMATH_MS = 2000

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
  const own = files.filter(isAgents)
  const sum = (field: 'added' | 'removed'): number => own.reduce((total, file) => total + file[field], 0)
  return { files: own.length, added: sum('added'), removed: sum('removed') }
}

/** Settles a task whose agent is no longer at work, and keeps its diff. */
export async function harvest(fleet: Fleet, task: Task, pane: TaskPane | undefined, otherwise: Outcome): Promise<void> {
  const machine = fleet.machine(task.machine)
  const evidence = await gather(machine, task)
  const { state, summary, error, problem, isNews } = verdictOf(task, evidence, pane?.agent, otherwise)
  const promptedAt = evidence.round?.promptedAt
  const lastPromptedAt = task.snapshots?.rounds.at(-1)?.promptedAt
  // A round that passed between two looks may have ended in the very words of the one before.
  const isNewRound = promptedAt !== undefined && lastPromptedAt !== undefined && promptedAt > lastPromptedAt
  if (!isNews && !isNewRound) {
    await fleet.state.patch(task, { state }, { ifUnchanged: true })
    return
  }

  // Without a kept diff, `taskDetail` tries again and says what is wrong.
  // An agent that was cut off may have written files after its last line.
  const hasFinished =
    evidence.round !== undefined && (state.phase === 'question' || statusOf({ state }) === 'completed')
  const transcript = evidence.round && (await findTranscript(machine, task))
  const endedMs = transcript && hasFinished ? transcript.modifiedMs + AFTERMATH_MS : undefined
  const workedMs = transcript && promptedAt ? Math.max(0, Math.round(transcript.modifiedMs - promptedAt)) : undefined
  const snapshots = await endRound(machine, task, { promptedAt, endedMs, workedMs }).catch(() => task.snapshots)
  const end = snapshots?.rounds.at(-1)?.end
  const diff =
    end === undefined
      ? undefined
      : await diffOf(machine, { ...task, snapshots }, fleet.settings.maxDiffBytes).catch(() => undefined)
  const hasAnswer = Boolean(evidence.round?.final?.text || error) || evidence.result?.isEarlier === false
  const screen = hasAnswer || !pane ? undefined : await screenOf(fleet, task.machine, pane.pane_id)
  await keep(fleet, task, { changes: diff?.changes, screen, end }, diff?.patch)

  const status = statusOf({ state })
  // Whoever stopped it from here knows of that already.
  const isAskedFor = status === otherwise && (status === 'interrupted' || status === 'idle')
  const ending = { at: Date.now(), summary, error, problem, unseen: !isAskedFor }
  const changed = diff && countsOf(diff.changes)
  if (!(await fleet.state.patch(task, { state, ending, changed, snapshots }, { ifUnchanged: true }))) return
  const { taskId, name, createdAt } = task
  const herdrStatus = pane?.agent?.agent_status
  fleet.state.audit('spawn-settled', { taskId, name, status, herdrStatus, elapsedMs: Date.now() - createdAt })
}
