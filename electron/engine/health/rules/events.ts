import { fields, items, type Json } from '../../json.ts'
import {
  asText,
  chunkOf,
  contentOf,
  messagesOf,
  outcomeOf,
  runOf,
  SOME_NAME,
  SOME_TEXT,
  streamOf,
  TRUE,
  UNKNOWN,
  USAGE,
} from './messages.ts'
import { SETTINGS, WORK } from './settings.ts'
import {
  always,
  ANY,
  between,
  by,
  COUNT,
  exact,
  filled,
  FLAG,
  INTEGER,
  isCount,
  leaf,
  list,
  loose,
  NAME,
  NEVER,
  OBJECT,
  oneOf,
  or,
  POSITIVE,
  TEXT,
  where,
  type Shape,
} from './shape.ts'

/** The events that DSH 0.2.1 takes in each format, and the `data` that it asks of each. */

export const NEWEST_VERSION = 4
export const PACKED = new Map([
  ['text-chunks', 'texts' as const],
  ['reasoning-chunks', 'texts' as const],
  ['tool-call-chunks', 'args' as const],
])

/** Documented for releases after 0.2.1, and written only by one that also reads them. */
const OF_LATER_RELEASES = 'team/mode action-cards/decision agent/retry subagent-name/bound workspace-root/change'

const AT = { turn: COUNT, step: COUNT }
const SEQS = list(COUNT)
const TURN_OR_NONE = leaf((turn) => turn === null || isCount(turn))
const SHADOWED = {
  shadowedRange: exact({ start: COUNT, end: COUNT }),
  shadowedSeqs: SEQS,
  shadowedTokenCount: or(COUNT, () => 0),
}
const ROUTE = { provider: NAME, model: NAME }

function anyData(types: string): Record<string, Shape> {
  return Object.fromEntries(types.split(' ').map((type) => [type, OBJECT]))
}

function failureOf(members: typeof exact): Shape {
  const status = where<number>(INTEGER, '', (code) => code >= 100 && code < 600)
  const failure = members(
    { message: SOME_NAME, code: SOME_NAME },
    { status, providerRetryAfterMs: between(Number.MIN_VALUE), requestId: NAME },
  )
  return or(failure, (value) => ({ message: asText(value) }))
}

function endingOf(version: number): Shape {
  const bare = exact({ kind: ANY })
  const cause = by(
    'kind',
    { hook: exact({ kind: ANY, reason: SOME_TEXT }) },
    exact({ kind: oneOf('user', 'parent', 'disposed', 'legacy') }),
  )
  const known = {
    completed: bare,
    blocked: bare,
    'max-tokens': bare,
    interrupted: bare,
    aborted: exact({ kind: ANY, reason: or(cause, () => ({ kind: 'legacy' })) }),
    error: exact({ kind: ANY, error: failureOf(exact) }),
  }
  return or(by('kind', version < 3 ? known : {}, loose({ kind: NAME })), () => ({ kind: 'interrupted' }))
}

function requestOf(version: number): Shape {
  const members = version < 3 ? exact : loose
  const config = members(
    { provider: SOME_NAME, model: SOME_NAME },
    { reasoningEffort: NAME, temperature: between(-Number.MAX_VALUE), maxTokens: POSITIVE, stop: list(TEXT) },
  )
  const tool = members(
    { name: NAME, description: SOME_TEXT, parameters: OBJECT },
    { deferLoading: version < 4 ? NEVER : TRUE },
  )
  const header = members(
    { config },
    {
      adapterDefaults: exact({}, { reasoningEffort: TRUE, maxTokens: TRUE }),
      system: version < 3 ? SOME_TEXT : NEVER,
      tools:
        version < 3
          ? list(tool)
          : { ...filled(tool), flawIn: (tools) => (Array.isArray(tools) ? filled(tool).flawIn(tools) : undefined) },
    },
  )
  const defaulted = where(header, 'adapterDefaults', ({ adapterDefaults, config: set }) => {
    const keys = Object.keys(fields(adapterDefaults))
    return keys.every((key) => key in fields(set)) && (keys.length > 0 || !adapterDefaults || version < 3)
  })
  const reason = or(oneOf('initial', 'resume', 'change', 'series'), () => 'change')
  return members({ header: defaulted, reason }, { startsSeries: TRUE })
}

