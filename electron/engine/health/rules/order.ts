import { hash } from 'node:crypto'
import { partitionPoint } from '#shared/sorted.ts'
import { fields, items, type Json } from '../../json.ts'
import { isClosers, isMessage, PACKED } from './events.ts'
import { asText, outcomeOf } from './messages.ts'
import { addsUpTo, addToStream, fitsOwnStream, newStream, type Stream } from './stream.ts'
import { seqsIn, spansOf, stretchOf, toolsAddedBy, type Span, type Surface } from './surface.ts'

/** The order in which DSH 0.2.1 demands events. It is asked only about events that have the right fields. */

export type Disorder =
  | 'turn-order'
  | 'call-order'
  | 'bad-reference'
  | 'before-step'
  | 'no-system-prompt'
  | 'unpaired-event'
  | 'edited-answer'

/** Plain data, so that it is stored with a log's snapshot. */
export interface Order {
  version: number
  /** In formats 0 and 1, the first `seq` that is not inherited. */
  cut: number
  turn: number | undefined
  step: number | undefined
  nextTurn: number
  nextStep: number
  hasStepped: boolean
  /** The `seq` of the latest event that queued a turn. */
  queuedAt: number
  provider: unknown
  system: string
  /** Whether the first message is the system prompt. Before format 3 the converters put one there. */
  hasHead: boolean
  /** The calls of this step that have no result yet. */
  calls: Map<unknown, { asked: string; isStarted: boolean }>
  nested: Map<unknown, { root: unknown; asked: string | undefined }>
  retries: Map<unknown, { chain: string; at: string; count: number; started: Set<unknown> }>
  retryChains: Map<string, unknown>
  commands: Set<unknown>
  commandSeqs: Set<unknown>
  children: Set<unknown>
  prompts: Set<unknown>
  /** `crossedAt` is the position of a turn's start or end inside it, which only a restart excuses. */
  compaction: { id: unknown; command: unknown; turn: unknown; isSummarised: boolean; crossedAt?: number } | undefined
  /** The chunks of the answer that is being streamed. */
  attempt: { spans: Span[]; stream: Stream } | undefined
  /** The first and the last `seq` of every run of chunks, one after the other. Nothing but an answer may cite them. */
  streamed: number[]
}

export const NOT_STARTED =
  'The tool call was interrupted before the Harness recorded it as started. Retry it if it is still needed.'

export function newOrder(version: number, cut: number): Order {
  return {
    version,
    cut,
    turn: undefined,
    step: undefined,
    nextTurn: 1,
    nextStep: 1,
    hasStepped: false,
    queuedAt: NaN,
    provider: undefined,
    system: '',
    hasHead: false,
    calls: new Map(),
    nested: new Map(),
    retries: new Map(),
    retryChains: new Map(),
    commands: new Set(),
    commandSeqs: new Set(),
    children: new Set(),
    prompts: new Set(),
    compaction: undefined,
    attempt: undefined,
    streamed: [],
  }
}

/** Short enough to keep, and equal only for equal texts. */
function digest(text: string): string {
  return text.length <= 1024 ? text : hash('sha1', text)
}

function askedIn(call: Json): string {
  return digest(`${asText(call.name)} ${asText(call.arguments)}`)
}

interface Seen {
  event: Json
  data: Json
  seq: number
  position: number
  surface: Surface
}

/** Says what is out of order, or else takes the event in. */
type Rule = (order: Order, seen: Seen) => Disorder | void

function isInStep({ turn, step }: Order, data: Json): boolean {
  return step !== undefined && data.turn === turn && data.step === step
}

function inStep(rule?: Rule): Rule {
  return (order, seen) => (isInStep(order, seen.data) ? rule?.(order, seen) : 'turn-order')
}

function inTurn(rule?: Rule): Rule {
  return (order, seen) => (order.turn === undefined ? 'turn-order' : rule?.(order, seen))
}

/** Early releases began the next turn of an interrupted session without ending the last. The converters end it. */
export function restartsTurn(order: Order, seq: number, turn: unknown): boolean {
  return order.version < 4 && order.step === undefined && order.queuedAt === seq - 1 && turn === order.turn! + 1
}

