import type { TurnEnding } from '#shared/rows.ts'
import { fields, integer, isObject, items, number, string, type Json } from '../../../json.ts'
import { textOf, type Block, type Body, type Header, type LogEvent, type Tokens } from '../../events/event.ts'
import {
  answerPart,
  callBody,
  eventsOf,
  failureOf,
  GOES_ON,
  IN_A_TURN,
  NEW_TURN,
  promptOf,
  tagIn,
  textBlocks,
  timeIn,
  turnEnd,
} from '../transcript.ts'
import { blocksOf, INTERRUPTION, resultBodies, workEndIn } from './results.ts'
import { describe, workIdOf } from './tools.ts'

const ENDINGS = new Map<unknown, TurnEnding>([
  ['end_turn', 'completed'],
  ['stop_sequence', 'completed'],
  ['max_tokens', 'max-tokens'],
  ['model_context_window_exceeded', 'max-tokens'],
  ['refusal', 'refused'],
])

/** There is no header, and any kind of record can come first. The conversation's records fill in the rest. */
export function readHeader(first: unknown): Header | undefined {
  const record = fields(first)
  const { type, sessionId } = record
  const isOne =
    (typeof type === 'string' && typeof sessionId === 'string' && ('parentUuid' in record || !('message' in record))) ||
    (type === 'summary' && 'leafUuid' in record) ||
    (type === 'file-history-snapshot' && 'snapshot' in record)
  if (!isOne) return undefined
  const unknown = { createdAt: undefined, cwd: undefined, parentId: undefined, origin: undefined }
  return { format: 'claude', version: 0, id: string(sessionId), inherited: 0, ...unknown }
}

function tokensOf(usage: unknown): Tokens | undefined {
  if (!isObject(usage)) return undefined
  const count = (name: string): number => number(usage[name]) ?? 0
  return {
    inputTokens: count('input_tokens') + count('cache_creation_input_tokens'),
    cacheWriteTokens: count('cache_creation_input_tokens'),
    cachedTokens: count('cache_read_input_tokens'),
    outputTokens: count('output_tokens'),
  }
}

function assistantBodies(record: Json): Body[] {
  const { content, model, usage, stop_reason } = fields(record.message)
  const blocks = blocksOf(content)
  if (record.isApiErrorMessage === true) {
    const text = textOf(blocks)
    const status = integer(record.apiErrorStatus) ?? integer(Number(/API Error: (\d{3})\b/.exec(text)?.[1]))
    const failure = failureOf(text, status, string(record.error))
    const isCutOff = [record.error, record.apiError].includes('max_output_tokens')
    return [GOES_ON, { kind: 'stream', stream: { failure } }, turnEnd(isCutOff ? 'max-tokens' : 'error')]
  }
  // Claude Code's own filler, such as "No response requested."
  if (model === '<synthetic>') return []
  const calls = items(content)
    .map(fields)
    .filter(({ type }) => type === 'tool_use')
    .map(({ id, name, input }) => callBody(id, describe(string(name) ?? '', input)))
  // Each block's line has the whole message's reason, so that of the reasoning would end the turn before its answer.
  const ending = calls.length === 0 && textOf(blocks) !== '' ? ENDINGS.get(stop_reason) : undefined
  return [GOES_ON, answerPart(blocks, tokensOf(usage)), ...calls, ...(ending ? [turnEnd(ending)] : [])]
}

const NOTICE = '<task-notification>'

/** Word that jobs or subagents have ended. */
function noticeBodies(blocks: Block[], text: string): Body[] {
  const notices = text.split(NOTICE).flatMap((one) => {
    const [workId, end] = [workIdOf(tagIn(one, 'task-id')), workEndIn(one)]
    return workId === undefined || !end ? [] : { messageId: undefined, workId, end }
  })
  const [notice, ...others] = notices
  const ends = others.map(({ workId, end }): Body => ({ kind: 'job', jobId: workId, callId: undefined, end }))
  if (!notice?.workId.startsWith('agent-'))
    return [GOES_ON, { kind: 'context', blocks, source: 'job', notice }, ...ends]
  const said = others.length > 0 ? blocks : textBlocks(tagIn(text, 'result') ?? tagIn(text, 'summary'))
  return [GOES_ON, { kind: 'relayed', source: 'agent', blocks, said, senderId: notice.workId, notice }, ...ends]
}

