import { win32 } from 'node:path'
import type { TurnEnding } from '#shared/rows.ts'
import { fields, isObject, items, number, string, timestamp, type Json } from '../../../json.ts'
import { textOf, type Billed, type Block, type Body, type Header, type LogEvent } from '../../events/event.ts'
import { describe, statusOf } from './tools.ts'

const ENDINGS = new Map<unknown, TurnEnding>([
  ['stop', 'completed'],
  ['length', 'max-tokens'],
  ['aborted', 'aborted'],
  ['error', 'error'],
])
/** The wrappings in which a task and a follow-up reach an agent in herdr. */
const TASK = /^\[DSH-HERDR TASK [^]*?\n## Objective\n([^]*)\n## Deliverable \(required\)\n/
const FOLLOW_UP = /^<agent-message [^\n]*>\n([^]*)\n<\/agent-message>$/

/** A file's name is the session's start, and then its id. */
export const START_IN_NAME = /^\d{4}-\d\d-\d\dT[\d-]+Z_/

const KEY = { turn: undefined, step: undefined, rootCallId: undefined }
const IN_A_TURN: Body = { kind: 'turn-start', turn: undefined, unlessOpen: true }
const BOOKKEEPING: Body = { kind: 'bookkeeping' }

function timeOf(entry: Json): number | undefined {
  return timestamp(Date.parse(string(entry.timestamp) ?? ''))
}

/** It starts like DSH's header, but has a `timestamp`. */
export function readHeader(record: unknown): Header | undefined {
  const header = fields(record)
  if (header.type !== 'session' || typeof header.timestamp !== 'string') return undefined
  const { version, id, cwd } = header
  // A fork names its parent's file, and starts with copies of its entries.
  const parentFile = string(header.parentSession)
  return {
    format: 'pi',
    version: number(version) ?? 1,
    id: string(id),
    createdAt: timeOf(header),
    cwd: string(cwd),
    parentId: parentFile && win32.basename(parentFile, '.jsonl').replace(START_IN_NAME, ''),
    origin: undefined,
    inherited: parentFile ? 'older' : 0,
  }
}

function blocksOf(content: unknown): Block[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  return items(content)
    .map(fields)
    .filter(({ type }) => type !== 'toolCall')
    .map(({ type, text, thinking }): Block => {
      if (type === 'text') return { type, text: string(text) ?? '' }
      if (type === 'thinking') return { type: 'reasoning', text: string(thinking) ?? '' }
      return { type: 'other', label: string(type) ?? 'unknown' }
    })
}

function unwrapped(block: Block): Block {
  if (block.type !== 'text') return block
  return { ...block, text: (TASK.exec(block.text) ?? FOLLOW_UP.exec(block.text))?.[1]!.trim() ?? block.text }
}

function billOf({ usage, model, provider }: Json): Billed {
  const count = (name: string): number => number(fields(usage)[name]) ?? 0
  const tokens = {
    inputTokens: count('input') + count('cacheWrite'),
    cacheWriteTokens: count('cacheWrite'),
    cachedTokens: count('cacheRead'),
    outputTokens: count('output'),
    loggedDollars: number(fields(fields(usage).cost).total) || undefined,
  }
  return { usage: isObject(usage) ? tokens : undefined, model: string(model), provider: string(provider) }
}

function answerBodies(message: Json): Body[] {
  const { content, stopReason, errorMessage, durationMs } = message
  const blocks = blocksOf(content)
  const bill = billOf(message)
  const ending = ENDINGS.get(stopReason)
  const request: Body[] = [
    IN_A_TURN,
    { kind: 'request-start' },
    { kind: 'request', model: bill.model, provider: bill.provider, system: undefined },
  ]
  const failure = { message: string(errorMessage) ?? '', code: undefined }
  const reply: Body =
    ending === 'error'
      ? {
          kind: 'stream',
          stream: { text: textOf(blocks), reasoning: textOf(blocks, 'reasoning'), usage: bill.usage, failure },
        }
      : {
          kind: 'answer',
          blocks,
          stream: {},
          ...bill,
          interrupted: ending === 'aborted',
          durationMs: number(durationMs),
        }
  if (ending !== undefined) return [...request, reply, { kind: 'turn-end', turn: undefined, ending }]
  const calls = items(content)
    .map(fields)
    .filter(({ type }) => type === 'toolCall')
    .map((call): Body => ({
      kind: 'call',
      ...KEY,
      callId: string(call.id) ?? '',
      ...describe(string(call.name) ?? '', call.arguments),
    }))
  return [...request, reply, ...calls]
}

function resultBody({ toolCallId, toolName, content, isError, durationMs, details }: Json): Body {
  const blocks = blocksOf(content)
  const tool = string(toolName)
  const status = isError === true ? statusOf(tool ?? '', textOf(blocks)) : undefined
  const exit = status === 'aborted' ? undefined : status
  return {
    kind: 'result',
    ...KEY,
    callId: string(toolCallId) ?? '',
    tool,
    blocks,
    isError: isError === true && !exit,
    errorCode: undefined,
    fault: status === 'aborted' ? status : undefined,
    exit,
    durationMs: number(durationMs),
    meta: fields(details),
  }
}

function injected(source: unknown, content: unknown): Body {
  return { kind: 'context', blocks: blocksOf(content), source: string(source) ?? 'extension' }
}

function withUsage(body: Body, spender: Json): Body[] {
  return isObject(spender.usage) ? [body, { kind: 'usage', ...billOf(spender) }] : [body]
}

function messageBodies(message: Json): Body[] {
  switch (message.role) {
    case 'user': {
      const blocks = blocksOf(message.content)
      return [IN_A_TURN, { kind: 'prompt', blocks, said: blocks.map(unwrapped), requestId: undefined }]
    }
    case 'assistant':
      return answerBodies(message)
    case 'toolResult':
      return withUsage(resultBody(message), message)
    case 'bashExecution':
      return [injected('user-command', `$ ${string(message.command) ?? ''}\n${string(message.output) ?? ''}`)]
    case 'custom':
    case 'hookMessage':
      return [injected(message.customType, message.content)]
    case 'system':
      return [BOOKKEEPING]
    default:
      return [{ kind: 'unknown', ignorable: true }]
  }
}

function bodiesOf(entry: Json): Body[] {
  switch (entry.type) {
    case 'message':
      return messageBodies(fields(entry.message))
    case 'compaction':
      return [{ kind: 'compaction', blocks: blocksOf(entry.summary), ...billOf(entry) }]
    case 'branch_summary':
      return withUsage(injected('branch-summary', entry.summary), entry)
    case 'usage':
      return [{ kind: 'usage', ...billOf(entry) }]
    case 'custom_message':
      return [injected(entry.customType, entry.content)]
    case 'session_info':
      return [{ kind: 'title', title: string(entry.name) ?? '' }]
    case 'context_edit':
      // pi takes a failed answer out of its context when it tries again.
      return [entry.replacement === null ? { kind: 'turn-resumed' } : BOOKKEEPING]
    case 'session':
    case 'model_change':
    case 'thinking_level_change':
    case 'label':
    case 'custom':
      return [BOOKKEEPING]
    default:
      return [{ kind: 'unknown', ignorable: true }]
  }
}

const COUNTED: Partial<Record<Body['kind'], LogEvent['countsAs']>> = {
  call: 'tool',
  result: 'tool',
  title: 'afterthought',
  usage: 'afterthought',
  bookkeeping: 'afterthought',
  unknown: 'other',
}

/** One entry can be several events. */
export function readEvents(entry: unknown): LogEvent[] {
  if (!isObject(entry) || typeof entry.type !== 'string') return []
  const { type, id, parentId } = entry
  const node = typeof id === 'string' && parentId !== undefined ? { id, parentId: string(parentId) ?? null } : undefined
  const writtenAt = timeOf(entry)
  const bodies = bodiesOf(entry)
  // An answer's own time is when it was asked for, and its entry's is when it ended.
  const askedAt = timestamp(fields(entry.message).timestamp) ?? writtenAt
  const asked = bodies.findIndex(({ kind }) => kind === 'request-start')
  return bodies.map((body, index) => ({
    type,
    seq: undefined,
    time: index <= asked ? askedAt : writtenAt,
    count: 1,
    replaces: undefined,
    node: index === 0 ? node : undefined,
    countsAs: COUNTED[body.kind] ?? 'conversation',
    body,
  }))
}
