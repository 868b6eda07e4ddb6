import type { QueuedMessage, RankedTurn, TimeSplit } from './explain.ts'
import type { TaskStatus } from './agents.ts'
import type { PlacedFinding } from './findings.ts'
import type { Parked } from './messaging.ts'
import type { Cause, Occurrence, SessionEntry, SessionKind } from './library.ts'
import type { Origin } from './origin.ts'
import type { OutcomeCounts } from './outcomes.ts'
import type { Approval, Row } from './rows.ts'
import type { Usage } from './usage.ts'

/** Of a session's own events, so they start again where its inherited history ends. */
export interface Totals extends Usage {
  turns: number
  calls: number
  outcomes: OutcomeCounts
}

/** What a format's logs can be used for, besides reading them. */
export interface Allowed {
  /** Hold it to the rules by which DSH loads a log. */
  check: boolean
  repair: boolean
  /** Show what the model was given, for which the log must have the system prompt and what each compaction replaced. */
  modelView: boolean
}

export interface Overview {
  id: string | undefined
  /** The id by which a running DSH would know it. Only a session that can be messaged has one. */
  liveId: string | undefined
  title: string | undefined
  kind: SessionKind
  parentId: string | undefined
  parent: SessionEntry | undefined
  path: string
  origin: Origin
  version: string | undefined
  allows: Allowed
  startedAt: number | undefined
  directory: string | undefined
  model: string | undefined
  sandbox: string | undefined
  approvalPolicy: string | undefined
  totals: Totals
  activeMs: number
  events: number
  /** The first row that is not inherited. */
  ownFrom: number
  findings: PlacedFinding[]
  /** In the order in which they will run. */
  parked: Parked[]
  /** The turn that has not ended, and how many of its calls have no result yet. */
  openTurn: { rowId: number; calls: number } | undefined
  /** Set until the whole file has been read. */
  reading: { fraction: number; cancelled: boolean } | undefined
  /** The file was written to a moment ago. */
  live: boolean
}

export const LEDGER_FILTERS = ['all', 'tools'] as const

export interface LedgerView {
  filter: (typeof LEDGER_FILTERS)[number]
  inherited: boolean
}

/** Where a message is from, by the words that were put around it for the model. */
export type Frame = { kind: 'side' } | { kind: 'relay'; sessionId: string; title: string | undefined }

/** A row with what it takes a look at the file or the library to know. */
export type LedgerRow = Row & {
  /** The text of a prompt or an answer. */
  body?: string
  clipped?: boolean
  frame?: Frame
  unverified?: boolean
  inherited?: boolean
  changes?: { added: number; removed: number }
  children?: Child[]
}

export interface DiffLine {
  sign: ' ' | '+' | '-' | 'gap'
  text: string
}

/** Something to show, in the form that a person reads it in. */
export type Content =
  | { kind: 'terminal' | 'markdown' | 'text'; text: string; omittedChars: number }
  | { kind: 'code'; text: string; omittedChars: number; language: string; firstLine?: number }
  /** Values by name. `text` is the same as JSON, for copying and sharing. */
  | { kind: 'fields'; fields: [name: string, value: string][]; text: string }
  | { kind: 'diff'; path: string; lines: DiffLine[]; omittedLines: number }
  | { kind: 'image'; attachmentId: string; name: string | undefined }
  | { kind: 'todos'; todos: { text: string; status: string }[] }

/** The rows that hold a text, in order, each with how often it does. */
export type Found = [rowId: number, matches: number][]

export interface Section {
  label:
    | 'command'
    | 'program'
    | 'task'
    | 'output'
    | 'changes'
    | 'deleted'
    | 'moved'
    | 'file'
    | 'text'
    | 'attachment'
    | 'todos'
    | 'request'
    | 'thinking'
    | 'laterOutput'
    | 'report'
    | 'presented'
  content: Content
}

export interface Detail {
  row: LedgerRow
  sections: Section[]
  arguments: Content | undefined
  raw: { line: number; content: Content }[]
  cause: Cause | undefined
  /** Where the row's turn ends, if it has. */
  turnEndSeq: number | undefined
  passed: Pass | undefined
}

/** Where a failed attempt later worked, and what was changed in between. */
export interface Pass {
  rowId: number
  afterMs: number | undefined
  /** Without `by`, the row is the session's own. */
  edits: { rowId: number; path: string; by?: { key: string; title: string | undefined } }[]
  /** How many edits there are. The list holds the first of them. */
  editCount: number
  /** Work was handed on in that time, to agents whose logs could not be looked at. */
  hasUnseenWork: boolean
}

export interface SessionFailure extends Cause {
  count: number
  neverPassed: number
  /** Those of them that went away after only tests were edited. */
  afterTestEdit: number
  /** Those that never passed come first. A very large group holds only its first ones. */
  occurrences: Occurrence[]
}

export interface Summary {
  time: TimeSplit
  turns: Record<'byTime' | 'byTokens', RankedTurn[]>
  queued: QueuedMessage[]
  tools: { tool: string; calls: number; failures: number; totalMs: number }[]
  slowest: { rowId: number; tool: string; subject: string; durationMs: number }[]
  approvals: ({ rowId: number; subject: string } & Approval)[]
}

export type Lane = 'turns' | 'model' | 'tools' | 'subagents' | 'context'
export type Tone = 'plain' | 'failed' | 'unsure' | 'benign' | 'damage' | 'running'

/** Its ends are on the timeline's axis, which is time in milliseconds with the idle gaps folded. */
export interface Bar {
  lane: Lane
  /** Bars that overlap in time are stacked on tracks. */
  track: number
  from: number
  to: number
  rowId: number
  tone: Tone
  label: string
  /** Absent where the log has no end for it. */
  durationMs?: number
  /** The call is running, if DSH has the session loaded. */
  isOpen?: boolean
  /** Where the wait for the first token ends. */
  split?: number
  /** The context's size in tokens. */
  value?: number
  /** How many bars this one stands for, at a zoom where they share a pixel. */
  merged?: number
  /** The session that a subagent's bar opens. */
  childKey?: string
}

export interface TimelineQuery {
  /** Absent for the whole session. */
  range?: [number, number]
  widthPx: number
  inherited: boolean
  selected?: number
  /** The rows that concerns are about. */
  flagged?: number[]
}

export interface Timeline {
  length: number
  bars: Bar[]
  tracks: Record<Lane, number>
  maxContextTokens: number
  gaps: { from: number; to: number; idleMs: number }[]
  ticks: { at: number; time: number }[]
  /** Failures and damage over the whole session, for the minimap. */
  marks: { at: number; tone: Tone; isOpen: boolean }[]
  /** Where the flagged rows are. */
  flags: number[]
  selected: (Pick<Bar, 'from' | 'to'> & Partial<Pick<Bar, 'lane' | 'track'>>) | undefined
}

/** A herdr task that a session spawned through the plugin. */
export interface SpawnedTask {
  kind: 'task'
  key: string
  title: string
  callId: string
  status: TaskStatus
  startedAt: number
  lastAt: number
}

/** What a call started. */
export type Child = SessionEntry | SpawnedTask