/** The events of a conversation, which every format has. */
function conversationOf(version: number): Record<string, Shape> {
  const members = version < 3 ? exact : loose
  const { user, assistant, tool, system, developer } = messagesOf(version)
  const content = contentOf(version)
  const stream = streamOf(version)
  const nested = {
    rootCallId: NAME,
    parentCallId: NAME,
    subCallId: NAME,
    name: SOME_NAME,
    arguments: or(ANY, () => ({})),
  }
  const dispatch = version < 3 ? 'tool/code-dispatch' : 'tool/ptc-dispatch'
  const attempt = { retryId: NAME, ...AT, retry: POSITIVE }
  const retry = {
    ...attempt,
    provider: NAME,
    mode: ANY,
    policyKey: NAME,
    delayMs: between(0, 2 ** 31 - 1),
    failure: failureOf(members),
  }
  const compaction = { compactionId: NAME, turn: TURN_OR_NONE }
  const command = { sourceCommandId: NAME }
  const titler = by(
    'kind',
    { provider: members({ kind: ANY, provider: NAME }, { model: members(ROUTE) }) },
    members({ kind: oneOf('fallback', 'user') }),
  )
  const isTitlers = ({ source, content: blocks }: Json): boolean =>
    fields(source)[version < 4 ? 'plugin' : 'kind'] === 'dsh-session-title-llm' &&
    items(blocks).length === 1 &&
    fields(items(blocks)[0]).type === 'text'
  return {
    'turn/start': members({ turn: COUNT }),
    'turn/end': members({ turn: COUNT, reason: endingOf(version) }),
    'step/start': members(AT),
    'step/end': members(AT),
    'user/message': user,
    'agent/inbox/spliced': members(
      {
        target: or(oneOf('next-turn', 'next-step'), () => 'next-turn'),
        start: or(COUNT, () => 0),
        inserted: or(list(user), (value) => (value ? [value] : [])),
      },
      { removedCount: COUNT, outcome: version < 3 ? oneOf('canceled') : ANY },
    ),
    'assistant/message': members(
      { ...AT, message: assistant, ...(version >= 2 && { stream }) },
      { usage: version < 3 ? USAGE : loose({ inputTokens: COUNT, outputTokens: COUNT }), interrupted: TRUE },
    ),
    ...(version < 2 && { 'assistant/chunk': loose({ ...AT, chunk: chunkOf(version) }) }),
    ...(version < 2 && Object.fromEntries(Array.from(PACKED, ([type, key]) => [type, runOf(key, AT)]))),
    ...(version >= 2 && { 'assistant/attempt': members({ ...AT, stream }) }),
    ...(version >= 3 && { 'system/message': (version < 4 ? exact : loose)({ ...AT, message: system }) }),
    ...(version >= 4 && { 'developer/message': loose({ ...AT, message: developer }, { headerSeq: COUNT }) }),
    'tool/call': members({ ...AT, callId: NAME, name: version < 3 ? NAME : TEXT, arguments: TEXT }),
    'tool/result': where(
      members({ ...AT, message: tool }, { error: version < 3 ? exact({ name: NAME, code: NAME }) : OBJECT, meta: ANY }),
      'error',
      ({ error, message }) =>
        error === undefined ||
        (outcomeOf(message, version).isError === true &&
          (fields(error).code !== 'TOOL_NOT_STARTED' || version >= 3 || isClosers(fields(message)))),
    ),
    [`${dispatch}-start`]: members(nested),
    [dispatch]: members({ ...nested, isError: or(FLAG, () => false), content }),
    'request/header': requestOf(version),
    'request/context': members(ROUTE, { contextWindow: POSITIVE }),
    'llm/retry': by(
      'mode',
      {
        normal: where<Record<string, number>>(
          members({ ...retry, maxRetries: POSITIVE }),
          'retry',
          (data) => data.retry! <= data.maxRetries!,
        ),
        always: members(retry),
      },
      version < 3 ? undefined : loose(attempt),
    ),
    'llm/retry-started': members(attempt),
    'compaction/start': members(compaction, command),
    'compaction/end': members(compaction, { ...command, error: version < 3 ? SOME_TEXT : ANY }),
    'compaction/prune': members(SHADOWED),
    'compaction/summary': where(
      members(
        { compactionId: NAME, summary: content, ...SHADOWED, provider: SOME_NAME, model: SOME_NAME },
        { ...command, maxTokens: COUNT, usage: version < 3 ? USAGE : OBJECT, rawOutput: content, llmStreamCall: TRUE },
      ),
      'llmStreamCall',
      (data) => !data.llmStreamCall || data.rawOutput !== undefined,
    ),
    'command/run': members(
      {
        commandId: NAME,
        name: SOME_NAME,
        source: or(version < 3 ? exact({ kind: always('user') }) : OBJECT, () => ({ kind: 'user' })),
      },
      { args: TEXT },
    ),
    'command/done': members(
      { commandId: NAME, kind: version < 3 ? oneOf('success', 'error') : NAME },
      { text: TEXT, sourceEventSeq: COUNT },
    ),
    'session/end-seed': members({}, version < 2 ? {} : { inherited: TRUE }),
    'session/title': members({ title: NAME, messageSeqs: SEQS, source: version < 3 ? titler : OBJECT }),
    'session/title-llm-request': members({
      titleProvider: NAME,
      messageSeqs: filled(COUNT),
      route: members(ROUTE),
      system: TEXT,
      messages: filled(where(user, 'source', isTitlers), 1),
      maxTokens: POSITIVE,
    }),
    'session-log-deepseek/delivery-accepted': members(
      { sessionId: NAME, throughSeq: COUNT },
      version < 1
        ? {}
        : { sessionFormatVersion: leaf((named) => isCount(named) && (named <= version || named > NEWEST_VERSION)) },
    ),
  }
}

