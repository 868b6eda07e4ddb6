import type { Cost } from './cost.ts'
import type { Dates, SessionEntry } from './library.ts'
import type { DiffLine } from './session.ts'

/** A concern is a doubt about the agent's work, worked out from its log alone. */
export const CONCERN_KINDS = [
  'unsupported-claim',
  'hidden-failure',
  'test-edited',
  'stuck',
  'loop',
  'cache-break',
] as const
export type ConcernKind = (typeof CONCERN_KINDS)[number]

/** What a command can check. */
export type Checked = 'tests' | 'build' | 'lint'

/** A row that shows something to be so. */
export interface Proof {
  role: 'call' | 'failure' | 'pass' | 'edit' | 'running' | 'request'
  rowId: number
  /** The command, or the path. */
  text: string
  /** The line of its output that says what went wrong. */
  line?: string
  /** The subagent whose row it is. Without it, the row is the session's own. */
  by?: { key: string; title: string | undefined }
}

/** Prompt tokens that were sent afresh, where the cache could have served them. */
export interface Miss {
  tokens: number
  /** Those of them that were written to the cache again. */
  written: number
  time: number | undefined
  model: string | undefined
  provider: string | undefined
}

/** The first thing that differed from the request before. */
export type CacheCause =
  | { changed: 'system-prompt'; diff: DiffLine[] }
  | { changed: 'tools' | 'model'; names: string }
  | { changed: 'message' | 'nothing' }

export type ConcernFacts =
  | { kind: 'loop'; times: number; durationMs: number | undefined }
  | { kind: 'stuck'; times: number; edits: number }
  | { kind: 'hidden-failure'; checked: Checked; times: number }
  | {
      kind: 'unsupported-claim'
      checked: Exclude<Checked, 'lint'>
      why: 'failed' | 'edited' | 'none' | 'running'
      quote: string
    }
  | { kind: 'test-edited'; how: 'passed' | 'skipped' | 'removed' }
  | { kind: 'cache-break'; cause: CacheCause; misses: Miss[]; extraCost?: Cost }

/** Where in its session something is said. */
export interface Anchor {
  /** The row that it is about: the answer that claims, the run that failed, the first call of a loop. */
  rowId: number
  position: number
  time: number | undefined
  turn: number | undefined
  turnRowId: number | undefined
}

export type Concern = ConcernFacts &
  Anchor & {
    /** The same in every copy of the session, and as its log grows. */
    id: string
    proofs: Proof[]
    /** What failed, or was claimed, has passed since. */
    isSettled: boolean
    /** It still holds where the log ends: a loop is going round in an open turn, or a failure has not passed. */
    isLive: boolean
    inLastTurn: boolean
    /** The user has said that it is fine. */
    isDismissed: boolean
  }

/** An answer says that the tests or the build pass, and the last run did, with no edit to code since. */
export interface BorneOut extends Anchor {
  checked: Exclude<Checked, 'lint'>
  proof: Proof
  inLastTurn: boolean
}

/** Of a session's own rows on its active branch, in their order. */
export interface Judgement {
  concerns: Concern[]
  borneOut: BorneOut[]
}

/** Whether a concern is counted and marked. The others are only listed. */
export function isStanding({ isDismissed, isSettled }: Concern): boolean {
  return !isDismissed && !isSettled
}

export interface SessionConcern {
  concern: Concern
  entry: SessionEntry
}

export interface ConcernFilter extends Dates {
  project?: string
  kind?: ConcernKind
  imports: boolean
  /** Also those that were dismissed or have been settled. */
  all: boolean
}
