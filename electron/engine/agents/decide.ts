import { problem } from '#shared/errors.ts'
import { isReady, isSameSession, type Agent, type Pane } from './herdr/records.ts'
import { placeOf, type TaskPane } from './task-pane.ts'
import { isUnderWay, isUnsent, settledSeqOf, type Outcome, type Task, type TaskState, type Ticket } from './task.ts'

/** dsh-herdr does not say which process is starting a task, or prompting it, so it is given time. */
const PLUGIN = { startMs: 6 * 60_000, promptMs: 10_000 }

const RUNNING: TaskState = { phase: 'working', status: 'running' }

/** What one look found out about a task. */
export interface Observation {
  now: number
  hasLiveOwner: boolean
  /** The process that waited for its turn has died. */
  isAbandoned: boolean
  pane: TaskPane | undefined
  /** The pane that was being made for it. */
  unrecordedPane: Pane | undefined
  /** Whether there is proof of the prompt that was in doubt. */
  hasPromptArrived: boolean
}

export type Decision =
  | { action: 'none' }
  | { action: 'record'; change: Partial<Task> }
  | { action: 'send-task'; agent: Agent }
  /** Somebody has typed into the pane. */
  | { action: 'begin-round' }
  /** Judge the round by its files. Without proof of an end, it is `otherwise`. */
  | { action: 'harvest'; pane: TaskPane | undefined; otherwise: Outcome }

const NONE: Decision = { action: 'none' }

function record(change: Partial<Task>): Decision {
  return { action: 'record', change }
}

/** The next step for a task. Each look takes one, and the first rule that applies gives it. */
export function decide(task: Task, seen: Observation): Decision {
  const { state } = task
  const { pane, now } = seen
  if (seen.isAbandoned) return record({ ticket: undefined, ...(state.phase === 'unstarted' && neverStarted(now)) })
  if (state.phase === 'closed' || state.phase === 'unstarted' || seen.hasLiveOwner) return NONE
  if ('owner' in state) return record(afterCrash(task, seen))
  if (state.phase === 'starting-elsewhere' && now - task.updatedAt < PLUGIN.startMs) return NONE

  const lost = (shell?: TaskPane): Decision =>
    isUnderWay(task) ? { action: 'harvest', pane: shell, otherwise: 'gone' } : NONE
  if (!pane?.agent) return lost(pane)
  const { agent, claim } = pane
  const session = agent.agent_session
  if (session && !isSameSession(session, task.session)) {
    // Until the user says otherwise, a match with another conversation is another agent.
    if (claim === 'likely' && task.terminalId && task.session) return lost()
    return record({ session, round: task.round && { ...task.round, transcriptBytes: 0 } })
  }
  if (claim === 'ours' && pane.pane_id !== task.paneId) return record(placeOf(pane))

  if (state.phase === 'unconfirmed') return seen.hasPromptArrived ? record({ state: RUNNING }) : NONE
  const atDialog = agent.agent_status === 'blocked'
  if (state.phase === 'unsent') {
    if (claim !== 'ours' && !atDialog) return NONE
    if (isReady(agent) && agent.interactive_ready) return { action: 'send-task', agent }
    return atDialog === state.atDialog ? NONE : record({ state: { phase: 'unsent', atDialog } })
  }
  if (atDialog)
    return state.phase === 'dialog' || state.phase === 'question' ? NONE : record({ state: { phase: 'dialog' } })
  if (agent.state_change_seq === settledSeqOf(task)) return NONE

  if (isReady(agent)) {
    if (!task.round && now - (task.promptedAt ?? 0) < PLUGIN.promptMs) return NONE
    if (state.phase !== 'ended') return { action: 'harvest', pane, otherwise: 'completed' }
    // A whole round may have passed between two looks.
    const mayHaveWorked = claim === 'ours' && state.settledSeq !== undefined
    return mayHaveWorked ? { action: 'harvest', pane, otherwise: state.outcome } : NONE
  }
  if (agent.agent_status !== 'working' || state.phase === 'working') return NONE
  if (state.phase === 'ended' || state.phase === 'question') return { action: 'begin-round' }
  // Its dialog has been answered, and the same round goes on.
  return record(atWork(task, task.round?.resultStamp))
}

/** The change for an agent that is found at work. `resultStamp` is that of `result.md` when its round began. */
export function atWork({ round }: Task, resultStamp: string | undefined): Partial<Task> {
  return { state: RUNNING, round: { transcriptBytes: round?.transcriptBytes ?? 0, resultStamp }, ending: undefined }
}

/** What becomes of a task whose process died while it queued, started or prompted it. */
function afterCrash(task: Task, { pane, unrecordedPane, hasPromptArrived, now }: Observation): Partial<Task> {
  const { state, ending } = task
  if (pane?.agent) {
    if (isUnsent(task)) return { state: { phase: 'unsent', atDialog: false } }
    return { state: 'prompt' in state && !hasPromptArrived ? { phase: 'unconfirmed', prompt: state.prompt } : RUNNING }
  }
  const shell = pane ?? unrecordedPane
  const place = shell && placeOf(shell)
  if (!isUnsent(task)) return { ...place, state: { phase: 'ended', outcome: 'gone' }, ending: { ...ending, at: now } }
  if (!task.requeuesAfterCrash) return { ...place, ...neverStarted(now) }
  // Once only, since the start itself may be what brought the process down.
  const ticket: Ticket = { id: `retry-${now}`, since: task.createdAt, work: { kind: 'start', isRetry: true } }
  return { ...place, ...neverStarted(now, false), ticket }
}

function neverStarted(at: number, unseen = true): Partial<Task> {
  return { state: { phase: 'ended', outcome: 'failed' }, ending: { at, problem: problem('start-cut-short'), unseen } }
}
