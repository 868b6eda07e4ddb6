import type { Topic } from '#shared/rows.ts'
import type { Body, Header, LogEvent, Setting } from '../../events/event.ts'
import { fields, integer, isObject, items, string, timestamp, type Json } from '../../../json.ts'
import { readAnswer, readBlocks, readCall, readInjected, readResult, readSplice, readUserMessage } from './messages.ts'
import { addChunk, addPacked, PACKED_TYPES, readFailure, readStream, readUsage } from './stream.ts'
import { readChild, readJob } from './work.ts'

const BOOKKEEPING: Body = { kind: 'bookkeeping' }
const REQUEST_START: Body = { kind: 'request-start' }

const BOOKKEEPING_TYPES = `
  step/end session/title-llm-request permission/preset agent-preset/selected todo/write agent/retry
  compaction/prune compact/prune hook/invoked workspace/changes
  tool-workflow/run-start tool-workflow/run-end tool-workflow/agent-end image/offload deliverables/presented
  feedback/record feedback/message-put feedback/message-delete schedule/change subagent-name/bound
  subagent/model-selection-policy session-log-deepseek/delivery-accepted web/deepseek-search-llm-request
  team/mode team/member team/task team/message/queued team/message/delivered action-cards/decision
  agent/retry`

type Reader = (data: Json, time: number | undefined) => Body

function setting(name: Setting, key: string): Reader {
  return (data) => {
    const value = string(data[key])
    return value === undefined ? BOOKKEEPING : { kind: 'setting', setting: name, value }
  }
}

function note(topic: Topic, ...parts: unknown[]): Body & { kind: 'note' } {
  return { kind: 'note', topic, text: parts.map(string).filter(Boolean).join(' · ') }
}

/** A goal that is cleared leaves none. */
function readGoal(data: Json): Body {
  const [objective, phase = 'active'] = [fields(data.goal).objective, fields(data.goal).phase].map(string)
  return {
    ...note('goal', data.operation, objective),
    goal: objective === undefined ? undefined : { objective, phase },
  }
}

function readTurnEnd(data: Json): Body {
  const reason = fields(data.reason)
  const turn = integer(data.turn)
  const ending = string(reason.kind ?? data.reason) ?? 'unknown'
  if (ending === 'disposed') return { kind: 'turn-end', turn, ending: 'aborted', cause: 'disposed' }
  if (ending !== 'error') return { kind: 'turn-end', turn, ending, cause: string(fields(reason.reason).kind) }
  return { kind: 'turn-end', turn, ending, failure: readFailure(reason.error ?? reason.failure ?? reason) }
}

const readCompaction: Reader = (data) => ({
  kind: 'compaction',
  blocks: readBlocks(data.summary),
  usage: readUsage(data.usage),
  model: string(data.model),
  provider: string(data.provider),
})

/** A compaction inside a step delays its request, so the wait for the first token starts again. */
const readCompactionEnd: Reader = (data) => (data.error ? note('compaction-failed', data.error) : REQUEST_START)

