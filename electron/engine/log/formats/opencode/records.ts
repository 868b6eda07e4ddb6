import type { TurnEnding } from '#shared/rows.ts'
import { fields, integer, isObject, items, number, string, timestamp, type Json } from '../../../json.ts'
import { textOf, type Block, type Body, type Header, type LogEvent, type Tokens } from '../../events/event.ts'
import {
  answerPart,
  callBody,
  eventsOf,
  failureOf,
  GOES_ON,
  IN_A_TURN,
  promptOf,
  tagIn,
  textBlocks,
  turnEnd,
} from '../transcript.ts'
import { describe, resultOf } from './tools.ts'

/** Reads the records that `lines.ts` makes. */

export function readHeader(record: unknown): Header | undefined {
  const { type, id, time, directory, parentID, isFork } = fields(record)
  if (type !== 'opencode-session') return undefined
  return {
    format: 'opencode',
    version: 0,
    id: string(id),
    createdAt: timestamp(time),
    cwd: string(directory),
    parentId: string(parentID),
    origin: typeof parentID === 'string' ? 'subagent' : undefined,
    inherited: isFork === true ? 'older' : 0,
  }
}

/** Its input leaves out the cache's reads and writes, and its output the reasoning. A step that was cut short has zeros. */
function tokensOf({ tokens, cost }: Json): Tokens | undefined {
  const { input, output, reasoning, cache } = fields(tokens)
  const count = (value: unknown): number => number(value) ?? 0
  const usage = {
    inputTokens: count(input) + count(fields(cache).write),
    cacheWriteTokens: count(fields(cache).write),
    cachedTokens: count(fields(cache).read),
    outputTokens: count(output) + count(reasoning),
  }
  return Object.values(usage).some(Boolean) ? { ...usage, loggedDollars: number(cost) || undefined } : undefined
}

function blocksOf(parts: Json[]): Block[] {
  return parts.flatMap(({ type, text, prompt, filename, mime }): Block[] => {
    if (type === 'file') return [{ type: 'other', label: string(filename ?? mime) ?? type }]
    return type === 'text' || type === 'subtask' ? textBlocks(text ?? prompt) : []
  })
}

function userBodies(parts: Json[]): Body[] {
  const typed = blocksOf(parts.filter(({ synthetic, ignored }) => synthetic !== true && ignored !== true))
  if (typed.length > 0) return [IN_A_TURN, promptOf(typed)]
  const blocks = blocksOf(parts)
  const text = textOf(blocks)
  const [, senderId, state] = /^<task id="(\w+)" state="(completed|error)">/.exec(text) ?? []
  if (senderId === undefined) return blocks.length > 0 ? [{ kind: 'context', blocks, source: 'opencode' }] : []
  const end = state === 'error' ? ({ kind: 'failed', reason: state } as const) : ({ kind: 'done' } as const)
  const said = textBlocks((tagIn(text, 'task_result') ?? tagIn(text, 'task_error') ?? text).trim())
  const notice = { messageId: undefined, workId: senderId, end }
  return [GOES_ON, { kind: 'relayed', source: 'agent', blocks, said, senderId, notice }]
}

function errorOf(error: unknown) {
  const { name, data } = fields(error)
  return failureOf(string(fields(data).message ?? name) ?? '', integer(fields(data).statusCode), string(name))
}

const ENDINGS = new Map<unknown, TurnEnding>([
  ['MessageAbortedError', 'aborted'],
  ['MessageOutputLengthError', 'max-tokens'],
  ['length', 'max-tokens'],
  ['content-filter', 'refused'],
])

function stepEndBodies({ info, calls, wasRefused }: Json): Body[] {
  const { error, finish } = fields(info)
  const usage = tokensOf(fields(info))
  const ending = wasRefused === true ? 'aborted' : ENDINGS.get(fields(error).name ?? finish)
  if (!ending && isObject(error)) {
    return [IN_A_TURN, { kind: 'stream', stream: { usage, failure: errorOf(error) } }, turnEnd('error')]
  }
  const spent = [IN_A_TURN, answerPart([], usage)]
  if (ending) return [...spent, turnEnd(ending)]
  // A command that the user ran is a step without a reason. Some providers say `stop` although they call tools.
  if (finish === undefined || (finish === 'stop' && calls === 0)) return [...spent, turnEnd('completed')]
  return calls !== 0 || finish === 'tool-calls' ? spent : [...spent, turnEnd('unanswered')]
}

function partBodies({ type, text, time, attempt, error }: Json): Body[] {
  if (type === 'retry')
    return [{ kind: 'retry', retry: integer(attempt), maxRetries: undefined, failure: errorOf(error) }]
  const block: Block = { type: type === 'reasoning' ? type : 'text', text: string(text) ?? '' }
  return [{ ...answerPart([block]), stream: { firstTokenAt: timestamp(fields(time).start) } }]
}

function bodiesOf(record: Json): Body[] {
  const served = ({ modelID, providerID }: Json) => ({ model: string(modelID), provider: string(providerID) })
  switch (record.type) {
    case 'title':
      return [{ kind: 'title', title: string(record.title) ?? '' }]
    case 'user':
      return userBodies(items(record.parts).map(fields))
    case 'step':
      return [GOES_ON, { kind: 'request-start' }, { kind: 'request', ...served(record), system: undefined }]
    case 'part':
      return partBodies(fields(record.part))
    case 'call':
      return [answerPart([]), callBody(record.callID, describe(string(record.tool) ?? '', record.input))]
    case 'child': {
      const [childId = '', callId] = [record.sessionId, record.callID].map(string)
      return [{ kind: 'child', childId, callId, name: undefined, label: undefined, isMember: false }]
    }
    case 'result':
      return [resultOf(record)]
    case 'step-end':
      return stepEndBodies(record)
    case 'cut-off':
      return [turnEnd('interrupted')]
    case 'summary': {
      const info = fields(record.info)
      const blocks = blocksOf(items(record.parts).map(fields))
      return [{ kind: 'compaction', blocks, usage: tokensOf(info), ...served(info) }]
    }
    default:
      return []
  }
}

export function readEvents(record: unknown): LogEvent[] {
  if (!isObject(record) || typeof record.type !== 'string') return []
  return eventsOf(record.type, timestamp(record.time), bodiesOf(record))
}
