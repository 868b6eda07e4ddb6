import type { Obstacle } from '#shared/agents.ts'
import { problem, type Problem } from '#shared/errors.ts'
import { isReady, isSameSession, type Agent, type Pane } from './herdr/records.ts'
import { isUnheard, placeOf, type TaskPane } from './task-pane.ts'
import {
  isInRound,
  isUnderWay,
  isUnsent,
  settledSeqOf,
  type Outcome,
  type Task,
  type TaskState,
  type Ticket,
} from './task.ts'
import { hasTranscript } from './transcripts.ts'
import type { Progress } from './verdict.ts'

/** dsh-herdr does not say which process is starting a task, or prompting it, so it is given time. */
const PLUGIN = { startMs: 6 * 60_000, promptMs: 10_000 }

/** herdr's word and the agent's files come by different ways, so an end without evidence is not believed at once. */
const LAG_MS = 3000

/** No value of herdr's counter, which starts again when herdr does. */
const NO_SEQ = -1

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
  /** The local herdr that was asked. */
  server: string | undefined
  /** The herdr that has its pane is not running. */
  isHerdrStopped: boolean
  /** Its pane shows a shell, with a stopped process behind it. */
  isSuspended: boolean
  /** Read only where `needsFiles` says so. */
  files: { progress: Progress; transcriptBytes: number | undefined } | undefined
  startTimeoutMs: number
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

function harvest(pane: TaskPane | undefined, otherwise: Outcome): Decision {
  return { action: 'harvest', pane, otherwise }
}

export function needsFiles(task: Task, agent: Agent): boolean {
  return isUnheard(task, agent) || (isInRound(task) && (isReady(agent) || agent.agent_status === 'unknown'))
}

/** The next step for a task. The first rule that applies gives it. herdr says when to look, and never how a round went. */
export function decide(task: Task, seen: Observation): Decision {
  const { state } = task
  const { pane, now } = seen
  if (seen.isAbandoned) return record({ ticket: undefined, ...(state.phase === 'unstarted' && neverStarted(now)) })
  if (state.phase === 'closed' || state.phase === 'unstarted' || seen.hasLiveOwner) return NONE
  if ('owner' in state) return record(afterCrash(task, seen))
  if (state.phase === 'starting-elsewhere' && now - task.updatedAt < PLUGIN.startMs) return NONE
  if (!pane?.agent) return withoutAgent(task, seen)

  const agent = asItIs(task, pane.agent, seen)
  const { claim } = pane
  const session = agent.agent_session
  const isOtherSession = session !== undefined && !isSameSession(session, task.session)
  // Until the user says otherwise, a match with another conversation is another agent.
  if (isOtherSession && claim === 'likely' && task.terminalId && task.session)
    return withoutAgent(task, { ...seen, pane: undefined })
  // What the agent does in a conversation that never had our prompt is not this task's.
  const hasMovedOn = isOtherSession && hasTranscript(task) && task.promptedAt !== undefined
  if (isOtherSession && !hasMovedOn)
    return record({ session, round: task.round && { ...task.round, transcriptBytes: 0 } })
  const own = { ...pane, agent }
  if (claim === 'ours' && task.terminalId !== undefined && pane.terminal_id !== task.terminalId)
    return afterRestart(task, own)
  if (claim === 'ours' && pane.pane_id !== task.paneId) return record(placeOf(pane))
  // Other programs do not note it.
  if (claim === 'ours' && isUnderWay(task) && !task.server && seen.server) return record({ server: seen.server })

  if (state.phase === 'unconfirmed') return seen.hasPromptArrived ? record({ state: RUNNING }) : NONE
  if (state.phase === 'unsent') return beforeTask(task, state.obstacle, own, seen)
  // Nothing that an agent does can complete a task that it never had.
  if (state.phase === 'ended' && task.promptedAt === undefined) return NONE
  if (!hasMovedOn) return inRound(task, own, seen)
  if (isInRound(task)) return harvest(own, 'cut-off')
  if (session.value === task.laterSession) return NONE
  const lastLook = judgeAgain(task, own)
  return lastLook === NONE ? record({ laterSession: session.value }) : lastLook
}

type LivePane = TaskPane & { agent: Agent }

/** Where herdr no longer hears an agent, its transcript says whether it works, and the size of that counts its changes. */
function asItIs(task: Task, agent: Agent, { files }: Observation): Agent {
  if (!files || !isUnheard(task, agent)) return agent
  const { state } = task
  // A turn that was left open when the task was judged stays so, and is no sign of work.
  const mayBeAtWork = state.phase !== 'ended' || state.outcome === 'completed' || state.outcome === 'failed'
  const isAtWork = files.progress === 'unknown' ? isInRound(task) : mayBeAtWork
  const busy = agent.agent_status === 'blocked' ? 'blocked' : 'working'
  const status = files.progress === 'ended' ? 'idle' : isAtWork ? busy : 'unknown'
  return { ...agent, agent_status: status, state_change_seq: files.transcriptBytes ?? NO_SEQ }
}

function withoutAgent(task: Task, { pane, now, isHerdrStopped, isSuspended }: Observation): Decision {
  const { phase } = task.state
  if (!isUnderWay(task)) return NONE
  if (phase === 'unsent') return record(neverStarted(now, true, problem('gone-before-task')))
  if (!isSuspended) return harvest(pane, isHerdrStopped ? 'cut-off' : 'gone')
  return phase === 'suspended' || phase === 'unconfirmed' ? NONE : record({ state: { phase: 'suspended' } })
}