/** One reader for each event type. Formats differ in shape, so nothing here asks for a version. */
const READERS = new Map<string, Reader>([
  ...BOOKKEEPING_TYPES.trim()
    .split(/\s+/)
    .map((type) => [type, () => BOOKKEEPING] as const),
  ...Object.entries<Reader>({
    'turn/start': (data) => ({ kind: 'turn-start', turn: integer(data.turn) }),
    'turn/end': readTurnEnd,
    'step/start': () => REQUEST_START,
    'llm/retry-started': () => REQUEST_START,
    'llm/retry': (data) => ({
      kind: 'retry',
      retry: integer(data.retry),
      maxRetries: integer(data.maxRetries),
      failure: readFailure(data.failure),
    }),
    'request/header': (data) => {
      const { config, system, tools } = fields(data.header)
      const { model, provider } = fields(config)
      return {
        kind: 'request',
        model: string(model),
        provider: string(provider),
        system: string(system),
        tools: items(tools),
      }
    },
    'agent/inbox/spliced': readSplice,
    'user/message': readUserMessage,
    'steering/message': readUserMessage,
    'system/message': (data) => readInjected(data, 'system-prompt'),
    'developer/message': (data) => readInjected(data, 'tool-registry'),
    'assistant/message': readAnswer,
    'assistant/chunk': (data, time) => ({ kind: 'stream', stream: addChunk({}, fields(data.chunk), time) }),
    'assistant/attempt': (data) => ({ kind: 'stream', stream: readStream(data.stream, { keepText: true }) }),
    'tool/call': readCall,
    'tool/code-dispatch-start': readCall,
    'tool/ptc-dispatch-start': readCall,
    'tool/result': readResult,
    'tool/code-dispatch': readResult,
    'tool/ptc-dispatch': readResult,
    'approval/asked': (data) => ({
      kind: 'approval-asked',
      id: string(data.id) ?? '',
      tool: string(data.toolName) ?? '',
      callId: string(data.callId),
      reason: string(data.reason),
    }),
    'approval/decided': (data) => ({
      kind: 'approval-decided',
      id: string(data.id) ?? '',
      decision: string(data.outcome) ?? 'unavailable',
    }),
    'request/context': setting('model', 'model'),
    'model/selection': setting('model', 'model'),
    'sandbox/mode': setting('sandbox', 'mode'),
    'approval/policy': setting('approval-policy', 'policy'),
    'working-directory/change': setting('directory', 'cwd'),
    'workspace-root/change': setting('directory', 'cwd'),
    'session/title': (data) => ({ kind: 'title', title: string(data.title) ?? '' }),
    'session/end-seed': (data) => ({ kind: 'seed-end', inherited: data.inherited === true }),
    'subagent/descriptor': (data) => ({
      kind: 'descriptor',
      provider: string(data.provider),
      label: string(data.label),
    }),
    'job/registered': readJob,
    'job/settled': readJob,
    'subagent/catalog': readChild,
    'tool-workflow/agent-start': readChild,
    'compaction/start': () => ({ kind: 'compaction-start' }),
    'compact/start': () => ({ kind: 'compaction-start' }),
    'compaction/summary': readCompaction,
    'compact/summary': readCompaction,
    'compaction/end': readCompactionEnd,
    'compact/end': readCompactionEnd,
    'command/run': (data) => note('command', `/${string(data.name) ?? ''} ${string(data.args)?.trim() ?? ''}`),
    'command/done': (data) => (data.kind === 'error' ? note('command', data.kind, data.text) : BOOKKEEPING),
    'plan/mode': (data) => note('plan-mode', data.active ? 'on' : 'off'),
    'goal/change': readGoal,
    'hook/result': (data) =>
      data.decision === 'block' || data.exitCode
        ? note('hook', data.point, data.decision, data.stderrSummary)
        : BOOKKEEPING,
  }),
])

/** As dsh-developer counts them. */
const COUNTED = new Map(
  Object.entries({
    conversation: `user/message steering/message system/message developer/message assistant/message
      request/header request/context`,
    afterthought: 'session/title session/title-llm-request',
    tool: 'tool/call tool/result',
  }).flatMap(([as, types]) => types.split(/\s+/).map((type) => [type, as as LogEvent['countsAs']])),
)

/** One look-up for each line. */
const TYPES = new Map([...READERS].map(([type, read]) => [type, { read, countsAs: COUNTED.get(type) ?? 'other' }]))

/** The event in a parsed line, or undefined if it is not one. */
export function normalise(row: unknown): LogEvent | undefined {
  if (!isObject(row) || typeof row.type !== 'string') return undefined
  const { type } = row
  const data = fields(row.data)
  const known = TYPES.get(type)
  if (!known && PACKED_TYPES.has(type)) {
    const time = timestamp(row.time0)
    const count = Math.max(1, items(data.texts ?? data.args).length)
    const body: Body = { kind: 'stream', stream: addPacked({}, type, data, time) }
    return { type, seq: integer(row.seq0), time, count, replaces: undefined, countsAs: 'conversation', body }
  }
  const time = timestamp(row.time)
  const body = known?.read(data, time) ?? { kind: 'unknown', ignorable: row.ignorable === true }
  const replaces = readReplaced(row.surfaceOp)
  const isPrunedCopy = body.kind === 'result' && replaces !== undefined
  const countsAs =
    body.kind === 'stream' ? 'conversation' : isPrunedCopy ? 'afterthought' : (known?.countsAs ?? 'other')
  return { type, seq: integer(row.seq), time, count: 1, replaces, countsAs, body }
}

function readReplaced(operation: unknown): LogEvent['replaces'] {
  if (!isObject(operation) || operation.op !== 'replace') return undefined
  return {
    startSeq: integer(operation.startSeq ?? operation.start) ?? -1,
    endSeq: integer(operation.endSeq ?? operation.end) ?? -1,
  }
}

export function readHeader(row: unknown): Header | undefined {
  const header = fields(row)
  const version = integer(header.version)
  if (header.type !== 'session' || version === undefined) return undefined
  return {
    format: 'dsh',
    version,
    id: string(header.id),
    createdAt: timestamp(header.createdAt),
    cwd: string(header.cwd),
    parentId: string(header.parentSession),
    origin: string(header.origin),
    inherited: header.isSeeded === true ? 'marked' : (integer(header.seedLength) ?? 0),
  }
}
