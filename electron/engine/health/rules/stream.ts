import { isDeepStrictEqual } from 'node:util'
import { fields, items, string, type Json } from '../../json.ts'
import { PACKED } from './events.ts'
import { asText } from './messages.ts'

/**
 * DSH 0.2.1 shows a session of an older format once it can convert it. But it goes on with it only if each answer is what
 * the chunks of its stream add up to.
 */

interface Part {
  type: unknown
  text: string
  id?: unknown
  name?: unknown
  /** The block as its end gave it, which settles it. */
  block?: Json
}

export interface Stream {
  parts: Map<unknown, Part>
  chars: number
  usage?: unknown
  finish?: Json
}

/** No model streams this much in one answer, and a log must not make us hold more. */
const MAX_CHARS = 16_000_000
const PART_CHARS = 100

export function newStream(): Stream {
  return { parts: new Map(), chars: 0 }
}

function partOf(stream: Stream, index: unknown, type: unknown): Part {
  let part = stream.parts.get(index)
  if (part) return part
  stream.parts.set(index, (part = { type, text: '' }))
  stream.chars += PART_CHARS
  return part
}

function addText(stream: Stream, type: string, { index, id, name }: Json, text: string): void {
  const part = partOf(stream, index, type)
  stream.chars += text.length
  if ((type === 'tool-call') !== (part.type === 'tool-call')) return
  part.text += text
  part.id = id
  part.name = name || part.name
}

/** Takes the `data` of a chunk or of a run of them, or an entry of an answer's own `stream`. */
export function addToStream(stream: Stream, type: unknown, data: Json): void {
  if (stream.chars > MAX_CHARS) return
  const key = PACKED.get(type as string)
  if (key) return addText(stream, (type as string).slice(0, -'-chunks'.length), data, items(data[key]).join(''))
  const chunk = fields(data.chunk)
  if (chunk.type === 'usage') stream.usage = chunk.usage
  else if (chunk.type === 'finish') stream.finish = chunk
  else if (chunk.type === 'block-start') partOf(stream, chunk.index, chunk.blockType)
  else if (chunk.type === 'block-end') {
    const block = fields(chunk.block)
    partOf(stream, chunk.index, block.type).block ??= block
    stream.chars += string(block.text ?? block.arguments)?.length ?? 0
  } else
    addText(stream, asText(chunk.type).slice(0, -'-delta'.length), chunk, asText(chunk.text ?? chunk.argumentsDelta))
}

function blockOf([index, { type, text, id, name = '', block }]: [unknown, Part]): Json {
  return (
    block ??
    (type === 'tool-call' ? { type, id: id ?? `call-${asText(index)}`, name, arguments: text } : { type, text })
  )
}

/** Whether an answer's `data` is what a stream adds up to. */
export function addsUpTo(stream: Stream, { message, usage, interrupted }: Json): boolean {
  const { content, source } = fields(message)
  const all = Array.from(stream.parts, blockOf)
  const isKept = all.map(({ type }) => type !== 'tool-call' || fields(stream.finish?.reason).kind !== 'max-tokens')
  const isSaid = ({ type, text }: Json): boolean =>
    (type === 'text' || type === 'reasoning') && asText(text).trim() !== ''
  const blocks = all.filter((block, index) => (interrupted ? isSaid(block) : isKept[index]))
  let replay = stream.finish?.replayState
  const { response, blocks: replayed } = fields(replay)
  if (replayed !== undefined && items(replayed).length !== all.length) replay = undefined
  else if (replayed !== undefined && isKept.includes(false))
    replay = { response, blocks: items(replayed).filter((_, index) => isKept[index]) }
  return (
    isDeepStrictEqual(content, blocks) &&
    isDeepStrictEqual(usage, stream.usage) &&
    isDeepStrictEqual(fields(source).replayState, replay)
  )
}

/** The same, for an answer of format 2 or 3, which holds its stream. */
export function fitsOwnStream(data: Json): boolean {
  const stream = newStream()
  const entries = items(data.stream).map(fields)
  for (const entry of entries) addToStream(stream, entry.type, entry)
  return entries.length === 0 || addsUpTo(stream, data)
}
