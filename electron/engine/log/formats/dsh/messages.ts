import {
  textOf,
  type Answer,
  type Block,
  type Body,
  type Call,
  type Fault,
  type Result,
  type Splice,
} from '../../events/event.ts'
import { fields, integer, isObject, items, string, type Json } from '../../../json.ts'
import { readRelayed, withoutBriefing } from './relayed.ts'
import { shellEnd } from './shell.ts'
import { readStream, readUsage } from './stream.ts'
import { describe } from './tools.ts'
import { readNotice, workIn } from './work.ts'

export function readBlocks(content: unknown): Block[] {
  return typeof content === 'string' ? [{ type: 'text', text: content }] : items(content).map(readBlock)
}

function readBlock(value: unknown): Block {
  const block = fields(value)
  const type = string(block.type) ?? 'unknown'
  switch (type) {
    case 'text':
    case 'reasoning':
      return { type, text: string(block.text) ?? '' }
    case 'tool-call':
      return {
        type,
        callId: string(block.id) ?? '',
        tool: string(block.name) ?? '',
        arguments: string(block.arguments) ?? '',
      }
    case 'image': {
      const { attachmentId, name, mediaType } = fields(block.attachment)
      return { type, attachmentId: string(attachmentId) ?? '', name: string(name), mediaType: string(mediaType) }
    }
    case 'tool-addition':
    case 'tool-removal':
      return { type: 'text', text: `${type === 'tool-addition' ? '+' : '−'} ${string(block.toolName) ?? ''}` }
    default:
      return { type: 'other', label: string(fields(block.attachment).name) ?? type }
  }
}

/** Early format-0 logs have a message's fields directly in `data`, as `user/message` always does. */
function messageIn(data: Json): Json {
  return isObject(data.message) ? data.message : data
}

/** Format 4's names for the producers that formats 0 to 3 call plugins. */
const PRODUCERS = new Map([
  ['@deepseek-ai/dsh-system-prompt', 'runtime-context'],
  ['compact', 'compact-checkpoint'],
  ['tools-code-mode', 'ptc-mode'],
  ['tools-ptc', 'ptc-mode'],
])

function isPrompt(source: unknown): boolean {
  return source === undefined || fields(source).kind === 'user'
}

function producerOf(source: unknown): string {
  const { kind, plugin } = fields(source)
  const named = string(kind === 'plugin' ? plugin : kind) ?? 'unknown'
  return PRODUCERS.get(named) ?? named.replace(/^plugin:/, '')
}

export function readUserMessage(data: Json): Body {
  const message = messageIn(data)
  const blocks = readBlocks(message.content)
  if (isPrompt(message.source)) {
    const requestId = string(fields(message.source).rpcId)
    const said = requestId === undefined ? withoutBriefing(blocks) : blocks
    return { kind: 'prompt', blocks, said, id: string(message.id), requestId }
  }
  const source = producerOf(message.source)
  if (source === 'compact-checkpoint') return { kind: 'checkpoint', blocks }
  const notice = readNotice(source, message, textOf(blocks))
  return { ...(readRelayed(source, message, blocks) ?? { kind: 'context', blocks, source }), notice }
}

export function readSplice(data: Json): Splice {
  return {
    kind: 'splice',
    mode: data.target === 'next-step' ? 'steer' : 'queue',
    start: integer(data.start) ?? 0,
    removed: integer(data.removedCount) ?? 0,
    cancelled: data.outcome === 'canceled',
    inserted: items(data.inserted)
      .map(fields)
      .map((message) => {
        const { id, source, content } = message
        const blocks = readBlocks(content)
        const text = textOf(blocks)
        const notice = readNotice(producerOf(source), message, text)
        return {
          id: string(id) ?? '',
          requestId: string(fields(source).rpcId),
          text,
          blocks,
          isPrompt: isPrompt(source),
          isNote: !isPrompt(source) && !readRelayed(producerOf(source), message, blocks),
          notice,
        }
      }),
  }
}

export function readInjected(data: Json, source: string): Body {
  return { kind: 'context', blocks: readBlocks(messageIn(data).content), source }
}

export function readAnswer(data: Json): Answer {
  const { model, provider } = fields(messageIn(data).source ?? data.provenance)
  return {
    kind: 'answer',
    blocks: readBlocks(messageIn(data).content),
    stream: readStream(data.stream, { keepText: false }),
    usage: readUsage(data.usage),
    model: string(model),
    provider: string(provider),
    interrupted: data.interrupted === true,
  }
}

export function readCall(data: Json): Call | { kind: 'unsupported' } {
  const callId = string(data.subCallId ?? data.callId)
  const tool = string(data.name)
  if (callId === undefined || tool === undefined) return { kind: 'unsupported' }
  return {
    kind: 'call',
    turn: integer(data.turn),
    step: integer(data.step),
    callId,
    rootCallId: string(data.rootCallId),
    ...describe(tool, data.arguments),
  }
}

const ABORTED = /(?:^|_)ABORTED(?:_BEFORE_DISPATCH)?$/
const PLAN_DECLINED = /^Error: The user (?:chose to keep planning|dismissed the plan review)/
const PASSED_ON = /^(?:Error: )?code run failed \(exception\): ToolCallError: /

function faultOf(errorCode: string | undefined, output: string): Fault | undefined {
  if (errorCode === 'TOOL_OUTCOME_UNKNOWN') return 'unknown'
  if (errorCode === 'TOOL_NOT_STARTED') return 'not-started'
  if (PLAN_DECLINED.test(output)) return 'declined'
  if (errorCode === 'ASK_CANCELLED') return 'dismissed'
  if (PASSED_ON.test(output)) return 'passed-on'
  return ABORTED.test(errorCode ?? '') ? 'aborted' : undefined
}

export function readResult(data: Json): Result | { kind: 'unsupported' } {
  const message = messageIn(data)
  // Formats 0 to 3 wrap the content in one `tool-result` block.
  const wrapper = fields(items(message.content)[0])
  const envelope = wrapper.type === 'tool-result' ? wrapper : message
  const callId = string(data.subCallId ?? data.callId ?? fields(message.source).callId ?? envelope.toolCallId)
  const isError = envelope.isError ?? false
  if (callId === undefined || typeof isError !== 'boolean') return { kind: 'unsupported' }
  const blocks = readBlocks(envelope.content)
  const output = textOf(blocks)
  const errorCode = string(fields(data.error).code)
  const meta = fields(data.meta)
  return {
    kind: 'result',
    turn: integer(data.turn),
    step: integer(data.step),
    callId,
    rootCallId: string(data.rootCallId),
    tool: string(data.name),
    blocks,
    isError,
    errorCode,
    fault: isError ? faultOf(errorCode, output) : meta.stopped === true ? 'partial' : undefined,
    // A shell tool returns one text.
    exit: isError || blocks.length > 1 ? undefined : shellEnd(output),
    work: isError ? undefined : workIn(output),
    meta,
  }
}
