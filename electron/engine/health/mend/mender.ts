import { isDeepStrictEqual } from 'node:util'
import type { Dsh, Loss } from '#shared/verdict.ts'
import { fields, integer, isObject, items, type Json } from '../../json.ts'
import { envelopeOf, isMessage, PACKED, shapesOf } from '../rules/events.ts'
import { isForeignReceipt } from '../rules/inspection.ts'
import { modernised } from '../rules/legacy.ts'
import { asText, fromPlugin, outcomeOf } from '../rules/messages.ts'
import { oldDshRefuses } from '../rules/old-dsh.ts'
import { changesSystem } from '../rules/order.ts'
import { fit, type Fitting, type Shape } from '../rules/shape.ts'
import { withOutput } from '../rules/surface.ts'
import { Calls } from './calls.ts'
import { Notes } from './notes.ts'
import { Output } from './output.ts'
import { relink } from './references.ts'
import { hasGapBefore, type Line } from './survey.ts'
import { Turns } from './turns.ts'

export interface Brief {
  header: Json
  /** For the old DSH, what it has no trouble with is left alone: plugins' events and members, and a subagent's descriptor. */
  dsh: Dsh
  /** The position of the mark that ends the inherited part, from format 2 on. */
  markedAt: number | undefined
  /** Whether the session has, or may have lost, a system prompt, which must be its first message. */
  needsHead: boolean
}

const BOUNDS = new Set(['turn/start', 'turn/end', 'step/start', 'step/end'])
const IN_STEP = /^(?:assistant\/|tool\/(?:call|result)$|(?:system|developer)\/message$)|-chunks$/
const IN_TURN = /^(?:request\/|tool\/|llm\/retry$)/
const SPLICE = 'agent/inbox/spliced'
const BY_SOURCE: Record<string, string> = { model: 'assistant/message', tool: 'tool/result' }

/**
 * Turns any run of events into a log that DSH takes. It keeps each event that it can, in its order, and adds what DSH
 * needs around them. A sound log comes out as it went in.
 */
export class Mender {
  readonly out: Output
  readonly losses = new Notes<Loss>()
  /** The new length of the inherited part, in formats 0 and 1. */
  seedLength: number | undefined
  hasDescriptor = false
  readonly #brief: Brief
  readonly #calls: Calls
  readonly #turns: Turns

  constructor(brief: Brief) {
    const { version, createdAt, seedLength } = brief.header
    this.#brief = brief
    this.out = new Output(version as number, createdAt as number, seedLength === undefined ? 0 : Infinity)
    // Only a conversion minds a message before the first step.
    this.out.order.hasStepped = brief.dsh === 'old'
    this.#calls = new Calls(this.out)
    this.#turns = new Turns(this.out, this.#calls)
  }

