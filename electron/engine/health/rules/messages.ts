import { fields, isObject, items, string, type Json } from '../../json.ts'
import {
  always,
  ANY,
  by,
  COUNT,
  exact,
  filled,
  FLAG,
  INTEGER,
  isName,
  leaf,
  list,
  loose,
  NAME,
  NEVER,
  oneOf,
  or,
  POSITIVE,
  TEXT,
  where,
  type Shape,
} from './shape.ts'

/**
 * The shapes of messages. Up to format 2, DSH's converters refuse any member that they do not know. From format 3 on,
 * DSH asks only for what it needs. No stand-in here drops text: what has no other place becomes a block of text.
 */

export const UNKNOWN = 'unknown'
export const SOME_NAME = or(NAME, () => UNKNOWN)
export const SOME_TEXT = or(TEXT, asText)
export const TRUE = oneOf(true)

export function asText(value: unknown): string {
  return string(value) ?? JSON.stringify(value) ?? ''
}

export const USAGE = exact(
  { inputTokens: COUNT, outputTokens: COUNT },
  { totalTokens: COUNT, cacheReadTokens: COUNT, cacheWriteTokens: COUNT, reasoningTokens: COUNT },
)

const SIZE = { width: POSITIVE, height: POSITIVE }
const IMAGE = exact(
  { attachmentId: NAME, mediaType: oneOf('image/png', 'image/jpeg', 'image/webp', 'image/gif'), bytes: COUNT, ...SIZE },
  { name: TEXT, originalDimensions: exact(SIZE) },
)

function isOtherBlock(type: unknown): boolean {
  return isName(type) && !['tool-result', 'tool-addition', 'tool-removal'].includes(type)
}

export function blockOf(version: number): Shape {
  const members = version < 3 ? exact : loose
  const words = members({ type: ANY, text: TEXT })
  const file = exact({ attachmentId: NAME, name: TEXT, bytes: COUNT })
  const block = by(
    'type',
    {
      text: words,
      reasoning: words,
      'tool-call': members({
        type: ANY,
        id: SOME_NAME,
        name: version < 3 ? SOME_NAME : SOME_TEXT,
        arguments: SOME_TEXT,
      }),
      ...(version < 3 && {
        image: exact({ type: ANY, attachment: IMAGE }),
        file: exact({ type: ANY, attachment: file }),
      }),
    },
    version < 3 ? undefined : loose({ type: leaf(isOtherBlock) }),
  )
  return or(block, (value) => ({
    type: 'text',
    text: asText(Object.keys(fields(value)).length <= 2 ? (fields(value).text ?? value) : value),
  }))
}

export function contentOf(version: number): Shape {
  return or(list(blockOf(version)), (value) => (value === undefined || value === null ? [] : [value]))
}

const MODEL = { kind: always('model'), provider: SOME_NAME, model: SOME_NAME }
const RELAYED = exact({ kind: ANY, form: always('relay'), senderSessionId: NAME })
const FORMS = oneOf('instructions', 'catalog', 'snapshot', 'notice', 'relay', 'recall')

function pluginSource(required: Record<string, Shape> = {}, optional: Record<string, Shape> = {}): Shape {
  const common = { kind: ANY, plugin: SOME_NAME, ...required }
  const sections = list(exact({ name: NAME, text: TEXT }))
  const formless = exact(common, { ...optional, form: FORMS, sections: ANY, summary: ANY })
  return by(
    'form',
    {
      snapshot: exact({ ...common, form: ANY, sections: or(sections, () => []) }, optional),
      notice: exact({ ...common, form: ANY, summary: SOME_TEXT }, optional),
    },
    where(
      where(formless, 'summary', ({ form, summary }) => !form || summary === undefined),
      'sections',
      ({ form, sections: has }) => !form || has === undefined,
    ),
  )
}