const startTurn: Rule = (order, { data, seq, position }) => {
  if (!restartsTurn(order, seq, data.turn) && (order.turn !== undefined || data.turn !== order.nextTurn))
    return 'turn-order'
  order.turn = data.turn as number
  order.nextTurn = order.turn + 1
  order.nextStep = 1
  if (order.compaction) order.compaction.crossedAt ??= position
}

const endTurn: Rule = (order, { data, position }) => {
  if (data.turn !== order.turn || order.step !== undefined) return 'turn-order'
  order.turn = undefined
  if (order.compaction) order.compaction.crossedAt ??= position
}

const addChunks: Rule = (order, { event, data, seq }) => {
  const key = PACKED.get(event.type as string)
  const last = key ? seq + items(data[key]).length - 1 : seq
  const attempt = order.attempt && !order.attempt.stream.finish ? order.attempt : { spans: [], stream: newStream() }
  if ((attempt.spans[0]?.[0] ?? seq) < order.cut && last >= order.cut) return 'bad-reference'
  const previous = attempt.spans.at(-1)
  if (previous?.[1] === seq - 1) previous[1] = last
  else attempt.spans.push([seq, last])
  if (order.streamed.at(-1) === seq - 1) order.streamed[order.streamed.length - 1] = last
  else order.streamed.push(seq, last)
  addToStream(attempt.stream, event.type, data)
  order.attempt = attempt
}

export function citesChunk({ streamed }: Order, [first, last]: Span): boolean {
  const index = partitionPoint(streamed, (seq) => seq < first)
  return index % 2 === 1 || (streamed[index] ?? Infinity) <= last
}

/** An answer cites all the chunks that it was made from, or by an empty list disowns them. */
export function citesAttempt({ attempt, cut }: Order, cited: unknown, seq: number): boolean {
  if (cited === undefined) return !attempt
  const spans = spansOf(items(cited), seq)
  if (spans?.length === 0) return true
  if (!attempt || spans?.length !== attempt.spans.length || (spans[0]![0] < cut && seq >= cut)) return false
  return spans.every(([first, last], index) => first === attempt.spans[index]![0] && last === attempt.spans[index]![1])
}

export function fitsStream({ version, attempt }: Order, data: Json, cited: unknown): boolean {
  if (version >= 2) return version >= 4 || fitsOwnStream(data)
  return !attempt || items(cited).length === 0 || addsUpTo(attempt.stream, data)
}

const addAnswer: Rule = (order, { event, data, seq }) => {
  if (!citesAttempt(order, event.sourceEventSeqs, seq)) return 'bad-reference'
  const asked = (fields(data.message).content as Json[]).filter(({ type }) => type === 'tool-call')
  if (asked.some(({ id }) => order.calls.has(id))) return 'call-order'
  if (asked.length > 1 && new Set(asked.map(({ id }) => id)).size < asked.length) return 'call-order'
  if (!fitsStream(order, data, event.sourceEventSeqs)) return 'edited-answer'
  for (const call of asked) order.calls.set(call.id, { asked: askedIn(call), isStarted: false })
  order.attempt = undefined
}

/** A call that never started may have only the result that DSH itself gives such a call. */
export function closesUnstarted({ data, seq, sourceEventSeqs }: Json, version: number): boolean {
  const { error, message } = fields(data)
  const [block, ...others] = items(outcomeOf(message, version).content).map(fields)
  if (fields(error).name !== 'ToolNotStartedError' || fields(error).code !== 'TOOL_NOT_STARTED') return false
  if (sourceEventSeqs !== undefined || block?.type !== 'text' || others.length > 0) return false
  if (isClosers(fields(message))) return block.text === NOT_STARTED
  return version >= 4 && isClosers(fields(message), 'forked') && asText(fields(message).id).endsWith(`-${asText(seq)}`)
}

const addResult: Rule = (order, { event, data }) => {
  if (event.surfaceOp !== 'append') return order.turn === undefined ? 'turn-order' : undefined
  if (!isInStep(order, data)) return 'turn-order'
  const { callId } = fields(fields(data.message).source)
  const call = order.calls.get(callId)
  if (!call || (!call.isStarted && !closesUnstarted(event, order.version))) return 'call-order'
  order.calls.delete(callId)
}

