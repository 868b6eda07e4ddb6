import { win32 } from 'node:path'
import type { TurnEnding } from '#shared/rows.ts'
import { fields, isObject, items, number, string, timestamp, type Json } from '../../../json.ts'
import { textOf, type Billed, type Block, type Body, type Header, type LogEvent } from '../../events/event.ts'
import { BOOKKEEPING, callBody, eventOf, IN_A_TURN, promptOf, resultBody, timeIn, turnEnd } from '../transcript.ts'
import { describe, statusOf } from './tools.ts'

const ENDINGS = new Map<unknown, TurnEnding>([
  ['stop', 'completed'],
  ['length', 'max-tokens'],
  ['aborted', 'aborted'],
  ['error', 'error'],
])

/** A file's name is the session's start, and then its id. */
export const START_IN_NAME = /^\d{4}-\d\d-\d\dT[\d-]+Z_/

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
    createdAt: timeIn(header.timestamp),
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
  if (ending !== undefined) return [...request, reply, turnEnd(ending)]
  const calls = items(content)
    .map(fields)
    .filter(({ type }) => type === 'toolCall')
    .map((call) => callBody(call.id, describe(string(call.name) ?? '', call.arguments)))
  return [...request, reply, ...calls]
}

function resultOf({ toolCallId, toolName, content, isError, durationMs, details }: Json): Body {
  const blocks = blocksOf(content)
  const tool = string(toolName)
  const status = isError === true ? statusOf(tool ?? '', textOf(blocks)) : undefined
  const exit = status === 'aborted' ? undefined : status
  return resultBody(toolCallId, blocks, {
    tool,
    isError: isError === true && !exit,
    fault: status === 'aborted' ? status : undefined,
    exit,
    durationMs: number(durationMs),
    meta: fields(details),
  })
}

function injected(source: unknown, content: unknown): Body {
  return { kind: 'context', blocks: blocksOf(content), source: string(source) ?? 'extension' }
}

function withUsage(body: Body, spender: Json): Body[] {
  return isObject(spender.usage) ? [body, { kind: 'usage', ...billOf(spender) }] : [body]
}

function messageBodies(message: Json): Body[] {
  switch (message.role) {
    case 'user':
      return [IN_A_TURN, promptOf(blocksOf(message.content))]
    case 'assistant':
      return answerBodies(message)
    case 'toolResult':
      return withUsage(resultOf(message), message)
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

/** One entry can be several events. */
export function readEvents(entry: unknown): LogEvent[] {
  if (!isObject(entry) || typeof entry.type !== 'string') return []
  const { type, id, parentId } = entry
  const node = typeof id === 'string' && parentId !== undefined ? { id, parentId: string(parentId) ?? null } : undefined
  const writtenAt = timeIn(entry.timestamp)
  const bodies = bodiesOf(entry)
  // An answer's own time is when it was asked for, and its entry's is when it ended.
  const askedAt = timestamp(fields(entry.message).timestamp) ?? writtenAt
  const asked = bodies.findIndex(({ kind }) => kind === 'request-start')
  const events = bodies.map((body, index) => eventOf(type, index <= asked ? askedAt : writtenAt, body))
  events[0]!.node = node
  return events
}