const REFERENCE = where<Record<string, number>>(
  exact(
    {
      sessionId: NAME,
      label: TEXT,
      capturedThroughSeq: leaf((value) => value === null || !COUNT.flawIn(value)),
      compacted: FLAG,
      truncated: FLAG,
      originalMessages: COUNT,
      retainedMessages: COUNT,
      omittedMessages: COUNT,
      omittedBytes: COUNT,
      inputIndex: COUNT,
    },
    { capturedFormatVersion: oneOf(1, 2) },
  ),
  'omittedMessages',
  (one) =>
    one.omittedMessages === one.originalMessages! - one.retainedMessages! &&
    Boolean(one.truncated) === one.omittedMessages + one.omittedBytes! > 0,
)

/** Who a message of the user's role may be from, up to format 2. */
function sourcesOf(version: number): Record<string, Shape> {
  const change = exact({ action: oneOf('set', 'replace', 'remove'), scope: TEXT, path: TEXT }, { digest: TEXT })
  const references = where<Json[]>(
    filled(REFERENCE),
    '',
    (all) =>
      all.every((one, index) => one.inputIndex === index && Number(one.capturedFormatVersion ?? 0) <= version) &&
      new Set(all.map((one) => one.sessionId)).size === all.length,
  )
  const notice = { kind: ANY, form: always('notice'), summary: SOME_TEXT }
  return {
    user: exact({ kind: ANY }, { rpcId: NAME, clientTimeZone: NAME }),
    plugin: by(
      'plugin',
      { compact: pluginSource({ compactionId: SOME_NAME }, { sourceCommandId: NAME }) },
      pluginSource(),
    ),
    model: exact(MODEL, { replayState: ANY }),
    tool: exact({ kind: ANY, callId: NAME }),
    'agent-instructions': exact(
      { kind: ANY, form: always('instructions'), changes: or(list(change), () => []) },
      { baseline: TRUE, baselineIdentity: NAME },
    ),
    'session-reference': exact({ kind: ANY, form: always('recall'), version: oneOf(1), references }),
    'team-message': exact({ kind: ANY, teamId: NAME, messageId: NAME, senderId: NAME, senderName: TEXT }),
    goal: exact({ kind: ANY, goalId: NAME, revision: POSITIVE, round: POSITIVE }),
    'skill-invocation': exact({ kind: ANY, name: NAME, form: always('instructions') }),
    'skill-catalog': exact(
      { kind: ANY, form: always('catalog'), entries: list(exact({ name: NAME, description: TEXT })) },
      { update: TRUE },
    ),
    coordinator: RELAYED,
    'subagent-report': RELAYED,
    'agent-message': RELAYED,
    'subagent-settled': exact({ ...notice, senderSessionId: NAME }),
    webhook: exact({ ...notice, provider: NAME, source: NAME, deliveryId: NAME, ruleId: NAME }),
  }
}

/** Format 4 names a plugin in the kind, and the earlier ones in a member of its own. */
export function fromPlugin(version: number, plugin: string): Json {
  return version < 4 ? { kind: 'plugin', plugin } : { kind: `plugin:${plugin}` }
}

function sourceOf(version: number): Shape {
  const named = loose({ kind: leaf((kind) => isName(kind) && kind !== 'plugin') })
  const source =
    version < 3
      ? by('kind', sourcesOf(version))
      : version < 4
        ? by('kind', { plugin: loose({ plugin: SOME_NAME }) }, named)
        : named
  return or(source, (value) => {
    const { kind, plugin } = fields(value)
    const name = [plugin, kind].find(isName)
    return name === undefined ? { kind: 'user' } : fromPlugin(version, name)
  })
}

export const MESSAGE_ID = or(NAME, (_, { seq, changes }) => `repaired-${seq}-${changes.length}`)

/** Where `content` is missing, its text may be under another name, which must not be dropped as an unknown member. */
function keepingText(message: Shape): Shape {
  return {
    flawIn: message.flawIn,
    mend(value, path, fitting) {
      const { id, role, source, ...rest } = isObject(value) ? value : ({ text: value } as Json)
      if ('content' in rest || value === undefined) return message.mend(value, path, fitting)
      const others = Object.values(rest)
      return message.mend({ id, role, source, content: others.length > 1 ? rest : others[0] }, path, fitting)
    },
  }
}