function dispatch(starts: boolean): Rule {
  return inTurn(({ nested }, { data }) => {
    const { rootCallId: root, parentCallId: parent, subCallId: id } = data
    const asked = digest(JSON.stringify([root, parent, data.name, data.arguments]))
    if (parent !== root && nested.get(parent)?.root !== root) return 'call-order'
    if (starts ? nested.has(id) : nested.get(id)?.asked !== asked) return 'call-order'
    nested.set(id, { root, asked: starts ? asked : undefined })
  })
}

const scheduleRetry: Rule = (order, { data }) => {
  if (data.turn !== order.turn || data.step !== (order.step ?? order.nextStep - 1)) return 'turn-order'
  const at = JSON.stringify([data.turn, data.step])
  const chain = digest(JSON.stringify([at, data.provider, data.policyKey]))
  const retry = order.retries.get(data.retryId) ?? { chain, at, count: 0, started: new Set() }
  const isItsChain = retry.chain === chain && (order.retryChains.get(chain) ?? data.retryId) === data.retryId
  if (data.provider !== order.provider || !isItsChain || data.retry !== retry.count + 1) return 'unpaired-event'
  retry.count++
  order.retries.set(data.retryId, retry)
  order.retryChains.set(chain, data.retryId)
  order.attempt = undefined
}

const startRetry: Rule = (order, { data }) => {
  const retry = order.retries.get(data.retryId)
  if (retry?.at !== JSON.stringify([data.turn, data.step])) return 'unpaired-event'
  if ((data.retry as number) > retry.count || retry.started.has(data.retry)) return 'unpaired-event'
  retry.started.add(data.retry)
  order.attempt = undefined
}

export function ownsCompaction({ compaction }: Order, { compactionId, sourceCommandId }: Json): boolean {
  return compaction !== undefined && compaction.id === compactionId && compaction.command === sourceCommandId
}

export function isCheckpoint({ kind, plugin }: Json): boolean {
  return kind === 'compact-checkpoint' || (kind === 'plugin' && plugin === 'compact')
}

const shadow: Rule = (order, { data, surface }) => {
  const stretch = stretchOf(surface, data.shadowedRange)
  if (!stretch || (order.hasHead && stretch[0] === 0)) return 'bad-reference'
  return seqsIn(surface, stretch).join() === items(data.shadowedSeqs).join() ? undefined : 'bad-reference'
}

const citePrompts: Rule = ({ prompts }, { event, data }) => {
  const seqs = items(data.messageSeqs)
  const isUsers = event.type === 'session/title' && fields(data.source).kind === 'user'
  const holds =
    isUsers === (seqs.length === 0) && seqs.every((seq) => prompts.has(seq)) && new Set(seqs).size === seqs.length
  return holds ? undefined : 'bad-reference'
}

export function changesSystem(order: Order, data: Json): boolean {
  return order.version < 3 && digest(asText(fields(data.header).system)) !== order.system
}

