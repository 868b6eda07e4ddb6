import type { diagnostics } from './locales/en/diagnostics.ts'
import type { Problem } from './errors.ts'

export const SEND_MODES = ['queue', 'steer'] as const
export type SendMode = (typeof SEND_MODES)[number]

/** The longest message that the user may send or relay. Those that agents send each other have a setting of their own. */
export const OWN_MESSAGE_CHARS = 40_000

/** What DSH says of a session. Some versions do not say whether an idle one is loaded. */
export const PRESENCES = ['running', 'waiting', 'live', 'cold', 'idle'] as const
export type Presence = (typeof PRESENCES)[number]

export function isAtWork(presence: Presence | undefined): presence is 'running' | 'waiting' {
  return presence === 'running' || presence === 'waiting'
}

/** The connection to a running DSH. It never holds the token. */
export interface Link {
  state: 'connecting' | 'connected' | 'down'
  origin: string
  source: 'environment' | 'settings' | 'plugin' | 'default'
  protocol: 'dotted' | 'slash' | undefined
  /** Why it is down, or what is wrong although it is up. */
  problem: Problem | undefined
  /** By session id, for those that differ from `others`. */
  presences: Record<string, Presence>
  others: Presence | undefined
}

/** The ids of the sessions that the user has put away in DSH, or pinned there. */
export interface Shelves {
  archived: string[]
  pinned: string[]
}

/** A message that DSH holds for a session and has not given to the model yet. */
export interface Parked {
  id: string
  /** The id that its sender gave it, which for one of ours is its receipt's. */
  requestId: string | undefined
  mode: SendMode
  preview: string
}

export interface Outgoing {
  sessionId: string
  text: string
  mode: SendMode
  /** The session that it is relayed from. The user's own messages have none. */
  fromId?: string
  /** It is meant for the model, even if it reads as one of DSH's commands. */
  asText?: boolean
}

/** `sent` and `unconfirmed` are all that is known without the target's log. The other states are read from it. */
export type ReceiptState = 'sent' | 'unconfirmed' | 'accepted' | 'read' | 'answered' | 'removed' | 'failed'

export interface Progress {
  state: ReceiptState
  /** The turn that read it. */
  turn?: number
  /** How that turn ended, once it has. */
  ending?: string
  error?: string
}

export interface Receipt extends Outgoing, Progress {
  id: string
  sentAt: number
  /** How many it has, if any. */
  images?: number
  /** The user has seen that it went wrong. */
  dismissedAt?: number
}

/** Whether nothing more can happen to a message. */
export function isSettled({ state, ending }: Progress): boolean {
  return state === 'removed' || ending !== undefined
}

/** Whether its turn went wrong, in a way that the user did not ask for. */
export function hasMiscarried({ state, ending }: Progress): boolean {
  return state === 'failed' || (ending !== undefined && ending !== 'completed' && ending !== 'aborted')
}

/** A text that was typed or sent, and that no model has been given. */
export interface Undelivered {
  from: 'message' | 'draft'
  /** The message's id, or the draft's name. */
  id: string
  cause: 'unconfirmed' | 'never-read' | 'ask-gone' | 'no-session' | 'no-task' | 'command'
  text: string
  images?: number
  /** Undefined if it was for a task. */
  sessionId: string | undefined
  /** Undefined if the session has no log here. */
  key: string | undefined
  sentAt?: number
  canSendAgain?: boolean
  isDismissed?: boolean
}

/** The reply to one request to the model, as far as it has come. */
export interface LiveAnswer {
  /** The last event before it. Whatever the log has of the model after that takes its place. */
  afterSeq: number
  turn: number | undefined
  thinking: string
  text: string
}

export interface Question {
  id: string
  question: string
  header?: string
  detail?: string
  options: { label: string; description?: string }[]
  multiSelect: boolean
}

/** Something that a session waits for the user to answer. */
export type Ask = { id: string; sessionId: string } & (
  | { kind: 'approval'; tool: string; callId?: string; reason?: string; isUnreadable?: undefined }
  | { kind: 'question'; questions: Question[]; isUnreadable?: undefined }
  // Its shape is not one that we know, so only DSH's own interface can answer it.
  | { kind: 'approval' | 'question'; isUnreadable: true }
)

export type Answer = 'allowed-once' | 'rejected' | { answers: { id: string; selected: string[]; custom?: string }[] }

/** What a session's log adds to an ask. */
export interface AskContext {
  key?: string
  title?: string
  directory?: string
  rowId?: number
  isReadOnly?: boolean
  /** The command, or the arguments of another tool. */
  call?: { text: string; language: string; lines: number; omittedChars: number }
}

export type WaitingAsk = Ask & { since: number; context: AskContext | undefined }

export interface Check {
  id: keyof typeof diagnostics.checks
  status: 'ok' | 'warn' | 'fail'
  /** Paths, versions and addresses, which need no translation. */
  detail: string
  problem?: Problem
}
