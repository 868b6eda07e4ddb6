import { randomBytes } from 'node:crypto'
import {
  isActive,
  type FollowUp,
  type Obstacle,
  type PromptReceipt,
  type TaskStatus,
  type UnfinishedStatus,
} from '#shared/agents.ts'
import { letterOf, type Attempt, type ProjectCommands, type RunOutcome } from '#shared/attempts.ts'
import type { Problem } from '#shared/errors.ts'
import type { AgentSession } from './herdr/records.ts'
import { isRunning, type Owner } from './owner.ts'

/** Written just before a pane is made, so that the pane can be found if its id is never written. */
export interface Placing {
  label?: string
  known: string[]
  newWorkspace?: string
  /** The pane that it is measuring and splitting. */
  splits?: string
}

/** A prompt that nothing yet shows to have arrived, and herdr's counter of the agent's changes before it was typed. */
export interface Prompt {
  text: string
  stateSeq: number
}

/** A follow-up that has been typed, and where its session's transcript ended just before. */
export interface AwaitedFollowUp {
  followUp: FollowUp
  at: number
  sessionValue?: string
  transcriptBytes: number
  receipt: PromptReceipt
}

export type Outcome = 'completed' | 'idle' | UnfinishedStatus

/**
 * Where a task stands. Nobody else touches one whose `owner` lives. `settledSeq` is herdr's counter when the round was
 * judged: while it stands, what herdr reports is old news.
 */
export type TaskState =
  /** It is only in our queue, and not in `state.json` yet. */
  | { phase: 'unstarted' }
  /** An earlier version of the app or the plugin has it in its queue. */
  | { phase: 'queued'; owner: Owner; isResume: boolean }
  | { phase: 'starting'; owner: Owner; isResume: boolean; placing?: Placing }
  /** dsh-herdr is starting it, and does not say in which process. */
  | { phase: 'starting-elsewhere' }
  /** The agent is up, has certainly not had its task, and gets it once it is ready and nothing is in the way. */
  | { phase: 'unsent'; obstacle?: Obstacle }
  | { phase: 'sending'; owner: Owner; prompt: Prompt }
  | { phase: 'unconfirmed'; prompt: Prompt }
  /** dsh-herdr says `working` after a prompt, and `running` of an agent that it found at work. */
  | { phase: 'working'; status: 'working' | 'running' }
  | { phase: 'dialog' }
  /** Its process is stopped in its pane, where herdr sees only a shell. */
  | { phase: 'suspended' }
  /** The round ended with a question in its result. */
  | { phase: 'question'; settledSeq: number }
  | { phase: 'ended'; outcome: Outcome; settledSeq?: number }
  | { phase: 'closed'; closedAt?: number; wasUnfinished?: boolean }

/** What needs a slot. */
export type Work =
  | { kind: 'start'; timeoutMs?: number; isRetry?: boolean }
  | { kind: 'resume' }
  | { kind: 'message'; followUp: FollowUp }

/** A task's place in the queue. Its state stays what it was, and is followed as ever, until its turn. */
export interface Ticket {
  id: string
  since: number
  work: Work
  /** The process that waits for it. Without one, the user queued it, and any process may serve it. */
  caller?: Owner
  /** The process that has taken a slot for its follow-up. */
  sender?: Owner
}

/** How the last round ended. It outlasts closing and resuming, until the next round begins. */
export interface Ending {
  at?: number
  summary?: string
  /** In the words of the agent, or of another program. */
  error?: string
  /** What went wrong on our side. */
  problem?: Problem
  /** The user has not looked yet. */
  unseen?: boolean
}

export interface Worktree {
  path: string
  branch: string
  repo: string
  base?: string
  /** The branch whose commit that was, and that its work is meant for. */
  from?: string
  /** The stamp of the loss that its removal was last refused for. */
  namedLoss?: string
  removedAt?: number
  /** The branches and bundles that its removal made. */
  rescued?: string[]
  isBranchRemoved?: boolean
  /** Digests of what its set-up command made, which is no loss while it is unchanged. */
  made?: string[]
  /** The repository's hooks just before its agent started. */
  hooks?: Record<string, string>
}