  take(record: Json, line: Line): void {
    const { out } = this
    out.line = line.position + 1
    if (hasGapBefore(line)) {
      this.#turns.isAfterGap = true
      this.emptyQueues()
    }
    if (line.seq >= (this.#brief.header.seedLength as number)) this.endInherited()
    const time = integer(record.time ?? record.time0)
    if (time !== undefined) out.time = time + 0
    if (this.#place(this.#typed(out.version === 0 ? modernised(record) : record), line)) return
    // A pruned result repeats a part of the whole one, and a notice of changed tools is no conversation.
    if (line.worth && line.type !== 'developer/message' && !this.#wholeOf(record))
      this.losses.add({ kind: 'event', line: out.line, type: line.type, text: asText(record.data) })
    else out.note('drop-event', { type: line.type })
  }

  /** A prompt that was queued before lost events may have run in them. Left in the queue, it would run again. */
  emptyQueues(): void {
    for (const [target, { length }] of Object.entries(this.out.queues)) {
      if (length > 0)
        this.out.insert(
          SPLICE,
          { target, start: 0, removedCount: length, inserted: [], outcome: 'canceled' },
          {},
          'empty-queue',
        )
    }
  }

  endInherited(): void {
    if (this.out.order.cut === Infinity) this.seedLength = this.out.order.cut = this.out.seq
  }

  finish(): void {
    if (this.#calls.holdsAny) this.#calls.close()
    this.#endCompaction()
    this.endInherited()
  }

  /** What a pruned result keeps of the whole one that it replaces. */
  #wholeOf({ surfaceOp }: Json): Json | undefined {
    const { start, startSeq = start } = fields(surfaceOp)
    return this.out.gists.get(this.out.seqs.get(startSeq))?.result
  }

  #resultOf(event: Json): Json {
    const { version } = this.out
    const { message } = fields(event.data)
    if (event.surfaceOp === 'append') return message === undefined ? event : this.#calls.ended(event)
    // A pruned result differs from the whole one only in its output.
    const whole = this.#wholeOf(event)
    const data = whole ? withOutput(whole, outcomeOf(message, version).content, version) : event.data
    if (!isDeepStrictEqual(data, event.data)) this.out.note('set-member', { type: 'tool/result', member: 'data' })
    return { ...event, data }
  }

  /** A compaction that a turn's end has overtaken is void only once DSH has marked a restart. */
  #endCompaction(): void {
    if (this.out.order.compaction?.crossedAt !== undefined) this.out.insert('session/end-seed', {})
  }

  /** An event of another type that holds a message for the model becomes a message that DSH knows. */
  #typed(event: Json): Json {
    const { version } = this.out
    const type = event.type as string
    if (isMessage(type, version) || event.surfaceOp === undefined) return event
    const data = fields(event.data)
    const message = isObject(data.message) ? data.message : data
    const isPassedOver = !shapesOf(version).has(type) && event.ignorable === true && version >= 3
    if (isPassedOver || (shapesOf(version).has(type) && !('content' in message))) return event
    this.out.note('retype-message', { type })
    const own =
      message !== data &&
      Object.hasOwn(BY_SOURCE, asText(fields(message.source).kind)) &&
      BY_SOURCE[asText(fields(message.source).kind)]
    if (own) return { ...event, type: own }
    const content = message.content ?? message.text ?? event.data
    return {
      ...event,
      type: 'user/message',
      data: { id: message.id, role: 'user', content, source: message.source ?? fromPlugin(version, type) },
    }
  }

  #fit(shape: Shape, value: unknown, type: string, path: string): Json | undefined {
    const fitting: Fitting = { seq: this.out.seq, changes: [] }
    const fitted = fit(shape, value, path, fitting) as Json | undefined
    for (const { kind, member } of fitting.changes) {
      if (type === 'subagent/descriptor' && member === 'data.version') this.out.note('raise-descriptor')
      else this.out.note(kind, { type, member })
    }
    return fitted
  }

  #place(given: Json, line: Line): boolean {
    const { out } = this
    const type = given.type as string
    const timeKey = PACKED.has(type) && shapesOf(out.version).has(type) ? 'time0' : 'time'
    if (!Object.is(given[timeKey], out.time)) out.note('set-member', { type, member: timeKey })
    if (given.data === undefined || given.data === null) out.note('set-member', { type, member: 'data' })
    const numbered = { ...given, [timeKey === 'time' ? 'seq' : 'seq0']: 0, [timeKey]: out.time, data: given.data ?? {} }
    const shape = shapesOf(out.version).get(type)
    if (!shape) return this.#placeUnknown(numbered, line)
    const enveloped = this.#fit(envelopeOf(type, out.version), numbered, type, '')!
    const placed = this.#inPlace(enveloped, line)
    if (typeof placed === 'boolean') return placed
    if (type === 'tool/call') {
      const text = this.#calls.started(placed, line.seq)
      if (text !== undefined) this.losses.add({ kind: 'event', line: out.line, type, text })
      return true
    }
    const event = type === 'tool/result' ? this.#resultOf(placed) : placed
    const isLeftAlone = this.#brief.dsh === 'old' && !IN_STEP.test(type) && !oldDshRefuses(event)
    const data = isLeftAlone ? fields(event.data) : this.#fit(shape, event.data, type, 'data')
    const fitted = data && { ...event, data: this.#inContext(type, data, fields(event.data)) }
    const linked = fitted && relink(out, fitted)
    if (!linked || !out.add(linked, line.seq)) return false
    if (!isDeepStrictEqual({ ...linked, seq: 0 }, { ...fitted, seq: 0 })) out.note('relink')
    if (type === 'subagent/descriptor') this.hasDescriptor ||= !this.#isInherited(line)
    return true
  }

