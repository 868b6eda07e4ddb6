import type { Attempt, CheckView, RunView } from './attempts.ts'
import type { Changes, Restored } from './changes.ts'
import type { Problem } from './errors.ts'
import type { Landed } from './landing.ts'

export const THINKING_LEVELS = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const
export type ThinkingLevel = (typeof THINKING_LEVELS)[number]
export const ROLES = ['worker', 'reviewer'] as const
export const MESSAGE_KINDS = ['NOTE', 'REVIEW_FINDINGS', 'ACCEPT', 'REJECT', 'ANSWER'] as const

/** What keeps a prompt from being typed: a dialog or a picker, text in the editor, or a screen that we cannot read. */
export const OBSTACLES = ['dialog', 'draft', 'unrecognised'] as const
export type Obstacle = (typeof OBSTACLES)[number]

/**
 * What became of a prompt. The transcript holds it; an agent at work keeps it for its next step; the agent reacted, but
 * has no transcript to ask; or nothing shows that it arrived.
 */
export const PROMPT_RECEIPTS = ['delivered', 'queued', 'typed', 'unconfirmed'] as const
export type PromptReceipt = (typeof PROMPT_RECEIPTS)[number]

/** Among a task's messages, the type of a follow-up that the transcript does not hold. */
export const MESSAGE_FATES = { queued: 'QUEUED', typed: 'TYPED', unconfirmed: 'UNCONFIRMED', unsent: 'UNSENT' } as const

/** A task in one of these holds a slot. They are dsh-herdr's, as are the others but for `queued`. */
const ACTIVE_STATUSES = ['starting', 'working', 'running', 'blocked'] as const
export const STORED_STATUSES = [
  'queued',
  ...ACTIVE_STATUSES,
  'completed',
  'failed',
  'gone',
  'interrupted',
  'closed',
  'idle',
] as const
/** Ours alone: a turn that was cut off, and an agent that stopped with no evidence of how its work went. */
export type TaskStatus = (typeof STORED_STATUSES)[number] | 'cut-off' | 'stopped'

/** The ways in which a round ends without its work being done. */
const UNFINISHED_STATUSES = ['failed', 'interrupted', 'cut-off', 'stopped', 'gone'] as const
export type UnfinishedStatus = (typeof UNFINISHED_STATUSES)[number]

export function isUnfinished(status: string): status is UnfinishedStatus {
  return (UNFINISHED_STATUSES as readonly string[]).includes(status)
}

export function isActive(status: string): boolean {
  return (ACTIVE_STATUSES as readonly string[]).includes(status)
}

export interface SpawnRequest {
  prompt: string
  cwd: string
  kind?: string
  model?: string
  thinking?: ThinkingLevel
  name?: string
  role?: (typeof ROLES)[number]
  agentArgs?: string[]
  /** A second spawn with the same key gives the first task. */
  clientTaskId?: string
  isolated?: boolean
  /** The local branch that its worktree is made from. It implies `isolated`. */
  from?: string
  machine?: string
  timeoutMs?: number
}

export interface FollowUp {
  text: string
  kind?: (typeof MESSAGE_KINDS)[number]
  round?: number
}

export interface CloseOptions {
  /** Close it although it is at work. */
  force?: boolean
  removeWorktree?: boolean
  /** Consent to what removing the worktree loses: the stamp of the loss that the user was shown, or a flag. */
  discardWork?: string | boolean
}

export const AGENT_GROUPS = ['needs-you', 'working', 'finished', 'foreign', 'closed'] as const