/** Its work on the branch that it was meant for. */
export interface Landing {
  branch: string
  /** The branch's commit before, and after. */
  before: string
  commit: string
  /** The worktree's commit before, and the one that has all of its work. */
  head: string
  work: string
  /** How many rounds there had been. */
  rounds?: number
}

/** A landing, or its Undo, that is moving the branch. It was cut short unless its owner lives. */
export interface Moving {
  landing: Landing
  isUndo?: boolean
  owner?: Owner
}

/** The commit that a task started from, and the lines of `git status` then. */
export interface Baseline {
  head?: string
  dirty: string[]
}

/** Ids of snapshots in the store. */
export interface Round {
  /** Missing where the task was prompted by a program that takes none. The baseline's commit then stands for it. */
  start?: string
  end?: string
  /** When the transcript says that it began. */
  promptedAt?: number
  /** When its snapshots were taken, by our clock. */
  startedAt?: number
  endedAt?: number
  /** From its prompt to the last write of its transcript. */
  workedMs?: number
  /** Its start or its end was not seen when it came. */
  isApproximate?: boolean
  /** Of a round without a start, whose end was taken later: the files that it had changed. */
  paths?: string[]
}

/** What the task's folder held at the start and the end of each round. */
export interface Snapshots {
  formatVersion: 1
  /** Our own repository that has them, and the top of the user's, both on the task's machine. */
  store: string
  root: string
  rounds: Round[]
  isDeleted?: boolean
}

/** One run of a command of the user's. It has an owner until it has an outcome. */
export interface CommandRun {
  startedAt: number
  owner?: Owner
  isStopAsked?: boolean
  outcome?: RunOutcome
  durationMs?: number
  exitCode?: number
  line?: string
}

export interface CheckRun extends CommandRun {
  /** How many rounds there had been. */
  round: number
  /** Of the files as it left them. */
  snapshot?: string
  /** The files that appeared while it ran, and the others that changed then, or before its worktree was removed. */
  made?: string[]
  changedMeanwhile?: string[]
}

export interface Task {
  taskId: string
  name: string
  /** The name that the user gave, if herdr cannot take it. */
  label?: string
  /** From its objective, if the user gave no name. */
  title?: string
  attempt?: Attempt
  kind: string
  role: string
  objective?: string
  model?: string
  thinking?: string
  agentArgs?: string[]
  clientTaskId?: string
  /** The DSH session and the call that spawned it. */
  origin?: { sessionId: string; callId: string }

  machine?: string
  cwd: string
  artifactDir: string
  worktree?: Worktree
  baseline?: Baseline
  snapshots?: Snapshots
  /** As they were when it was asked for. */
  commands?: ProjectCommands
  setUp?: CommandRun
  check?: CheckRun
  /** The user wants the check run again. */
  isCheckAsked?: boolean
  /** The last, unless that was undone. */
  landing?: Landing
  moving?: Moving
  paneId?: string
  tabId?: string
  workspaceId?: string
  /** Unlike a pane's id, this never comes back for another pane. */
  terminalId?: string
  /** The socket of the local herdr that has its pane. Nothing in herdr's answers tells one server from another. */
  server?: string
  /** The conversation that its last prompt went to. */
  session?: AgentSession
  /** Another that the user has since opened in its pane, as with pi's `/new`. */
  laterSession?: string

  state: TaskState
  ticket?: Ticket
  /** The user queued it, so a crash before its agent is up puts it back in the queue. */
  requeuesAfterCrash?: boolean
  /** Where this round begins in the transcript, and the state of `result.md` then. What is older is an earlier round's. */
  round?: {
    transcriptBytes: number
    resultStamp?: string
    /** When the transcript says that the prompt came whose work was interrupted from here. */
    interrupted?: number
  }
  awaited?: AwaitedFollowUp[]
  ending?: Ending
  changed?: { files: number; added: number; removed: number }
  /** The session that has yet to hear how this round ends, the DSH that it was in, and the block that it knows of. */
  owed?: { sessionId: string; dshPid: number; knownBlock?: number }
  inboxOffset?: number