/** The agent is in another terminal. herdr reopens a conversation, but its turn does not go on and its dialog is gone. */
function afterRestart(task: Task, pane: LivePane): Decision {
  const { state } = task
  const isBusy = pane.agent.agent_status === 'working' || pane.agent.agent_status === 'blocked'
  const wasAtWork = state.phase === 'working' || state.phase === 'dialog' || state.phase === 'suspended'
  if (wasAtWork && !isBusy) return harvest(pane, 'cut-off')
  const hasSeq = state.phase === 'question' || (state.phase === 'ended' && state.settledSeq !== undefined)
  return record({ ...placeOf(pane), ...(hasSeq && { state: { ...state, settledSeq: NO_SEQ } }) })
}

function beforeTask(task: Task, before: Obstacle | undefined, { agent, claim }: LivePane, seen: Observation): Decision {
  const obstacle = agent.agent_status === 'blocked' ? 'dialog' : undefined
  // Asked too late, herdr ends a launch without calling the agent ready. After a restart, it does so before there is one.
  const isUp = isReady(agent) && !agent.launch_pending && agent.state_change_seq > 0
  if (claim === 'ours' && isUp) return { action: 'send-task', agent }
  if (obstacle !== before) return record({ state: { phase: 'unsent', obstacle } })
  if (obstacle || agent.agent_status === 'working') return NONE
  if (seen.now - task.updatedAt < seen.startTimeoutMs) return NONE
  const cause = isUp ? problem('gone-before-task') : problem('not-started', { detail: 'it was not ready in time' })
  return record(neverStarted(seen.now, true, cause))
}

function inRound(task: Task, pane: LivePane, { now, files }: Observation): Decision {
  const { state, round, promptedAt = 0, updatedAt } = task
  const { agent } = pane
  // A picker that the user opens is no change to herdr.
  if (agent.state_change_seq === settledSeqOf(task)) return NONE
  if (agent.agent_status === 'blocked')
    return state.phase === 'dialog' || state.phase === 'question' ? NONE : record({ state: { phase: 'dialog' } })

  if (isReady(agent) && !isInRound(task)) return judgeAgain(task, pane)
  if (isReady(agent) && files?.progress !== 'background') {
    const isEarly = now - updatedAt < LAG_MS || (!round && now - promptedAt < PLUGIN.promptMs)
    return files?.progress !== 'ended' && isEarly ? NONE : harvest(pane, 'stopped')
  }
  // herdr has no better word than this for some kinds when they are idle.
  if (agent.agent_status === 'unknown' && isInRound(task) && files?.progress === 'ended')
    return harvest(pane, 'stopped')
  if (agent.agent_status === 'unknown' || state.phase === 'working') return NONE
  // Otherwise its dialog has been answered, or it is back from Ctrl+Z, and the same round goes on.
  return isInRound(task) ? record(atWork(task, round?.resultStamp)) : { action: 'begin-round' }
}

/** A whole round may have passed between two looks, or the agent may be back, or another program may have judged it. */
function judgeAgain(task: Task, pane: LivePane): Decision {
  const { state } = task
  const settledSeq = settledSeqOf(task)
  if (pane.agent.state_change_seq === settledSeq) return NONE
  if (state.phase !== 'ended') return harvest(pane, 'stopped')
  if (pane.claim !== 'ours' || (settledSeq === undefined && !task.round)) return NONE
  // Without a counter, `completed` may be dsh-herdr's word for an idle agent.
  if (state.outcome === 'completed' && settledSeq === undefined) return harvest(pane, 'stopped')
  return harvest(pane, state.outcome === 'gone' ? 'cut-off' : state.outcome)
}

/** The change for an agent that is found at work. `resultStamp` is that of `result.md` when its round began. */
export function atWork({ round }: Task, resultStamp: string | undefined): Partial<Task> {
  return { state: RUNNING, round: { transcriptBytes: 0, ...round, resultStamp }, ending: undefined }
}

/** What becomes of a task whose process died while it queued, started or prompted it. */
function afterCrash(task: Task, { pane, unrecordedPane, hasPromptArrived, now }: Observation): Partial<Task> {
  const { state, ending } = task
  if (pane?.agent) {
    if (isUnsent(task)) return { state: { phase: 'unsent' } }
    return { state: 'prompt' in state && !hasPromptArrived ? { phase: 'unconfirmed', prompt: state.prompt } : RUNNING }
  }
  const shell = pane ?? unrecordedPane
  const place = shell && placeOf(shell)
  // The prompt may have arrived, and the round may even have ended, so its files are read next.
  if (state.phase === 'sending') return { state: RUNNING }
  if (!isUnsent(task)) return { ...place, state: { phase: 'ended', outcome: 'gone' }, ending: { ...ending, at: now } }
  if (!task.requeuesAfterCrash) return { ...place, ...neverStarted(now) }
  // Once only, since the start itself may be what brought the process down.
  const ticket: Ticket = { id: `retry-${now}`, since: task.createdAt, work: { kind: 'start', isRetry: true } }
  return { ...place, ...neverStarted(now, false), ticket }
}

function neverStarted(at: number, unseen = true, cause: Problem = problem('start-cut-short')): Partial<Task> {
  return { state: { phase: 'ended', outcome: 'failed' }, ending: { at, problem: cause, unseen } }
}