/** A task of ours, or an agent that somebody else started. */
export interface AgentRow {
  /** A task's id, or for a foreign agent one made from its terminal. */
  id: string
  group: (typeof AGENT_GROUPS)[number]
  name: string
  /** From its objective, if the user gave no name. `name` is then this, after any attempt's letter. */
  title?: string
  attempt?: Attempt
  kind: string
  status: TaskStatus
  /** Why it is blocked: something on its screen, a prompt that may not have arrived, a question in its result, or Ctrl+Z. */
  waitsFor?: Obstacle | 'unconfirmed' | 'answer' | 'suspended'
  role?: string
  model?: string
  folder?: string
  hasFolder: boolean
  /** The folder that the user thinks of it as working in, which is never a task's worktree. */
  project?: string
  machine?: string
  branch?: string
  /** The branch that its worktree was made from. */
  from?: string
  worktree?: 'planned' | 'present' | 'removed'
  /** The branches and bundles that keep commits of its removed worktree. */
  rescued?: string[]
  isBranchRemoved?: boolean
  landed?: Landed & { isLastRound: boolean }
  /** A landing or its Undo was stopped halfway, and nothing has looked since. */
  isLandingCutShort?: boolean
  /** What waits for a slot, with the text if that is a follow-up. */
  queued?: { for: 'start' | 'resume' | 'message'; text?: string }
  /** The commit that its diff starts from. */
  baseline?: string
  createdAt?: number
  /** `likely` matches the task by name, kind and folder, but not by terminal, so the user must confirm it. */
  pane?: { id: string; claim: 'ours' | 'likely' | 'foreign'; hasAgent: boolean }
  canResume: boolean
  canStartAgain: boolean
  summary?: string
  /** In the words of the agent, or of another program. */
  error?: string
  problem?: Problem
  changes?: { files: number; added: number; removed: number }
  workedMs?: number
  setUp?: RunView
  /** As on record. Only its `Standing` says whether the files have changed since. */
  check?: CheckView
  /** It has finished, and the user has not looked yet. */
  unseen: boolean
}

export interface FleetView {
  /** Undefined until herdr has been asked. */
  herdr: { version: string } | { problem: Problem } | undefined
  /** Of the state file and of other machines. */
  problems: Problem[]
  agents: AgentRow[]
  slots: { used: number; max: number; queued: number }
  /** The kinds of agent that can be started, and what can be chosen for each. */
  kinds: {
    name: string
    models?: { levels: readonly ThinkingLevel[]; needsProvider?: boolean; hasAliases?: boolean }
  }[]
}

export function wantsAttention({ group, unseen }: AgentRow): boolean {
  return group === 'needs-you' || unseen
}

export interface ResultFile {
  meta: Partial<Record<'status' | 'summary' | 'tests' | 'files', string>>
  body: string
}

export interface TaskMessage {
  from: 'agent' | 'user'
  type: string
  text: string
}

export interface TaskDetail {
  objective: string
  /** This round's answer, and where it was found. */
  answer?: { text: string; source: 'transcript' | 'result' | 'pane' }
  result?: ResultFile & { isEarlier: boolean }
  changes?: Changes
  restores: Restored[]
  messages: TaskMessage[]
  hasTranscript: boolean
  /** The id of the DSH session that spawned it. */
  spawnedBy?: string
  /** A prompt that may not have arrived, and whether the agent's editor holds a text. */
  unconfirmed?: { text: string; inPane: boolean }
  /** Some of this could not be read. */
  problem?: Problem
}

/** The screen of an agent that asks something, with its invisible characters spelled out. */
export interface Dialog {
  text: string
  /** With the codes of its colours, which may be all that marks the choice. */
  styled: string
  /** The calls that it waits to make, and that its screen does not wholly show. */
  cutOff: string[]
  /** Changes when the question or the choice does. */
  stamp: string
}

/** `control` keeps the real terminal's size. Where that is unknown, `resize` takes control at `ASSUMED_COLUMNS`. */
export const PANE_MODES = ['observe', 'control', 'resize'] as const
export type PaneMode = (typeof PANE_MODES)[number]
export const ASSUMED_COLUMNS = 120

/** A repaint of a pane. `bytes` is base64. */
export interface PaneFrame {
  width: number
  height: number
  bytes: string
}

export type PaneInput = { text: string } | { paste: string } | { scroll: number }
