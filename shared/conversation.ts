import type { CallKind, ErrorRow, TurnRow } from './rows.ts'
import type { LedgerRow } from './session.ts'

export interface ConversationView {
  inherited: boolean
  /** The ids of the lines of steps that are unfolded. */
  unfolded: number[]
}

/** What a reader would say that some calls did. */
export type Deed =
  | 'read'
  | 'search'
  | 'edit'
  | 'run'
  | 'delegate'
  | 'ask'
  | 'todos'
  | 'other'
  | 'refused'
  | 'unapproved'

export const DEEDS: Record<CallKind, Deed> = {
  read: 'read',
  search: 'search',
  edit: 'edit',
  shell: 'run',
  program: 'run',
  delegate: 'delegate',
  workflow: 'delegate',
  ask: 'ask',
  todos: 'todos',
  message: 'other',
  interrupt: 'other',
  wait: 'other',
  'read-job': 'other',
  'stop-job': 'other',
  present: 'other',
  other: 'other',
}

export interface Done {
  deed: Deed
  /** Files are counted once each, and everything else by its calls. */
  count: number
  /** The file or the tool, if there is only one. */
  only: string | undefined
  calls: number
  failed: number
  /** Those of the failed that later worked. */
  passed: number
}

/** The one line that stands for the steps between a prompt and its answer. */
export interface StepsItem {
  kind: 'steps'
  /** The first row of its stretch of the conversation, which stays the same as that grows. */
  id: number
  /** The row after the last of them. */
  to: number
  isOpen: boolean
  done: Done[]
  calls: number
  /** Undefined if the model did not think. */
  thinkingMs: number | undefined
  retries: number
  /** On the last line of a turn, which speaks for the turn. */
  turn: TurnRow | undefined
}

/** Closes a turn, also one that has not ended. */
export interface EndItem {
  kind: 'end'
  turn: TurnRow & LedgerRow
  /** What the turn failed with. */
  error: ErrorRow | undefined
  /** The turn's last answer. */
  answerId: number | undefined
  /** The last event of the model that the log has, so far as this turn goes. */
  modelSeq: number
  hasSteps: boolean
  /** The command or the tool of the latest call that has no result. */
  pending: string | undefined
  /** No turn follows. */
  isLast: boolean
}

export type ConversationItem =
  /** A `remark` is a few words between two steps. It is folded with them once the model says something else. */
  { kind: 'said'; row: LedgerRow; isRemark?: boolean } | { kind: 'step'; row: LedgerRow } | StepsItem | EndItem

/** Where a row is in the conversation, or else the line of steps that must be unfolded to show it. */
export type ConversationPlace = { index: number } | { unfold: number }

export interface Todo {
  text: string
  status: string
}

export interface Goal {
  objective: string
  phase: string
}

/** A job or a subagent whose end is not logged. */
export interface OpenWork {
  row: LedgerRow & { kind: 'call' }
  /** What DSH calls it. */
  workId: string | undefined
}

/** What a session is working towards now. */
export interface Agenda {
  /** It `isCurrent` if the latest turn wrote it. */
  todos: { items: Todo[]; isCurrent: boolean } | undefined
  /** The plan that the user has approved. */
  plan: string | undefined
  isPlanning: boolean
  goal: Goal | undefined
  work: OpenWork[]
}
