import { isDeepStrictEqual } from 'node:util'
import { partitionPoint } from '#shared/sorted.ts'
import { fields, items, type Json } from '../../json.ts'
import { outcomeOf } from './messages.ts'
import { isCount } from './shape.ts'

/** DSH's rules for the messages that the model is given, and for the events that cite others. */

/** From a first `seq` to a last. */
export type Span = [number, number]

export interface Surface {
  seqs: number[]
  /** Where each of them is in the file. */
  positions: number[]
}

/** The events that one cites, joined into spans. Undefined if they are not distinct earlier events. */
export function spansOf(cited: readonly unknown[], seq: number): Span[] | undefined {
  const spans: Span[] = []
  let isRising = true
  let hasRange = false
  for (const entry of cited) {
    const isRange = Array.isArray(entry) && entry.length === 2
    const first: unknown = isRange ? entry[0] : entry
    const last: unknown = isRange ? entry[1] : entry
    if (!isCount(first) || !isCount(last) || last < first || last >= seq) return undefined
    const previous = spans.at(-1)
    hasRange ||= isRange
    isRising &&= !previous || previous[1] < first
    if (previous?.[1] === first - 1) previous[1] = last
    else spans.push([first, last])
  }
  return isRising || (!hasRange && new Set(cited).size === cited.length) ? spans : undefined
}

export function covers(spans: Span[], seqs: number[]): boolean {
  const sorted = spans.toSorted((a, b) => a[0] - b[0])
  return seqs.every((seq) => (sorted[partitionPoint(sorted, ([, last]) => last < seq)]?.[0] ?? Infinity) <= seq)
}

/** The indexes from one message to another, if both are there and in that order. */
export function stretchOf({ seqs }: Surface, range: unknown): Span | undefined {
  const { start, end, startSeq = start, endSeq = end } = fields(range)
  const first = seqs.indexOf(startSeq as number)
  const last = first < 0 ? -1 : seqs.indexOf(endSeq as number, first)
  return last < 0 ? undefined : [first, last]
}

export function seqsIn({ seqs }: Surface, [first, last]: Span): number[] {
  return seqs.slice(first, last + 1)
}

/** Whether a message says rightly what it cites and replaces. */
export function citesRightly(surface: Surface, event: Json, version: number): boolean {
  const { type, seq, sourceEventSeqs: cited, surfaceOp } = event
  const spans = cited === undefined ? [] : spansOf(items(cited), seq as number)
  if (!spans) return false
  if (cited !== undefined && (type === 'assistant/message' ? version >= 2 : spans.length === 0)) return false
  if (surfaceOp === 'append') return true
  const stretch = stretchOf(surface, surfaceOp)
  if (!stretch || type === 'assistant/message' || (type === 'tool/result' && stretch[0] !== stretch[1])) return false
  return covers(spans, seqsIn(surface, stretch))
}

/** Returns the position of the first message that it replaces. */
export function putOn(surface: Surface, { seq, surfaceOp }: Json, position: number): number | undefined {
  const stretch = surfaceOp === 'append' ? undefined : stretchOf(surface, surfaceOp)
  if (!stretch) {
    surface.seqs.push(seq as number)
    surface.positions.push(position)
    return undefined
  }
  const [first, last] = stretch
  surface.seqs.splice(first, last - first + 1, seq as number)
  return surface.positions.splice(first, last - first + 1, position)[0]
}

/** What a later event may have to agree with. It leaves out the bulk of an event. */
export interface Gist {
  /** A result's `data`, without its output. */
  result?: Json
  /** The tools that a request offers. */
  tools?: unknown[]
  images?: number
}

export function withOutput(data: Json, content: unknown, version: number): Json {
  const outcome = { ...outcomeOf(data.message, version), content }
  return { ...data, message: version < 4 ? { ...fields(data.message), content: [outcome] } : outcome }
}

export function gistOf({ type, data: given }: Json, version: number): Gist | undefined {
  const data = fields(given)
  if (type === 'request/header') return { tools: items(fields(data.header).tools).map((tool) => fields(tool).name) }
  if (type !== 'user/message' && type !== 'tool/result') return undefined
  const { content } = type === 'user/message' ? data : outcomeOf(data.message, version)
  const images = items(content).filter((block) => fields(block).type === 'image').length
  return { images, result: type === 'tool/result' ? withOutput(data, null, version) : undefined }
}

export function toolsAddedBy({ data }: Json): unknown[] {
  const blocks = items(fields(fields(data).message).content).map(fields)
  return blocks.filter(({ type }) => type === 'tool-addition').map(({ toolName }) => toolName)
}

/** Whether an event agrees with the earlier one, numbered `seq`, that it prunes, takes images from or takes tools from. */
export function agrees(event: Json, seq: number, earlier: Gist | undefined, version: number): boolean {
  if (event.type === 'tool/result') return isDeepStrictEqual(gistOf(event, version)!.result, earlier?.result)
  if (event.type === 'developer/message')
    return toolsAddedBy(event).every((name) => earlier?.tools?.filter((tool) => tool === name).length === 1)
  const target = items(fields(event.data).targets).find((one) => fields(one).seq === seq)
  const indexes = items(fields(target).imageIndexes) as number[]
  return indexes.every((index, at) => index > (indexes[at - 1] ?? -1) && index < (earlier?.images ?? 0))
}