  createdAt: number
  updatedAt: number
  promptedAt?: number
  queuedMs?: number
}

/** What the user knows it by. An attempt's letter comes first, where a narrow list does not cut it off. */
export function nameOf({ name, label, title, attempt }: Task): string {
  return label ?? (title && attempt ? `${letterOf(attempt)} · ${title}` : (title ?? name))
}

/** How long its agent worked in the rounds that have ended. */
export function workedMsOf({ snapshots }: Task): number | undefined {
  const times = (snapshots?.rounds ?? []).flatMap(({ startedAt, endedAt, workedMs = Infinity }) =>
    // Its end may have been seen hours late, and its transcript may have been written to since.
    startedAt === undefined || endedAt === undefined ? [] : Math.min(workedMs, endedAt - startedAt),
  )
  return times.length > 0 ? times.reduce((sum, time) => sum + time) : undefined
}

/** The word for a state in the file, on the screen and in results. */
export function statusOf({ state }: Pick<Task, 'state'>): TaskStatus {
  switch (state.phase) {
    case 'queued':
    case 'starting':
    case 'closed':
      return state.phase
    case 'unstarted':
      return 'queued'
    case 'starting-elsewhere':
      return 'starting'
    case 'unsent':
      return state.obstacle ? 'blocked' : 'starting'
    case 'sending':
      return 'working'
    case 'working':
      return state.status
    case 'unconfirmed':
    case 'dialog':
    case 'suspended':
    case 'question':
      return 'blocked'
    case 'ended':
      return state.outcome
  }
}

/** What the user is told. The record has the status that it had before it joined the queue. */
export function shownStatus(task: Task): TaskStatus {
  return task.ticket && !holdsSlot(task) ? 'queued' : statusOf(task)
}

export function holdsSlot(task: Task): boolean {
  return isActive(statusOf(task))
}

/** It holds a slot, or waits for one. */
export function isUnderWay({ state }: Task): boolean {
  return state.phase !== 'ended' && state.phase !== 'closed'
}

/** It goes on without the user. */
export function isBusy(task: Task): boolean {
  return (isUnderWay(task) || task.ticket !== undefined) && statusOf(task) !== 'blocked'
}

/** Its round has yet to be judged. */
export function isInRound(task: Task): boolean {
  return holdsSlot(task) && task.state.phase !== 'question'
}

export function isUnsent({ state }: Task): boolean {
  return state.phase === 'unsent' || ('isResume' in state && !state.isResume)
}

export function settledSeqOf({ state }: Task): number | undefined {
  return 'settledSeq' in state ? state.settledSeq : undefined
}

export function hasLiveOwner({ state }: Task): boolean {
  return 'owner' in state && isRunning(state.owner)
}

export function isBeingSent({ ticket }: Task): boolean {
  return ticket?.sender !== undefined && isRunning(ticket.sender)
}

export function isAbandoned({ ticket }: Task): boolean {
  return ticket?.caller !== undefined && !isRunning(ticket.caller)
}

/** Its start failed or was cancelled, and no agent has had a prompt. */
export function canStartAgain(task: Task): boolean {
  const { objective, promptedAt, round, ticket } = task
  return objective !== undefined && promptedAt === undefined && !round && !ticket && !isUnderWay(task)
}

/** The folder that was asked for, which for a task with a worktree is not the one that it works in. */
export function sourceFolder({ cwd, worktree }: Pick<Task, 'cwd' | 'worktree'>): string {
  if (!worktree) return cwd
  return cwd.startsWith(worktree.path) ? worktree.repo + cwd.slice(worktree.path.length) : worktree.repo
}

export function hexDigits(): string {
  return randomBytes(2).toString('hex')
}

export function newTaskId(): string {
  return `t${Date.now().toString(36)}${hexDigits()}`
}