const USER_COMMAND = /^<(?:local-command|bash)-\w+>/
const ADDED_FOR_THE_MODEL = /^<(system-reminder|ide_\w+)>[^]*<\/\1>\s*$/

const PASTE_MARK = /^<\/?pasted_content(?: id="\w+")?>$\n?/gm

/** Text that was pasted, as our prompts are, stands between marks that nobody typed. */
function asTyped(block: Block): Block {
  if (block.type !== 'text' || !block.text.includes('<pasted_content')) return block
  return { ...block, text: block.text.replace(PASTE_MARK, '').trim() }
}

/** The role `user` is also that of all else that the model is told. */
function messageBodies(content: unknown, { origin, isMeta }: Json, start: Body): Body[] {
  const blocks = blocksOf(content)
  const text = textOf(blocks)
  const from = string(fields(origin).kind)
  const injected = (source: string): Body[] => [{ kind: 'context', blocks, source }]
  if (blocks.length === 0) return []
  if (from !== 'human' && text.startsWith(INTERRUPTION)) return [turnEnd('aborted')]
  if (from === 'task-notification' || (!from && text.startsWith(NOTICE))) return noticeBodies(blocks, text)
  if (from && from !== 'human') {
    return [IN_A_TURN, { kind: 'relayed', source: 'outside', blocks, said: blocks, senderId: undefined }]
  }
  if (USER_COMMAND.test(text)) return injected('user-command')
  if (isMeta === true) return injected('reminder')
  if (/^<command-(?:name|message)>/.test(text)) {
    const typed = `${tagIn(text, 'command-name') ?? ''} ${tagIn(text, 'command-args') ?? ''}`.trim()
    // A command that goes to the model starts with its message, and one that Claude Code carries out with its name.
    if (text.startsWith('<command-name>')) return [{ kind: 'note', topic: 'command', text: typed }]
    return [start, promptOf(blocks, textBlocks(typed))]
  }
  const said = blocks.filter((block) => block.type !== 'text' || !ADDED_FOR_THE_MODEL.test(block.text))
  if (said.length === 0 && !from) return injected('reminder')
  return [start, promptOf(blocks.map(asTyped), (said.length > 0 ? said : blocks).map(asTyped))]
}

function userBodies(record: Json): Body[] {
  const { content } = fields(record.message)
  if (record.isCompactSummary === true) return [{ kind: 'compaction', blocks: blocksOf(content), usage: undefined }]
  const results = items(content)
    .map(fields)
    .filter(({ type }) => type === 'tool_result')
    .flatMap((block) => resultBodies(record, block))
  if (results.length === 0) return messageBodies(content, record, NEW_TURN)
  return [...results, ...messageBodies(content, record, IN_A_TURN)]
}

function systemBodies(record: Json): Body[] {
  switch (record.subtype) {
    case 'turn_duration':
      return [{ ...turnEnd('completed'), leavesWork: (number(record.pendingBackgroundAgentCount) ?? 0) > 0 }]
    case 'api_error': {
      const { status, formatted, message, error, cause } = fields(record.error)
      const said = formatted ?? message ?? fields(fields(error).error ?? error).message ?? fields(cause).code
      const failure = failureOf(string(said) ?? '', integer(status))
      return [{ kind: 'retry', retry: integer(record.retryAttempt), maxRetries: integer(record.maxRetries), failure }]
    }
    default:
      return []
  }
}

function bodiesOf(record: Json): Body[] {
  switch (record.type) {
    case 'user':
      return userBodies(record)
    case 'assistant':
      return assistantBodies(record)
    case 'system':
      return systemBodies(record)
    case 'attachment': {
      // This is how a message reaches the model in the middle of a turn.
      const attachment = fields(record.attachment)
      return attachment.type === 'queued_command' ? messageBodies(attachment.prompt, attachment, IN_A_TURN) : []
    }
    case 'ai-title':
    case 'custom-title':
      return [{ kind: 'title', title: string(record.aiTitle ?? record.customTitle) ?? '' }]
    case 'permission-mode':
      return [{ kind: 'setting', setting: 'approval-policy', value: string(record.permissionMode) ?? '' }]
    default:
      // Nearly every version adds a kind of record for its own use.
      return []
  }
}

export function readEvents(record: unknown): LogEvent[] {
  if (!isObject(record) || typeof record.type !== 'string') return []
  return eventsOf(record.type, timeIn(record.timestamp), bodiesOf(record))
}