/** Whether a result has the id that DSH gives one with which it closes an interrupted call. */
export function isClosers({ id, source }: Json, cause = 'interrupted'): boolean {
  const prefix = `${cause}-tool-result-${asText(fields(source).callId)}-`
  return typeof id === 'string' && id.startsWith(prefix) && /^(?:0|[1-9]\d{0,14})$/.test(id.slice(prefix.length))
}

function descriptorOf(version: number): Shape {
  // A filter that cannot be read stays a restriction.
  const filter = where(exact({}, { allow: or(list(NAME), () => []), deny: ANY }), '', ({ allow, deny }) =>
    deny === undefined ? allow !== undefined : !list(NAME).flawIn(deny),
  )
  const common = { version: always(3), provider: SOME_NAME }
  const continuable = exact(
    { ...common, mode: always('continuable'), label: SOME_NAME },
    {
      agentProvider: NAME,
      agentModel: NAME,
      agentReasoningEffort: NAME,
      persona: NAME,
      toolFilter: or(filter, () => ({ allow: [] })),
    },
  )
  const paired = where(
    where(continuable, 'agentModel', (data) => !data.agentModel || !!data.agentProvider),
    'agentProvider',
    (data) => !data.agentProvider || !!data.agentModel,
  )
  const known = by(
    'mode',
    { 'one-shot': exact({ ...common, mode: ANY }, { label: TEXT }), ...(version >= 4 && { external: OBJECT }) },
    paired,
  )
  const isLater = (data: unknown): boolean => version >= 4 && Number(asText(fields(data).version)) > 3
  return { flawIn: (data) => (isLater(data) ? undefined : known.flawIn(data)), mend: known.mend }
}

const CHILD = { childId: TEXT, childCreatedAt: COUNT }
const CATALOG = by('mode', {
  continuable: loose({ ...CHILD, version: oneOf(0, 1), label: or(TEXT, () => UNKNOWN) }),
  'one-shot': loose({ ...CHILD, version: oneOf(0, 1) }, { label: TEXT }),
  unknown: loose({ ...CHILD, version: oneOf(1) }, { label: TEXT }),
  external: loose({ ...CHILD, version: oneOf(2) }, { label: TEXT }),
})

const FEEDBACK = {
  'feedback/message-put': exact({
    sessionId: TEXT,
    item: exact(
      { messageId: TEXT, rating: oneOf('positive', 'negative'), version: TEXT, createdAt: COUNT, updatedAt: COUNT },
      { note: TEXT },
    ),
  }),
  'feedback/message-delete': exact({ sessionId: TEXT, messageId: TEXT }),
}

function tableOf(version: number): Map<string, Shape> {
  const frozen = { ...SETTINGS, ...WORK, ...(version >= 2 && FEEDBACK) }
  return new Map(
    Object.entries({
      ...(version < 3 ? frozen : anyData(Object.keys(frozen).join(' '))),
      ...(version >= 3 && {
        ...anyData('deliverables/presented workspace/changes'),
        'subagent/catalog': CATALOG,
        'image/offload': exact({ targets: filled(exact({ seq: COUNT, imageIndexes: filled(COUNT) })) }),
      }),
      ...(version >= 4 && anyData(`job/registered job/settled working-directory/change ${OF_LATER_RELEASES}`)),
      ...conversationOf(version),
      'subagent/descriptor': descriptorOf(version),
    }),
  )
}

const TABLES: Map<string, Shape>[] = []

export function shapesOf(version: number): Map<string, Shape> {
  return (TABLES[version] ??= tableOf(version))
}

/** Whether the model is given events of this type. */
export function isMessage(type: unknown, version: number): boolean {
  if (type === 'user/message' || type === 'assistant/message' || type === 'tool/result') return true
  return type === 'system/message' ? version >= 3 : type === 'developer/message' && version >= 4
}

const COMMON = { type: ANY, seq: ANY, time: INTEGER, data: ANY }
const MARKS = { ignorable: TRUE, sourceEventSeqs: list(ANY) }

function messageEnvelope(start: string, end: string): Shape {
  const replacement = exact({ op: oneOf('replace'), [start]: COUNT, [end]: COUNT })
  const operation = leaf((value) => value === 'append' || !replacement.flawIn(value))
  return exact({ ...COMMON, surfaceOp: or(operation, () => 'append') }, MARKS)
}

const ENVELOPES = {
  packed: exact({ type: ANY, seq0: ANY, time0: INTEGER, data: ANY }),
  plain: exact(COMMON, { ignorable: TRUE }),
  unknown: exact(COMMON, { ...MARKS, surfaceOp: ANY }),
  early: messageEnvelope('start', 'end'),
  late: messageEnvelope('startSeq', 'endSeq'),
}

/** What an event has beside its `data`. */
export function envelopeOf(type: string, version: number): Shape {
  if (isMessage(type, version)) return version < 3 ? ENVELOPES.early : ENVELOPES.late
  if (!shapesOf(version).has(type)) return version > 0 ? ENVELOPES.unknown : ENVELOPES.plain
  return PACKED.has(type) ? ENVELOPES.packed : ENVELOPES.plain
}
