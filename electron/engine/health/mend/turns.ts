import type { Json } from '../../json.ts'
import type { Calls } from './calls.ts'
import type { Output } from './output.ts'

const INTERRUPTED = { kind: 'interrupted' }

/** Opens and closes turns and steps where the original fails to, and numbers them without a gap. */
export class Turns {
  readonly #out: Output
  readonly #calls: Calls
  /** The original's numbers for the open turn and step. One that was opened ahead of its own event has none yet. */
  #turn: unknown
  #step: unknown
  /** Events are missing, so the next one with numbers may be of another turn or step. */
  isAfterGap = false

  constructor(out: Output, calls: Calls) {
    this.#out = out
    this.#calls = calls
  }

  /** Sees to it that the turn of an event with this `data` is open. */
  enterTurn({ turn }: Json): void {
    const out = this.#out
    if (this.isAfterGap && differ(this.#turn, turn)) this.#closeTurn()
    if (out.order.turn === undefined) {
      this.#turn = undefined
      out.insert('turn/start', { turn: out.order.nextTurn })
    }
    this.#turn ??= turn
  }

  enterStep(data: Json): void {
    const out = this.#out
    this.enterTurn(data)
    if (this.isAfterGap && differ(this.#step, data.step)) this.closeStep()
    if (out.order.step === undefined) {
      this.#step = undefined
      out.insert('step/start', { turn: out.order.turn, step: out.order.nextStep })
    }
    this.#step ??= data.step
    this.isAfterGap &&= data.step === undefined
  }

  /** Makes ready for the start or end of a turn or step. Returns its numbers, or undefined if it has nothing left to do. */
  bound(type: string, data: Json): Json | undefined {
    const { order } = this.#out
    const numbers = this.#prepare(type, data)
    this.isAfterGap = false
    if (!numbers) return undefined
    return type === 'turn/start'
      ? { turn: order.nextTurn }
      : type === 'turn/end'
        ? { turn: order.turn }
        : { turn: order.turn, step: order.step ?? order.nextStep }
  }

  closeStep(): void {
    if (this.#out.order.step === undefined) return
    this.#calls.close()
    this.#out.insert('step/end', this.#out.at)
  }

  #prepare(type: string, data: Json): boolean {
    const { order } = this.#out
    if (type === 'turn/start') {
      const isOpen = order.turn !== undefined && (this.#turn ?? data.turn) === data.turn
      if (!isOpen) this.#closeTurn()
      this.#turn = data.turn ?? null
      return !isOpen
    }
    if (type === 'step/start') {
      this.enterTurn(data)
      const isOpen = order.step !== undefined && (this.#step ?? data.step) === data.step
      if (!isOpen) this.closeStep()
      this.#step = data.step ?? null
      return !isOpen
    }
    if (type === 'turn/end') this.closeStep()
    else this.#calls.close()
    return (type === 'turn/end' ? order.turn : order.step) !== undefined
  }

  #closeTurn(): void {
    const { turn } = this.#out.order
    this.closeStep()
    if (turn !== undefined) this.#out.insert('turn/end', { turn, reason: INTERRUPTED })
  }
}

function differ(a: unknown, b: unknown): boolean {
  return typeof a === 'number' && typeof b === 'number' && a !== b
}
