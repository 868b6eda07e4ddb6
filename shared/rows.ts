import type { Finding } from './findings.ts'
import type { Outcome } from './outcomes.ts'

/** What the ledger knows of a step without going back to the file. */
interface RowBase {
  /** The row's place in its session. Rows are only ever appended. */
  id: number
  /** The line that holds its event, counted from 0. Unlike `seq`, it never repeats. */
  position: number
  seq: number
  time: number | undefined
  turn: number | undefined
  /** A compaction or a later message took its place in what the model sees. In the ledger, also another branch. */
  replaced?: boolean
  /** Set on both sides of a `seq` rewind. */
  branch?: 1 | 2
}

/** Why a turn ended. A reason that none of these words stands for is kept as the log has it. */
export type TurnEnding = 'completed' | 'aborted' | 'error' | 'max-tokens' | 'interrupted' | 'forked' | (string & {})

export interface TurnRow extends RowBase {
  kind: 'turn'
  /** Absent while the turn is left open. */
  ending?: TurnEnding
  endSeq?: number
  endPosition?: number
  /** Who aborted it. */
  cause?: string
  durationMs?: number
  calls: number
  tokens: number
  /** The same turn as an earlier row, taken up by a second writer. */
  continued?: boolean
}

/** Where a prompt came from, if the user did not type it into this session. */
export type PromptSource = 'schedule' | 'goal' | 'parent' | 'outside' | 'late-answer'

export interface TextRow extends RowBase {
  /** A `report` is what a subagent, or another agent than the parent, tells this session. */
  kind: 'prompt' | 'answer' | 'thinking' | 'context' | 'report'
  preview: string
  /** Who injected a `context` row. */
  source?: string
  from?: PromptSource
  /** The session that a report is from, and how that ended if the report is its last word. */
  senderId?: string
  senderOutcome?: Outcome
  attachments?: number
  /** When a prompt that had to wait in a queue was sent. */
  sentAt?: number
  durationMs?: number
  interrupted?: boolean
  /** The message never came: the text is in the stream's lines, from `position` through this one. */
  streamedThrough?: number
}

/** What calls and errors have in common. */
export interface Attempt {
  outcome: Outcome
  /** The exit code, signal, time-out in milliseconds or error code that goes with the outcome. */
  detail?: string
  /** The one line of the output that says what went wrong. */
  tellingLine?: string
  /** The row where the same thing later worked. */
  passedAt?: number
  /** Only tests were changed before it did, so that is no proof of a fix. */
  afterTestEdit?: boolean
}

export interface Approval {
  reason: string | undefined
  /** `allowed-once`, `rejected`, `cancelled`, `unavailable`, or `policy` for a refusal that nobody was asked about. */
  decision?: string
  askedAt: number | undefined
  decidedAt?: number
}

export interface Work {
  kind: 'job' | 'subagent'
  /** How long the call took to return. */
  returnedMs: number | undefined
  /** The event that ended it. */
  endPosition?: number
  endSeq?: number
  /** The latest rows that hold its output: reads of the job, or the subagent's reports. */
  outputRowIds: number[]
  /** The read that its telling line is from, unless that is from its own result. */
  lineRowId?: number
}

/** What a call does, whatever its agent calls the tool. */
export type CallKind =
  | 'shell'
  | 'read'
  | 'search'
  | 'edit'
  /** Runs code that calls other tools. */
  | 'program'
  /** Gives a task to a subagent. */
  | 'delegate'
  /** Runs code that starts subagents. */
  | 'workflow'
  /** Writes to a subagent. */
  | 'message'
  /** Stops a subagent. */
  | 'interrupt'
  /** Waits for subagents. */
  | 'wait'
  | 'read-job'
  | 'stop-job'
  /** Waits for the user's answer. */
  | 'ask'
  | 'todos'
  /** Shows files to the user. */
  | 'present'
  | 'other'

export interface CallRow extends RowBase, Attempt {
  kind: 'call'
  tool: string
  does: CallKind
  /** The argument that matters: a command, a path, a pattern. */
  subject: string
  callId: string
  step: number | undefined
  /** `nested` was made inside `run_code`. `result-only` has no call event, and `repeat` answers an answered call. */
  origin: 'model' | 'nested' | 'result-only' | 'repeat'
  /** For a `repeat`, the row that has the call. */
  firstRowId?: number
  /** Another call or result has the same turn, step and id. */
  ambiguous?: boolean
  invalidArguments?: boolean
  resultPosition?: number
  resultSeq?: number
  isError?: boolean
  /** Until its work ended, which can be long after its result. */
  durationMs?: number
  /** Set for a call whose work went on after its result, as a job or a subagent. */
  work?: Work
  /** For a call that reads or stops a job, the row that started the job. */
  jobRowId?: number
  /** For a nested call, the row of its program. */
  parentRowId?: number
  /** The model now sees a shortened result. */
  pruned?: boolean
  nestedFailures?: number
  approval?: Approval
  /** The subagents that the log ties to this call. */
  childIds?: string[]
}

export interface ErrorRow extends RowBase, Attempt {
  kind: 'error'
  /** Which retry follows this error, and how many are allowed. */
  retry?: number
  maxRetries?: number
}

export type Topic =
  | 'restart'
  | 'compaction'
  | 'compaction-failed'
  | 'command'
  | 'model'
  | 'sandbox'
  | 'approval-policy'
  | 'approval'
  | 'directory'
  | 'plan-mode'
  | 'goal'
  | 'hook'
  | 'job'
  | 'unknown'

export interface NoteRow extends RowBase {
  kind: 'note'
  topic: Topic
  text: string
  /** How long a compaction took to write its summary. */
  durationMs?: number
  approval?: Approval
}

export interface FindingRow extends RowBase {
  kind: 'finding'
  finding: Finding
}

/** Stands where the history copied from a parent ends. */
export interface CutRow extends RowBase {
  kind: 'cut'
  turns: number
  calls: number
}

export type Row = TurnRow | TextRow | CallRow | ErrorRow | NoteRow | FindingRow | CutRow
export type AttemptRow = CallRow | ErrorRow

export function isAttempt(row: Row): row is AttemptRow {
  return row.kind === 'call' || row.kind === 'error'
}

/** Whether a row comes of a reply from the model. */
export function isOfTheModel({ kind }: Row): boolean {
  return kind === 'thinking' || kind === 'answer' || kind === 'call' || kind === 'error'
}

/** Whether a call starts subagents, one or many. */
export function delegates({ does }: CallRow): boolean {
  return does === 'delegate' || does === 'workflow'
}

export function isText(row: Row): row is TextRow {
  return (
    row.kind === 'prompt' ||
    row.kind === 'answer' ||
    row.kind === 'thinking' ||
    row.kind === 'context' ||
    row.kind === 'report'
  )
}
