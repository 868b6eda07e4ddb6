import type { Goal } from '#shared/conversation.ts'
import type { FileEdit } from '#shared/explain.ts'
import type { SendMode } from '#shared/messaging.ts'
import type { CallKind, PromptSource, Topic, TurnEnding } from '#shared/rows.ts'
import type { Usage } from '#shared/usage.ts'
import type { Json } from '../../json.ts'

export interface Header {
  /** The name of the log's format. */
  format: string
  version: number
  id: string | undefined
  createdAt: number | undefined
  cwd: string | undefined
  parentId: string | undefined
  origin: string | undefined
  /** How many events are inherited; `marked` when an event says where they end; `older` for those from before `createdAt`. */
  inherited: number | 'marked' | 'older'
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

export interface Tokens extends Usage {
  /** Those of the input tokens that were written to the cache, which can cost more. */
  cacheWriteTokens: number
  /** What the agent says that the request cost. An agent that has no price for a model logs zero, which is left out. */
  loggedDollars?: number
}

/** What a request cost, and who answered it. The latest request's model and provider stand in for any that it lacks. */
export interface Billed {
  usage: Tokens | undefined
  model?: string
  provider?: string
}

/** A part of the model's token stream, or all of it. */
export interface Stream {
  firstTokenAt?: number
  /** When something other than reasoning began. */
  firstOutputAt?: number
  lastAt?: number
  text?: string
  reasoning?: string
  usage?: Tokens
  failure?: ModelFailure
}

export interface CallKey {
  turn: number | undefined
  step: number | undefined
  callId: string
  /** Set for a call made inside a program. */
  rootCallId: string | undefined
}

/** What a call does, with those of its arguments that the app understands. */
export type Action =
  | { kind: 'shell'; command: string | undefined; language: 'shellscript' | 'powershell'; directory?: string }
  /** One that `logsCommands` cannot start a process without a call of its own in the log. One with a `command` only runs that. */
  | { kind: 'program' | 'workflow'; code: string | undefined; logsCommands?: boolean; command?: string }
  | { kind: 'delegate'; task: string | undefined }
  /** `target` is the job's id, or the subagent's id or name. */
  | { kind: 'read-job' | 'stop-job' | 'message' | 'interrupt'; target: string | undefined }
  | { kind: 'todos'; todos: { text: string; status: string }[] }
  | { kind: 'ask'; plan?: string }
  | { kind: 'present'; files: { path: string; description: string }[] }
  | { kind: Extract<CallKind, 'read' | 'search' | 'edit' | 'wait' | 'other'> }

/** What a format makes of a tool's name and arguments. */
export interface Asked {
  tool: string
  /** The model's raw string, which need not be JSON, or the value that a program passed. */
  arguments: unknown
  /** The arguments, if they are a JSON object. */
  args: Json | undefined
  action: Action
  /** The one argument that tells a reader what the call was about. */
  subject: string
  /** It asks for its work to go on after its result. */
  inBackground: boolean
}

export interface Call extends CallKey, Asked {
  kind: 'call'
}

/** How a shell command ended, if not well. */
export interface ShellEnd {
  kind: 'nonzero-exit' | 'signal' | 'timeout' | 'shell-exited' | 'timeout-or-oom' | 'stopped'
  exitCode?: number
  signal?: string
  timeoutMs?: number
}

/** Why a call did not do its job, where the log says more than that it failed. */
export type Fault =
  /** The agent's process died, and recovery closed the call. */
  | 'unknown'
  | 'not-started'
  /** By the user. */
  | 'declined'
  | 'dismissed'
  /** By whom is known only when the turn ends. */
  | 'aborted'
  /** A program ended with the error of a call inside it. */
  | 'passed-on'
  /** An edit stopped part of the way. It has changed files, so it need not be an error. */
  | 'partial'

export interface Result extends CallKey {
  kind: 'result'
  /** Not every result repeats its tool. */
  tool: string | undefined
  blocks: Block[]
  /** The tool failed. A command that ran and failed has `exit` instead. */
  isError: boolean
  errorCode: string | undefined
  fault: Fault | undefined
  /** Read from the output, so it counts only if the call turns out to be a shell's. */
  exit: ShellEnd | undefined
  /** The same goes for what it says of other work: what it started, the job that it became, a job's end. */
  work?: { jobId?: string; child?: string; movedToJob?: string; end?: WorkEnd }
  /** As the agent measured it. */
  durationMs?: number
  /** The tool's own account, which only its format can read. */
  meta: Json
}

/** A change that a call made to a file, or was asked to make. */
export interface Edit {
  path: string
  kind: FileEdit['kind']
  before?: string
  after?: string
  /** In place of the two texts: lines after a space, `+` or `-`, with `@@` before each hunk. */
  patch?: string
}

export interface Prompt {
  kind: 'prompt'
  blocks: Block[]
  /** The blocks without what was put around them for the model. */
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
  /** The call that started it, where the log says. */
  callId?: string
  /** What the parent's model calls it, in place of its id. */
  name: string | undefined
  label: string | undefined
  /** Its own log lacks its label, as that of a workflow's member does. */
  isMember: boolean
}

export interface Answer extends Billed {
  kind: 'answer'
  blocks: Block[]
  stream: Stream
  interrupted: boolean
  /** One of several events that make up an answer. They belong together until the next request starts. */
  isPart?: boolean
  /** As the agent measured it. */
  durationMs?: number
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
  inserted: {
    id: string
    requestId: string | undefined
    text: string
    blocks: Block[]
    isPrompt: boolean
    /** DSH itself has it to tell the model. */
    isNote: boolean
    notice?: Notice
  }[]
}

export type Setting = Extract<Topic, 'model' | 'sandbox' | 'approval-policy' | 'directory'>

/** What an event means, whichever format it was written in. */
export type Body =
  /** A log that marks no starts has one, `unlessOpen`, before each thing that could begin a turn. */
  | {
      kind: 'turn-start'
      turn: number | undefined
      unlessOpen?: boolean
      /** No prompt follows, so a turn that has only run out of things to say is taken up again. */
      goesOn?: boolean
    }
  | {
      kind: 'turn-end'
      turn: number | undefined
      ending: TurnEnding
      cause?: string
      failure?: ModelFailure
      /** The agent says that it still waits for work in the background. */
      leavesWork?: boolean
    }
  /** The error that seemed to end the turn is being tried again. */
  | { kind: 'turn-resumed' }
  | { kind: 'request-start' }
  | {
      kind: 'request'
      model: string | undefined
      provider: string | undefined
      system: string | undefined
      tools?: readonly unknown[]
    }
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
  | ({ kind: 'compaction'; blocks: Block[] } & Billed)
  /** Tokens that were spent outside the conversation. */
  | ({ kind: 'usage' } & Billed)
  /** A compaction's summary, as the message that the model is given. */
  | { kind: 'checkpoint'; blocks: Block[] }
  | { kind: 'note'; topic: Topic; text: string; goal?: Goal }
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
  /** In a log that is a tree, on the first event of each record. A root's parent is null. */
  node?: { id: string; parentId: string | null }
  /** What the report counts it as. An afterthought, such as a title, does not show that work went on after a turn. */
  countsAs: 'conversation' | 'afterthought' | 'tool' | 'other'
  body: Body
}

export function textOf(blocks: Block[], type: 'text' | 'reasoning' = 'text'): string {
  let text = ''
  for (const block of blocks) if (block.type === type) text = text ? `${text}\n${block.text}` : block.text
  return text
}
