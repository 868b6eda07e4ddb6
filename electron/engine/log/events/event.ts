import type { SendMode } from '#shared/messaging.ts'
import type { PromptSource, Topic } from '#shared/rows.ts'
import type { Usage } from '#shared/usage.ts'
import type { Json } from '../../json.ts'

export interface Header {
  /** The name of the log's format. */
  format: string
  /** Set for a transcript of the pi agent. */
  dialect?: 'pi'
  version: number
  id: string | undefined
  createdAt: number | undefined
  cwd: string | undefined
  parentId: string | undefined
  origin: string | undefined
  /** How many events are inherited, or `marked` when an event in the log says where they end. */
  inherited: number | 'marked'
}

export type Block =
  | { type: 'text' | 'reasoning'; text: string }
  | { type: 'tool-call'; callId: string; tool: string; arguments: string }
  | { type: 'image'; attachmentId: string; name: string | undefined; mediaType: string | undefined }
  | { type: 'other'; label: string }

export interface ModelFailure {
  message: string
  code: string | undefined
}

/** A part of the model's token stream, or all of it. */
export interface Stream {
  firstTokenAt?: number
  /** When something other than reasoning began. */
  firstOutputAt?: number
  lastAt?: number
  text?: string
  reasoning?: string
  usage?: Usage
  failure?: ModelFailure
}

export interface CallKey {
  turn: number | undefined
  step: number | undefined
  callId: string
  /** Set for a call made inside `run_code`. */
  rootCallId: string | undefined
}

export interface Call extends CallKey {
  kind: 'call'
  tool: string
  /** The model's raw string, which need not be JSON, or the value that a program passed. */
  arguments: unknown
}

export interface Result extends CallKey {
  kind: 'result'
  /** Only the result of a call inside `run_code` repeats its tool. */
  tool: string | undefined
  blocks: Block[]
  isError: boolean
  errorCode: string | undefined
  meta: Json
}

export interface Prompt {
  kind: 'prompt'
  blocks: Block[]
  /** The blocks without what DSH put around them for the model. */
  said?: Block[]
  /** The id that it had in its queue. */
  id?: string
  requestId: string | undefined
}

/** A message that somebody means, but that the user did not type here: a reminder, a goal's round, another agent's word. */
export interface Relayed {
  kind: 'relayed'
  source: Exclude<PromptSource, 'parent'> | 'agent'
  blocks: Block[]
  said: Block[]
  senderId: string | undefined
  notice?: Notice
}

/** How work that outlives its call came to an end. */
export type WorkEnd =
  | { kind: 'done' | 'stopped' }
  | { kind: 'exit'; code: number }
  | { kind: 'signal'; signal: string }
  | { kind: 'failed'; reason: string }

/** DSH's word to a session that a job or a subagent has ended. It is logged when it is queued, and again when it is read. */
export interface Notice {
  messageId: string | undefined
  /** The job's id, or the subagent's. */
  workId: string
  end: WorkEnd
}

export interface Job {
  kind: 'job'
  jobId: string
  callId: string | undefined
  /** Absent when the job starts. */
  end: WorkEnd | undefined
}

export interface Child {
  kind: 'child'
  childId: string
  /** What the parent's model calls it, in place of its id. */
  name: string | undefined
  label: string | undefined
  /** A workflow's member, whose own log lacks its label. */
  isMember: boolean
}

export interface Answer {
  kind: 'answer'
  blocks: Block[]
  stream: Stream
  usage: Usage | undefined
  model?: string
  interrupted: boolean
}

export interface Descriptor {
  kind: 'descriptor'
  provider: string | undefined
  label: string | undefined
}

/** A change to one of the two queues of messages that wait for the model. */
export interface Splice {
  kind: 'splice'
  mode: SendMode
  start: number
  removed: number
  /** The removed messages were taken back, not taken in. */
  cancelled: boolean
  inserted: { id: string; requestId: string | undefined; text: string; isPrompt: boolean; notice?: Notice }[]
}

export type Setting = Extract<Topic, 'model' | 'sandbox' | 'approval-policy' | 'directory'>

/** What an event means, whichever format it was written in. */
export type Body =
  | { kind: 'turn-start'; turn: number | undefined }
  | { kind: 'turn-end'; turn: number | undefined; ending: string; cause?: string; failure?: ModelFailure }
  | { kind: 'request-start' }
  | { kind: 'request'; model: string | undefined; system: string | undefined; tools?: readonly unknown[] }
  | Prompt
  | Relayed
  | Splice
  | { kind: 'context'; blocks: Block[]; source: string; notice?: Notice }
  | { kind: 'stream'; stream: Stream }
  | Answer
  | { kind: 'retry'; retry: number | undefined; maxRetries: number | undefined; failure: ModelFailure }
  | Call
  | Result
  | { kind: 'approval-asked'; id: string; tool: string; callId: string | undefined; reason: string | undefined }
  | { kind: 'approval-decided'; id: string; decision: string }
  | { kind: 'setting'; setting: Setting; value: string }
  | { kind: 'title'; title: string }
  | Descriptor
  | Child
  | Job
  | { kind: 'seed-end'; inherited: boolean }
  | { kind: 'compaction-start' }
  | { kind: 'compaction'; blocks: Block[]; usage: Usage | undefined; model?: string }
  /** A compaction's summary, as the message that the model is given. */
  | { kind: 'checkpoint'; blocks: Block[] }
  | { kind: 'note'; topic: Topic; text: string }
  /** Known, and of no interest to a reader. */
  | { kind: 'bookkeeping' }
  /** A call or a result that lacks what identifies it. */
  | { kind: 'unsupported' }
  | { kind: 'unknown'; ignorable: boolean }

export interface LogEvent {
  type: string
  seq: number | undefined
  time: number | undefined
  /** More than one for a packed row of stream deltas. */
  count: number
  /** The stretch of the model's view that this message takes the place of. */
  replaces: { startSeq: number; endSeq: number } | undefined
  body: Body
}

export function textOf(blocks: Block[], type: 'text' | 'reasoning' = 'text'): string {
  let text = ''
  for (const block of blocks) if (block.type === type) text = text ? `${text}\n${block.text}` : block.text
  return text
}
