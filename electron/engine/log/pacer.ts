import { setImmediate } from 'node:timers/promises'
import { fail } from '#shared/errors.ts'

const SLICE_MS = 8

/** Cuts long synchronous work into slices, so that its thread can answer calls and the user can cancel. */
export class Pacer {
  readonly #signal: AbortSignal | undefined
  #until = performance.now() + SLICE_MS

  constructor(signal?: AbortSignal) {
    this.#signal = signal
  }

  get isDue(): boolean {
    return performance.now() >= this.#until
  }

  async pause(): Promise<void> {
    await setImmediate()
    if (this.#signal?.aborted) fail('cancelled')
    this.#until = performance.now() + SLICE_MS
  }
}
