import type { Follower } from './follower.ts'

/** Without a subscriber, a log stays for Back while no more than this many are open, and for this long. */
const SPARE = { open: 2, forMs: 60_000 }

/** The open logs. One stays open while it has a subscriber; any other comes back from its snapshot in the index. */
export class Followers<F extends Pick<Follower, 'close'> = Follower> {
  readonly #start: (key: string) => Promise<F>
  /** The most recently used is last. */
  readonly #open = new Map<string, Promise<F>>()
  readonly #subscribers = new Map<AbortSignal, string>()
  #unused: NodeJS.Timeout | undefined

  constructor(start: (key: string) => Promise<F>) {
    this.#start = start
  }

  all(): [string, Promise<F>][] {
    return [...this.#open]
  }

  get(key: string): Promise<F> {
    const follower = this.#open.get(key) ?? this.#start(key)
    this.#open.delete(key)
    this.#closeDownTo(SPARE.open - 1)
    this.#open.set(key, follower)
    if (this.#spare().includes(key)) this.#closeLater()
    return follower.catch((error: unknown) => {
      if (this.#open.get(key) === follower) this.#open.delete(key)
      throw error
    })
  }

  subscribe(key: string, signal: AbortSignal): void {
    if (signal.aborted) return
    this.#subscribers.set(signal, key)
    signal.addEventListener('abort', () => {
      this.#subscribers.delete(signal)
      this.#closeLater()
    })
  }

  close(key: string): void {
    this.#open.get(key)?.then(
      (follower) => follower.close(),
      () => {},
    )
    this.#open.delete(key)
  }

  #closeLater(): void {
    clearTimeout(this.#unused)
    this.#unused = setTimeout(() => this.#closeDownTo(0), SPARE.forMs).unref()
  }

  #closeDownTo(count: number): void {
    for (const key of this.#spare().slice(0, Math.max(0, this.#open.size - count))) this.close(key)
  }

  #spare(): string[] {
    const subscribed = new Set(this.#subscribers.values())
    return [...this.#open.keys()].filter((key) => !subscribed.has(key))
  }
}
