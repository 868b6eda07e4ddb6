import type { Change } from '#shared/verdict.ts'
import { fields, type Json } from '../../json.ts'
import { isMessage, PACKED, shapesOf } from '../rules/events.ts'
import { countOf } from '../rules/inspection.ts'
import { follow, newOrder, type Order } from '../rules/order.ts'
import { newQueues, splice } from '../rules/queues.ts'
import { agrees, citesRightly, gistOf, putOn, type Gist, type Surface } from '../rules/surface.ts'
import { Notes } from './notes.ts'

/** The log that a repair is writing. It numbers the events, and takes none that DSH's rules of order forbid. */
export class Output {
  readonly version: number
  readonly order: Order
  readonly surface: Surface = { seqs: [], positions: [] }
  readonly queues = newQueues()
  readonly changes = new Notes<Change>()
  /** The new `seq` of each event of the original, by its old one. */
  readonly seqs = new Map<unknown, number>()
  /** By the new `seq`. */
  readonly gists = new Map<unknown, Gist>()
  /** What has been added since the caller last emptied it. */
  readonly events: Json[] = []
  seq = 0
  /** That of the latest event, which inserted ones get too. */
  time: number
  /** The line of the original that is being mended. */
  line = 0

  constructor(version: number, time: number, cut: number) {
    this.version = version
    this.time = time
    this.order = newOrder(version, cut)
  }

  note(kind: Change['kind'], facts: Omit<Change, 'kind'> = {}): void {
    this.changes.add({ kind, line: this.line, ...facts })
  }

  /** Adds an event that has the right fields. `oldSeq` is its number in the original. */
  add(given: Json, oldSeq?: number): boolean {
    const { version, order, surface, seq } = this
    const { type } = given
    const event = { ...given, [PACKED.has(type as string) ? 'seq0' : 'seq']: seq }
    const data = fields(given.data)
    if (shapesOf(version).has(type as string)) {
      if (isMessage(type, version) && !citesRightly(surface, event, version)) return false
      if (type === 'developer/message' && !agrees(event, 0, this.gists.get(data.headerSeq), version)) return false
      if (type === 'agent/inbox/spliced' && !splice(this.queues, data)) return false
      if (follow(order, surface, event, seq)) return false
      if (isMessage(type, version)) putOn(surface, event, seq)
    }
    const gist = gistOf(event, version)
    if (gist) this.gists.set(seq, gist)
    const count = countOf(event)
    for (let index = 0; oldSeq !== undefined && index < count; index++) this.seqs.set(oldSeq + index, seq + index)
    this.seq += count
    this.events.push(event)
    return true
  }

  /** Adds an event that the original lacks. */
  insert(type: string, data: Json, rest: Json = {}, kind: Change['kind'] = 'insert-event'): void {
    const surfaceOp = isMessage(type, this.version) && { surfaceOp: 'append' }
    if (this.add({ type, seq: 0, time: this.time, data, ...rest, ...surfaceOp })) this.note(kind, { type })
  }

  /** The turn and the step that are open. */
  get at(): { turn: number | undefined; step: number | undefined } {
    return { turn: this.order.turn, step: this.order.step }
  }
}
