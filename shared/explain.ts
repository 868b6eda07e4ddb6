import type { Cost } from './cost.ts'
import type { SendMode } from './messaging.ts'
import type { Page } from './library.ts'
import type { Content } from './session.ts'

/** What a session's time can go to. Where two overlap, the one that is listed first gets it. */
export const TIME_PARTS = [
  'user',
  'subagents',
  'tools',
  'compaction',
  'retries',
  'firstToken',
  'streaming',
  'model',
  'harness',
  'background',
  'idle',
] as const

/**
 * Milliseconds, which add up to the elapsed time. `model` is a request whose log has no times for its tokens, and
 * `background` is time between turns in which a job or a subagent worked.
 */
export type TimeSplit = Record<(typeof TIME_PARTS)[number], number>

export interface RankedTurn {
  rowId: number
  turn: number | undefined
  prompt: string
  durationMs: number
  tokens: number
}

/** A prompt that had to wait, or that never ran. `taken` has left its queue for the turn in `rowId`, and was not read. */
export interface QueuedMessage {
  mode: SendMode
  preview: string
  sentAt: number | undefined
  state: 'waiting' | 'removed' | 'taken' | 'read'
  rowId?: number
  readAt?: number
}

/** Whose a message is. `injected` is context that DSH or a plugin added, and `summary` is a compaction's. */
export type Role = 'system' | 'user' | 'injected' | 'summary' | 'assistant' | 'tool'

/** A message that the model was given. Its size is an estimate. */
export interface SizedMessage {
  position: number
  /** The ledger's row for it, or the nearest one. */
  rowId: number | undefined
  role: Role
  /** The tool of a result, or the source of injected context. */
  source: string | undefined
  preview: string
  tokens: number
}

/** What the model was given for one request. Sizes are estimates, but for `reportedTokens`. */
export interface ModelContext {
  /** Absent for what the next request would be given. */
  request: { turn: number | undefined; number: number; reportedTokens: number | undefined } | undefined
  model: string | undefined
  /** Absent where the system prompt is one of the messages, or is not in the log. */
  system: { position: number; tokens: number } | undefined
  tools: { name: string; description: string; tokens: number }[]
  tokens: Record<Role | 'tools', number>
  messageCount: number
  /** The last ones, as many as were asked for. */
  messages: SizedMessage[]
}

/** A message, the system prompt, or all the tools' definitions. */
export interface CarriedItem extends Omit<SizedMessage, 'role'> {
  role: Role | 'tools'
  requests: number
  /** Its size in each of those requests, added up. */
  carried: number
  /** Its share of what the prompts cost. */
  cost: Cost
}

/** What a session's own requests were given, over all of them. Sizes are estimates, but for `reportedTokens`. */
export interface Carried {
  requests: number
  reportedTokens: number
  /** Of the prompts, without the output. */
  cost: Cost
  byPart: ModelContext['tokens']
  /** The largest, as many as were asked for. */
  items: CarriedItem[]
  itemCount: number
  /** Those that were offered, the largest first. */
  tools: { name: string; tokens: number; carried: number; calls: number }[]
  /** The share of the tools that were never called. */
  unusedCost: Cost
}

export interface Compaction {
  estimated: { before: number; after: number }
  /** The prompt sizes of the last request before it and the first after it. */
  reported: { before: number | undefined; after: number | undefined }
  replacedTokens: number
  replacedCount: number
  /** The last ones, as many as were asked for. */
  replaced: SizedMessage[]
}

export interface ChangedFile {
  /** Relative to the session's folder, if it is inside it. */
  path: string
  isNew: boolean
  /** How its last change took it away, if it did. */
  gone?: 'deleted' | 'moved'
  edits: number
  bySubagents: number
  added: number
  removed: number
}

export interface ChangedFiles extends Page<ChangedFile> {
  /** How many subagents' logs could not be read. */
  unread: number
}

/** One call's change to one file. */
export interface FileEdit {
  /** The session that made the call. */
  key: string
  /** Its title, if it is a subagent. */
  subagent: string | undefined
  rowId: number
  turn: number | undefined
  time: number | undefined
  tool: string
  /** `written` replaced a whole file, and the log does not say what was in it. `moved` left this path. */
  kind: 'created' | 'written' | 'edited' | 'deleted' | 'moved'
  diff: Extract<Content, { kind: 'diff' }>
}