export function messagesOf(version: number): Record<'user' | 'assistant' | 'tool' | 'system' | 'developer', Shape> {
  const members = version < 3 ? exact : loose
  const content = contentOf(version)
  const message = (role: string, source: Shape, rest = {}, optional = {}): Shape =>
    keepingText(members({ id: MESSAGE_ID, role: always(role), content, source, ...rest }, optional))
  const fromTool = members({ kind: always('tool'), callId: NAME })
  const wrapper = members({ type: always('tool-result'), toolCallId: NAME, content }, { isError: FLAG })
  const toolChange = loose({ toolName: NAME }, { tool: NEVER })
  const changes = list(by('type', { 'tool-addition': toolChange, 'tool-removal': toolChange }, blockOf(version)))
  const prompter =
    version < 4 ? { kind: 'plugin', plugin: '@deepseek-ai/dsh-system-prompt' } : { kind: 'system-prompt' }
  const fromPrompter =
    version < 4
      ? exact({ kind: always('plugin'), plugin: always(prompter.plugin) })
      : loose({ kind: always(prompter.kind) })
  const system = {
    id: MESSAGE_ID,
    role: always('system'),
    content: contentOf(Math.min(version, 2)),
    source: or(fromPrompter, () => prompter),
  }
  return {
    user: message('user', sourceOf(version)),
    assistant: message(
      'assistant',
      or(members(MODEL, { replayState: ANY }), () => ({})),
    ),
    tool: where(
      version < 4
        ? message('user', fromTool, { content: filled(wrapper, 1) })
        : message('tool', fromTool, { toolCallId: NAME }, { isError: FLAG }),
      'source',
      (result) => outcomeOf(result, version).toolCallId === fields(result.source).callId,
    ),
    system: keepingText(version < 4 ? exact(system) : loose({ ...system, content })),
    developer: message('developer', sourceOf(version), { content: changes }),
  }
}

/** The part of a result's message that has its call, its content and whether it failed. */
export function outcomeOf(message: unknown, version: number): Json {
  return fields(version < 4 ? items(fields(message).content)[0] : message)
}

export function chunkOf(version: number): Shape {
  const words = loose({ index: or(COUNT, () => 0), text: SOME_TEXT })
  const blockType = version < 3 ? oneOf('text', 'reasoning', 'image', 'file', 'tool-call') : leaf(isOtherBlock)
  return by('type', {
    'block-start': loose({ index: or(COUNT, () => 0), blockType: or(blockType, () => 'text') }),
    'text-delta': words,
    'reasoning-delta': words,
    'tool-call-delta': loose({ index: or(COUNT, () => 0), id: SOME_TEXT, argumentsDelta: SOME_TEXT }, { name: TEXT }),
    'block-end': loose({ index: or(COUNT, () => 0), block: blockOf(version) }),
    usage: loose({ usage: loose({ inputTokens: COUNT, outputTokens: COUNT }) }),
    finish: loose({ reason: or(loose({ kind: NAME }), () => ({ kind: 'stop' })) }),
  })
}

/** Several chunks in one record: a row of their own before format 2, and since then an entry of an answer's stream. */
export function runOf(key: 'texts' | 'args', place: Record<string, Shape>): Shape {
  const required = { ...place, index: or(COUNT, () => 0), dt: or(list(INTEGER), () => []), [key]: filled(SOME_TEXT) }
  const run = key === 'args' ? exact({ ...required, id: SOME_NAME }, { name: NAME }) : exact(required)
  const timed = where(run, 'dt', (value) => items(value.dt).length === items(value[key]).length - 1)
  return or(timed, (value) => ({
    ...fields(value),
    dt: items(fields(value)[key])
      .slice(1)
      .map(() => 0),
  }))
}

export function streamOf(version: number): Shape {
  const place = { type: ANY, time0: or(INTEGER, () => 0) }
  const entry = by('type', {
    chunk: exact({ type: ANY, time: or(INTEGER, () => 0), chunk: chunkOf(version) }),
    'text-chunks': runOf('texts', place),
    'reasoning-chunks': runOf('texts', place),
    'tool-call-chunks': runOf('args', place),
  })
  return or(list(entry), (value) => items(value).filter((one) => !entry.flawIn(one)))
}