const RULES = new Map<unknown, Rule>(
  Object.entries<Rule>({
    'turn/start': startTurn,
    'turn/end': endTurn,
    'step/start': (order, { data }) => {
      if (data.turn !== order.turn || order.step !== undefined || data.step !== order.nextStep) return 'turn-order'
      order.step = order.nextStep++
      order.hasStepped = true
    },
    'step/end': inStep((order) => {
      if (order.calls.size > 0) return 'call-order'
      order.step = order.attempt = undefined
    }),
    ...Object.fromEntries(['assistant/chunk', ...PACKED.keys()].map((type) => [type, inStep(addChunks)])),
    'assistant/attempt': inStep(),
    'assistant/message': inStep(addAnswer),
    'system/message': inStep((order, { surface }) => {
      if (surface.seqs.length > 0 && !order.hasHead) return 'no-system-prompt'
      order.hasHead = true
    }),
    'developer/message': inStep((_, { event, data }) =>
      toolsAddedBy(event).length > 0 === 'headerSeq' in data ? undefined : 'bad-reference',
    ),
    'user/message': (order, { event, data, seq }) => {
      const source = fields(data.source)
      if (event.surfaceOp !== 'append' && isCheckpoint(source) && !ownsCompaction(order, source))
        return 'unpaired-event'
      if (source.kind === 'user') order.prompts.add(seq)
    },
    'tool/call': inStep(({ calls }, { data }) => {
      const call = calls.get(data.callId)
      if (call?.isStarted !== false || call.asked !== askedIn(data)) return 'call-order'
      call.isStarted = true
    }),
    'tool/result': addResult,
    'tool/code-dispatch-start': dispatch(true),
    'tool/ptc-dispatch-start': dispatch(true),
    'tool/code-dispatch': dispatch(false),
    'tool/ptc-dispatch': dispatch(false),
    'request/context': inTurn(),
    'request/header': inTurn((order, { data }) => {
      const { config, system } = fields(data.header)
      if (order.step === undefined && changesSystem(order, data)) return 'before-step'
      order.provider = fields(config).provider
      order.system = digest(asText(system))
    }),
    'llm/retry': scheduleRetry,
    'llm/retry-started': startRetry,
    'agent/inbox/spliced': (order, { data, seq }) => {
      if (data.target === 'next-turn' && items(data.inserted).length > 0) order.queuedAt = seq
    },
    'session/title': citePrompts,
    'session/title-llm-request': citePrompts,
    'command/run': ({ commands, commandSeqs }, { data, seq }) => {
      if (commands.has(data.commandId)) return 'unpaired-event'
      commands.add(data.commandId)
      commandSeqs.add(seq)
    },
    'command/done': (order, { data, seq }) => {
      const cited = data.sourceEventSeq as number | undefined
      if (!order.commands.has(data.commandId)) return 'unpaired-event'
      if (
        cited !== undefined &&
        (data.kind !== 'success' || cited >= seq || order.commandSeqs.has(cited) || citesChunk(order, [cited, cited]))
      )
        return 'bad-reference'
      order.commandSeqs.add(seq)
    },
    'compaction/start': (order, { data }) => {
      if (order.compaction || data.turn !== (order.turn ?? null)) return 'unpaired-event'
      order.compaction = { id: data.compactionId, command: data.sourceCommandId, turn: data.turn, isSummarised: false }
    },
    'compaction/summary': (order, seen) => {
      const { compaction } = order
      if (!ownsCompaction(order, seen.data) || compaction!.isSummarised || compaction!.turn !== (order.turn ?? null))
        return 'unpaired-event'
      if (shadow(order, seen)) return 'bad-reference'
      compaction!.isSummarised = true
    },
    'compaction/end': (order, { data }) => {
      const { turn, isSummarised, crossedAt } = order.compaction ?? {}
      if (!ownsCompaction(order, data) || data.turn !== turn || crossedAt !== undefined) return 'unpaired-event'
      if (!isSummarised && data.error === undefined) return 'unpaired-event'
      order.compaction = undefined
    },
    'compaction/prune': shadow,
    'session/end-seed': (order, { data }) => {
      order.compaction = undefined
      if (data.inherited) order.children.clear()
    },
    'subagent/catalog': ({ children }, { data }) => {
      if (children.has(data.childId)) return 'unpaired-event'
      children.add(data.childId)
    },
    'session-log-deepseek/delivery-accepted': ({ version }, { data, seq }) =>
      (data.sessionFormatVersion ?? 0) === version && (data.throughSeq as number) >= seq ? 'bad-reference' : undefined,
    'image/offload': (_, { data, surface }) => {
      const seqs = items(data.targets).map((target) => fields(target).seq as number)
      return new Set(seqs).size === seqs.length && seqs.every((seq) => surface.seqs.includes(seq))
        ? undefined
        : 'bad-reference'
    },
  }),
)

function messageDisorder(order: Order, { event, seq, surface }: Seen): Disorder | void {
  const { type, surfaceOp, sourceEventSeqs: cited } = event
  if (order.version < 3 && !order.hasStepped) return 'before-step'
  if (cited && type !== 'assistant/message' && spansOf(items(cited), seq)?.some((span) => citesChunk(order, span)))
    return 'bad-reference'
  const stretch = order.hasHead && surfaceOp !== 'append' ? stretchOf(surface, surfaceOp) : undefined
  if (stretch?.[0] === 0 && (type !== 'system/message' || stretch[1] > 0)) return 'bad-reference'
}

/** Takes in the next event, before it is put on the surface. One that is out of order changes nothing. */
export function follow(order: Order, surface: Surface, event: Json, position: number): Disorder | void {
  const rule = RULES.get(event.type)
  if (!rule) return
  const seen = { event, data: fields(event.data), seq: (event.seq ?? event.seq0) as number, position, surface }
  return (isMessage(event.type, order.version) && messageDisorder(order, seen)) || rule(order, seen)
}
