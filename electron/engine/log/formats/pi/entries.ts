import type { Block, Body, Header } from '../../events/event.ts'
import { fields, items, number, string, timestamp, type Json } from '../../../json.ts'
import { readBlocks } from '../dsh/messages.ts'

/** The session files of the pi agent, as the same events. One of its lines can be several of them. */

const ENDINGS = new Map([
  ['stop', 'completed'],
  ['length', 'max-tokens'],
  ['aborted', 'aborted'],
  ['error', 'error'],
])
const EXITED = /\n*Command exited with code (-?\d+)\s*$/
/** The wrappings in which a task and a follow-up reach an agent in herdr. */
const TASK = /^\[DSH-HERDR TASK [^]*?\n## Objective\n([^]*)\n## Deliverable \(required\)\n/
const FOLLOW_UP = /^<agent-message [^\n]*>\n([^]*)\n<\/agent-message>$/

export function timeOf(entry: Json): number | undefined {
  return timestamp(Date.parse(string(entry.timestamp) ?? ''))
}

/** It starts like DSH's header, but has a `timestamp`. */
export function readHeader(row: unknown): Header | undefined {
  const header = fields(row)
  if (header.type !== 'session' || typeof header.timestamp !== 'string') return undefined
  const { version, id, cwd } = header
  return {
    format: 'pi',
    dialect: 'pi',
    version: number(version) ?? 1,
    id: string(id),
    createdAt: timeOf(header),
    cwd: string(cwd),
    parentId: undefined,
    origin: undefined,
    inherited: 0,
  }
}

function blocksOf(content: unknown): Block[] {
  if (typeof content === 'string') return readBlocks(content)
  return items(content)
    .map(fields)
    .flatMap((block): Block[] => {
      if (block.type === 'thinking') return [{ type: 'reasoning', text: string(block.thinking) ?? '' }]
      if (block.type === 'toolCall') return []
      return block.type === 'image' ? [{ type: 'other', label: 'image' }] : readBlocks([block])
    })
}

/** What the agent was asked. The wrapping stays in the raw event. */
function unwrapped(block: Block): Block {
  if (block.type !== 'text') return block
  return { ...block, text: (TASK.exec(block.text) ?? FOLLOW_UP.exec(block.text))?.[1]!.trim() ?? block.text }
}

const KEY = { turn: undefined, step: undefined, rootCallId: undefined }

function answerBodies(message: Json): Body[] {
  const { content, stopReason, errorMessage, model } = message
  const failure = stopReason === 'error' ? { message: string(errorMessage) ?? '', code: undefined } : undefined
  const count = (name: string): number => number(fields(message.usage)[name]) ?? 0
  const usage = {
    inputTokens: count('input') + count('cacheWrite'),
    cachedTokens: count('cacheRead'),
    outputTokens: count('output'),
  }
  const ending = ENDINGS.get(string(stopReason) ?? '')
  const calls = items(content)
    .map(fields)
    .filter(({ type }) => type === 'toolCall' && ending === undefined)
  return [
    { kind: 'request', model: string(model), system: undefined },
    failure
      ? { kind: 'stream', stream: { failure } }
      : { kind: 'answer', blocks: blocksOf(content), stream: {}, usage, interrupted: stopReason === 'aborted' },
    ...calls.map((call): Body => ({
      kind: 'call',
      ...KEY,
      callId: string(call.id) ?? '',
      tool: string(call.name) ?? '',
      arguments: call.arguments,
    })),
    ...(ending === undefined ? [] : [{ kind: 'turn-end', turn: undefined, ending } as const]),
  ]
}

function resultBody({ toolCallId, toolName, content, isError }: Json): Body {
  const blocks = blocksOf(content)
  const [first] = blocks
  // pi calls a failed command an error. Written as DSH would, it is told apart from a failed tool in the same way.
  const hasExited = toolName === 'bash' && isError === true && first?.type === 'text' && EXITED.test(first.text)
  if (hasExited) first.text = first.text.replace(EXITED, '\n[exit code: $1]')
  return {
    kind: 'result',
    ...KEY,
    callId: string(toolCallId) ?? '',
    tool: string(toolName),
    blocks,
    isError: isError === true && !hasExited,
    errorCode: undefined,
    meta: {},
  }
}

export function piBodies(entry: Json): Body[] {
  const message = fields(entry.message)
  if (entry.type === 'compaction') return [{ kind: 'compaction', blocks: readBlocks(entry.summary), usage: undefined }]
  if (entry.type === 'session_info') return [{ kind: 'title', title: string(entry.name) ?? '' }]
  if (entry.type === 'custom_message')
    return [{ kind: 'context', blocks: blocksOf(entry.content), source: string(entry.customType) ?? 'pi' }]
  if (message.role === 'user')
    return [{ kind: 'prompt', blocks: blocksOf(message.content).map(unwrapped), requestId: undefined }]
  if (message.role === 'assistant') return answerBodies(message)
  return message.role === 'toolResult' ? [resultBody(message)] : []
}
