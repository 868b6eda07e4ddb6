import { fail } from '#shared/errors.ts'
import type { LogEvent } from '../log/events/event.ts'

/** What DSH writes when it takes up a session whose turn is open. It writes them again whenever they are needed. */
function isRecovery({ type, body }: LogEvent): boolean {
  if (body.kind === 'result') return body.fault === 'unknown' || body.fault === 'not-started'
  if (body.kind === 'turn-end') return body.ending === 'interrupted'
  return type === 'step/end' || (body.kind === 'seed-end' && !body.inherited)
}

interface Kept {
  position: number
  seq: number
  /** Whether a turn was open before it. */
  wasInTurn: boolean
}

/** Picks one unbroken run of `seq` out of a log, where that costs only recovery events. Otherwise it declines. */
export class Branches {
  /** The positions of the losing branches' events. */
  readonly lost: number[] = []
  #next = 0
  #isInTurn = false
  /** The recovery events at the end of what is kept. They alone can still lose. */
  #tail: Kept[] = []
  /** Where the branch that is losing would go on. */
  #losingNext: number | undefined
  #partedAt: number | undefined

  add(position: number, event: LogEvent): void {
    const { seq = this.#next, count, body } = event
    const recovers = isRecovery(event)
    const goesOnLosing = recovers && seq === this.#losingNext
    const rewindsTo = seq < this.#next ? this.#tail.findIndex((kept) => kept.seq === seq) : -1
    this.#losingNext = undefined
    if (seq < this.#next) this.#partedAt ??= position

    // Where both branches only recover, the later one wins: its host is the one that went on.
    const restarts = rewindsTo >= 0 && !goesOnLosing
    if (restarts) this.#rewind(rewindsTo)
    else if (goesOnLosing || (recovers && this.#partedAt !== undefined && seq !== this.#next)) {
      this.lost.push(position)
      this.#losingNext = seq + count
      return
    }

    if (this.#partedAt === undefined && seq !== this.#next) fail('lost-events', { line: position + 1 })
    // By chance, one writer's next number can fit on the other's events. Its turn then starts inside theirs.
    if (this.#partedAt !== undefined && (seq !== this.#next || (body.kind === 'turn-start' && this.#isInTurn))) {
      fail('two-conversations', { line: this.#partedAt + 1 })
    }
    if (recovers) this.#tail.push({ position, seq, wasInTurn: this.#isInTurn })
    else this.#tail = []
    if (body.kind === 'turn-start' || body.kind === 'turn-end') this.#isInTurn = body.kind === 'turn-start'
    this.#next = seq + count
  }

  #rewind(index: number): void {
    const losers = this.#tail.splice(index)
    for (const { position } of losers) this.lost.push(position)
    this.#next = losers[0]!.seq
    this.#isInTurn = losers[0]!.wasInTurn
  }
}
