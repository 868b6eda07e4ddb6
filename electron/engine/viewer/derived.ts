/** Working a value out again takes at most one part in this many of the thread's time. */
const REST_FACTOR = 20
const MAX_REST_MS = 10_000

/**
 * A value that is worked out from a whole session. On a long one that costs far more than reading what was appended,
 * so after a change the old value stands for a while, and new rows do not wait for it.
 */
export class Derived<T> {
  readonly #compute: () => T
  #known: { value: T; restsUntil: number } | undefined
  #state: 'current' | 'outdated' | 'shown-outdated' = 'current'

  constructor(compute: () => T) {
    this.#compute = compute
  }

  get value(): T {
    if (this.#state !== 'current') this.#state = 'shown-outdated'
    if (this.#known && !this.isDue) return this.#known.value
    const startedAt = performance.now()
    const value = this.#compute()
    const now = performance.now()
    this.#known = { value, restsUntil: now + Math.min(MAX_REST_MS, (now - startedAt) * REST_FACTOR) }
    this.#state = 'current'
    return value
  }

  /** Whether somebody was given an outdated value, and would now get the current one. */
  get isDue(): boolean {
    return this.#state === 'shown-outdated' && performance.now() >= (this.#known?.restsUntil ?? 0)
  }

  outdate(): void {
    this.#state = 'outdated'
  }
}
