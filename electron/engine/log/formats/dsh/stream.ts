import type { ModelFailure, Stream, Tokens } from '../../events/event.ts'
import { fields, isObject, items, number, string, timestamp, type Json } from '../../../json.ts'

export function readUsage(value: unknown): Tokens | undefined {
  if (!isObject(value)) return undefined
  const cacheWriteTokens = number(value.cacheWriteTokens) ?? 0
  return {
    inputTokens: (number(value.inputTokens) ?? 0) + cacheWriteTokens,
    cacheWriteTokens,
    cachedTokens: number(value.cacheReadTokens) ?? 0,
    outputTokens: number(value.outputTokens) ?? 0,
  }
}

export function readFailure(value: unknown): ModelFailure {
  const failure = fields(value)
  return { message: string(failure.message) ?? '', code: string(failure.code) }
}

function addTokens(stream: Stream, type: unknown, time: number | undefined, text: string | undefined): void {
  stream.firstTokenAt ??= time
  if (type !== 'reasoning') stream.firstOutputAt ??= time
  if (!text) return
  if (type === 'reasoning') stream.reasoning = (stream.reasoning ?? '') + text
  else if (type === 'text') stream.text = (stream.text ?? '') + text
}

export function addChunk(stream: Stream, chunk: Json, time: number | undefined, keepText = true): Stream {
  stream.lastAt = time
  switch (chunk.type) {
    case 'block-start':
      addTokens(stream, chunk.blockType, time, undefined)
      break
    case 'text-delta':
      addTokens(stream, 'text', time, keepText ? string(chunk.text) : undefined)
      break
    case 'reasoning-delta':
      addTokens(stream, 'reasoning', time, keepText ? string(chunk.text) : undefined)
      break
    case 'tool-call-delta':
      addTokens(stream, 'tool-call', time, undefined)
      break
    case 'usage':
      stream.usage = readUsage(chunk.usage)
      break
    case 'finish': {
      const reason = fields(chunk.reason)
      if (reason.kind === 'error') stream.failure = readFailure(reason.failure)
    }
  }
  return stream
}

/** The block type behind each kind of packed row. */
export const PACKED_TYPES = new Map([
  ['text-chunks', 'text'],
  ['reasoning-chunks', 'reasoning'],
  ['tool-call-chunks', 'tool-call'],
])

export function addPacked(stream: Stream, type: string, run: Json, time: number | undefined, keepText = true): Stream {
  let text = ''
  if (keepText) for (const piece of items(run.texts)) text += string(piece) ?? ''
  addTokens(stream, PACKED_TYPES.get(type), time, text)
  let lastAt = time
  if (lastAt !== undefined) for (const gap of items(run.dt)) lastAt += number(gap) ?? 0
  stream.lastAt = timestamp(lastAt)
  return stream
}

/** From format 2 on, a request's whole stream is an array in its event. */
export function readStream(value: unknown, { keepText }: { keepText: boolean }): Stream {
  const stream: Stream = {}
  for (const entry of items(value)) {
    const item = fields(entry)
    if (item.type === 'chunk') addChunk(stream, fields(item.chunk), timestamp(item.time), keepText)
    else addPacked(stream, string(item.type) ?? '', item, timestamp(item.time0), keepText)
  }
  return stream
}
