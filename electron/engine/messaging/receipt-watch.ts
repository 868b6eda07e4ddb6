import { setTimeout } from 'node:timers/promises'
import type { Messenger } from './messenger.ts'

const LOOK_MS = 250
/** DSH's log trails what it announces, so looking goes on for this long after any sign of life. */
const ALERT_MS = 2000

/** Settles receipts in the background. While nothing is under way it does nothing. */
export class ReceiptWatch {
  readonly #messenger: Messenger
  readonly #stampOf: (sessionId: string) => string | undefined
  /** The state of each message's target log when it was last read. */
  readonly #readAt = new Map<string, string | undefined>()
  #alertUntil = 0
  #isLooking = false

  constructor(messenger: Messenger, stampOf: (sessionId: string) => string | undefined) {
    this.#messenger = messenger
    this.#stampOf = stampOf
  }

  wake(): void {
    this.#alertUntil = performance.now() + ALERT_MS
    if (!this.#isLooking) void this.#run()
  }

  async #run(): Promise<void> {
    this.#isLooking = true
    // A record that cannot be read is reported where the user sends, and in Diagnostics.
    while ((await this.#look().catch(() => false)) || performance.now() < this.#alertUntil) await setTimeout(LOOK_MS)
    this.#isLooking = false
  }

  /** Returns whether more is expected soon. */
  async #look(): Promise<boolean> {
    const { store, connection } = this.#messenger.parts
    const open = store.unsettled()
    const stamps = new Map(open.map(({ id, sessionId }) => [id, this.#stampOf(sessionId)]))
    await this.#messenger.settle(
      open.filter(({ id, state }) => state === 'sent' || stamps.get(id) !== this.#readAt.get(id)),
    )
    this.#readAt.clear()
    for (const [id, stamp] of stamps) this.#readAt.set(id, stamp)
    return open.some(({ state, sessionId }) => state === 'sent' || connection.host?.presence(sessionId) === 'running')
  }
}