  #placeUnknown(event: Json, line: Line): boolean {
    const { out } = this
    const type = event.type as string
    const mayStay =
      out.version >= 3 || (this.#brief.dsh === 'old' && type !== 'mode/set' && type !== 'request/header-delta')
    if (!mayStay || PACKED.has(type) || type === 'assistant/chunk') return false
    if (event.ignorable !== true) out.note('mark-ignorable', { type })
    // DSH does not look at what such an event cites, and the numbers may no longer be right.
    const { sourceEventSeqs, ...rest } = event
    if (sourceEventSeqs !== undefined) out.note('drop-member', { type, member: 'sourceEventSeqs' })
    return out.add(this.#fit(envelopeOf(type, out.version), { ...rest, ignorable: true }, type, '')!, line.seq)
  }

  #isInherited({ position }: Line): boolean {
    return this.out.order.cut === Infinity || position < (this.#brief.markedAt ?? -1)
  }

  /** Opens what the event must be inside, and gives it the numbers. A boolean says whether it is dealt with or unfit. */
  #inPlace(event: Json, line: Line): Json | boolean {
    const { out } = this
    const { order, version } = out
    const type = event.type as string
    const data = fields(event.data)
    const numbered = (numbers: Json): Json => {
      if (Object.keys(numbers).some((key) => numbers[key] !== data[key])) out.note('renumber-turns')
      return { ...event, data: { ...data, ...numbers } }
    }
    if (
      isForeignReceipt(event, this.#brief.header) &&
      !(this.#brief.header.parentSession !== undefined && this.#isInherited(line))
    )
      return false
    if (BOUNDS.has(type)) {
      const numbers = this.#turns.bound(type, data)
      return numbers ? numbered(numbers) : false
    }
    if (type.startsWith('compaction/')) this.#endCompaction()
    if (type === 'compaction/start' || type === 'compaction/end') return numbered({ turn: order.turn ?? null })

    const isPruned = type === 'tool/result' && event.surfaceOp !== 'append'
    if (IN_STEP.test(type) && !isPruned) this.#turns.enterStep(data)
    else if (IN_TURN.test(type)) this.#turns.enterTurn(isPruned ? {} : data)
    if (type === 'request/header' && changesSystem(order, data)) this.#turns.enterStep({})
    if (isMessage(type, version)) this.#beforeMessage(type)
    if (type.startsWith('llm/retry')) return numbered({ turn: order.turn, step: order.step ?? order.nextStep - 1 })
    return IN_STEP.test(type) && !isPruned ? numbered(out.at) : event
  }

  #beforeMessage(type: string): void {
    const { out } = this
    const lacksHead =
      out.version >= 3 && this.#brief.needsHead && out.surface.seqs.length === 0 && type !== 'system/message'
    if (lacksHead || (out.version < 3 && !out.order.hasStepped)) this.#turns.enterStep({})
    // DSH puts its system prompt in the place of an empty one.
    if (lacksHead) {
      const fitting = { seq: out.seq, changes: [] }
      out.insert(
        'system/message',
        fit(shapesOf(out.version).get('system/message')!, { ...out.at, message: {} }, '', fitting) as Json,
      )
    }
    // A model takes nothing between a call and its result.
    if (type === 'user/message' && this.#turns.isAfterGap) this.#calls.close()
  }

  /** Makes data of the right shape agree with the events before it. */
  #inContext(type: string, data: Json, original: Json): Json {
    if (type === SPLICE) return this.#spliceOf(data)
    if (type !== 'assistant/message') return data
    const message = fields(data.message)
    const { replayState, ...source } = fields(message.source)
    // What a provider keeps to replay an answer describes its blocks one by one.
    const isStale = replayState !== undefined && message.content !== fields(original.message).content
    if (isStale) this.out.note('drop-member', { type, member: 'data.message.source.replayState' })
    return {
      ...data,
      message: { ...message, content: this.#calls.asked(items(message.content)), ...(isStale && { source }) },
    }
  }

  #spliceOf(data: Json): Json {
    const { queues, seq } = this.out
    const queue = queues[data.target as keyof typeof queues]
    const start = Math.max(0, Math.min(data.start as number, queue.length))
    const removedCount = Math.max(0, Math.min((data.removedCount as number | undefined) ?? 0, queue.length - start))
    const taken = new Set(Object.values(queues).flat())
    for (const id of queue.slice(start, start + removedCount)) taken.delete(id)
    const inserted = items(data.inserted)
      .map(fields)
      .map((message, index) => {
        const isTaken = taken.has(message.id)
        taken.add(message.id)
        return isTaken ? { ...message, id: `repaired-${seq}-queued-${index}` } : message
      })
    const isSame =
      start === data.start &&
      removedCount === (data.removedCount ?? 0) &&
      inserted.every((message, index) => message === items(data.inserted)[index])
    if (isSame) return data
    this.out.note('fit-queue')
    return { ...data, start, removedCount, inserted }
  }
}
