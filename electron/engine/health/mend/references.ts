import { isDeepStrictEqual } from 'node:util'
import { fields, items, type Json } from '../../json.ts'
import { isMessage } from '../rules/events.ts'
import { citesAttempt, citesChunk, fitsStream, isCheckpoint, ownsCompaction } from '../rules/order.ts'
import { agrees, citesRightly, seqsIn, spansOf, stretchOf, toolsAddedBy } from '../rules/surface.ts'
import type { Output } from './output.ts'

/** Events cite each other by `seq`. These give an event the new numbers, and leave out those of events that are gone. */

function renumbered({ seqs }: Output, cited: unknown): unknown[] {
  return items(cited).flatMap((entry): unknown[] => {
    if (!Array.isArray(entry)) return seqs.has(entry) ? [seqs.get(entry)] : []
    const [first = NaN, last = NaN] = entry.map((seq) => seqs.get(seq))
    return last - first === entry[1] - entry[0] ? [[first, last]] : []
  })
}

/** A range of the surface, narrowed to the messages that are still there. */
function rangeOf(out: Output, range: unknown, listed: unknown): [number, number] | undefined {
  const { start, end, startSeq = start, endSeq = end } = fields(range)
  const left = new Set(renumbered(out, listed))
  const inside = out.seqs.has(startSeq) && out.seqs.has(endSeq) ? [] : out.surface.seqs.filter((seq) => left.has(seq))
  const [first = inside[0], last = inside.at(-1)] = [startSeq, endSeq].map((seq) => out.seqs.get(seq))
  return stretchOf(out.surface, { start: first, end: last }) && [first!, last!]
}

function shadowedBy(out: Output, [start, end]: [number, number]): number[] {
  return seqsIn(out.surface, stretchOf(out.surface, { start, end })!)
}

function answerCiting(out: Output, cited: unknown[] | undefined): unknown[] | undefined {
  const { order, seq, version } = out
  if (version >= 2) return undefined
  if (citesAttempt(order, cited, seq)) return cited
  out.note('set-member', { type: 'assistant/message', member: 'sourceEventSeqs' })
  const chunks = (order.attempt?.spans ?? []).flatMap(([first, last]) =>
    Array.from({ length: last - first + 1 }, (_, index) => first + index),
  )
  return citesAttempt(order, chunks, seq) ? chunks : []
}

function relinkMessage(out: Output, event: Json): Json | undefined {
  const { order, surface, seq, version } = out
  const { type, surfaceOp } = event
  const data = fields(event.data)
  const cited = event.sourceEventSeqs === undefined ? undefined : renumbered(out, event.sourceEventSeqs)
  const isFit = cited?.length && spansOf(cited, seq)?.every((span) => !citesChunk(order, span))
  const sourceEventSeqs = type === 'assistant/message' ? answerCiting(out, cited) : isFit ? cited : undefined
  const appended: Record<string, unknown> = { ...event, surfaceOp: 'append', sourceEventSeqs }
  if (sourceEventSeqs === undefined) delete appended.sourceEventSeqs
  if (sourceEventSeqs === undefined && cited)
    out.note('drop-member', { type: type as string, member: 'sourceEventSeqs' })
  if (type === 'assistant/message' && !fitsStream(order, data, sourceEventSeqs)) {
    out.note('detach-stream')
    Object.assign(appended, version < 2 ? { sourceEventSeqs: [] } : { data: { ...data, stream: [] } })
  }
  if (type === 'developer/message') {
    const { headerSeq, ...rest } = data
    appended.data = toolsAddedBy(event).length > 0 ? { ...data, headerSeq: out.seqs.get(headerSeq) } : rest
  }
  if (surfaceOp === 'append') return appended

  const range = type === 'assistant/message' ? undefined : rangeOf(out, surfaceOp, event.sourceEventSeqs)
  const isOwned = !isCheckpoint(fields(data.source)) || ownsCompaction(order, fields(data.source))
  const touchesHead =
    order.hasHead && range?.[0] === surface.seqs[0] && (type !== 'system/message' || range![0] !== range![1])
  if (!range || !isOwned || touchesHead) {
    if (type === 'tool/result') return undefined
    out.note('append-message', { type: type as string })
    return appended
  }
  const [start, end] = range
  const replacing: Record<string, unknown> = {
    ...appended,
    seq,
    surfaceOp: { op: 'replace', ...(version < 3 ? { start, end } : { startSeq: start, endSeq: end }) },
  }
  if (!citesRightly(surface, replacing, version)) {
    replacing.sourceEventSeqs = shadowedBy(out, range)
    out.note('set-member', { type: type as string, member: 'sourceEventSeqs' })
  }
  return type !== 'tool/result' || agrees(replacing, start, out.gists.get(start), version) ? replacing : undefined
}

function relinkData(out: Output, type: unknown, data: Json): Json | undefined {
  const { order, seqs, surface, version } = out
  switch (type) {
    case 'compaction/summary':
    case 'compaction/prune': {
      const range = rangeOf(out, data.shadowedRange, data.shadowedSeqs)
      return (
        range && { ...data, shadowedRange: { start: range[0], end: range[1] }, shadowedSeqs: shadowedBy(out, range) }
      )
    }
    case 'session/title':
    case 'session/title-llm-request': {
      const messageSeqs = [...new Set(renumbered(out, data.messageSeqs))].filter((seq) => order.prompts.has(seq))
      if (type !== 'session/title') return messageSeqs.length > 0 ? { ...data, messageSeqs } : undefined
      const isUsers = messageSeqs.length === 0 || fields(data.source).kind === 'user'
      if (!isUsers) return { ...data, messageSeqs }
      const own = { ...data, messageSeqs: [], source: { kind: 'user' } }
      if (!isDeepStrictEqual(own, data)) out.note('set-member', { type, member: 'data.source' })
      return own
    }
    case 'command/done': {
      const { sourceEventSeq, ...rest } = data
      return seqs.has(sourceEventSeq) ? { ...data, sourceEventSeq: seqs.get(sourceEventSeq) } : rest
    }
    case 'session-log-deepseek/delivery-accepted':
      // A receipt from before a conversion counts in the earlier format's numbers.
      if ((data.sessionFormatVersion ?? 0) !== version) return data
      return seqs.has(data.throughSeq) ? { ...data, throughSeq: seqs.get(data.throughSeq) } : undefined
    case 'image/offload': {
      const all = items(data.targets).map((target) => ({ ...fields(target), seq: seqs.get(fields(target).seq) ?? -1 }))
      const targets = all.filter(
        ({ seq }) => surface.seqs.includes(seq) && agrees({ data: { targets: all } }, seq, out.gists.get(seq), version),
      )
      return targets.length > 0 ? { targets } : undefined
    }
    default:
      return data
  }
}

/** Undefined if the event means nothing without what it cites. */
export function relink(out: Output, event: Json): Json | undefined {
  if (isMessage(event.type, out.version)) return relinkMessage(out, event)
  const data = relinkData(out, event.type, fields(event.data))
  return data && { ...event, data }
}
