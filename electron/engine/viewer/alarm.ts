import { watch, type FSWatcher } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'

/** A stream of writes is answered once a frame. */
const REST_MS = 16

/** Wakes its one waiter when a file, or something in a folder, is written to. */
export class Alarm {
  #watcher: FSWatcher | undefined
  #rung = Promise.withResolvers<void>()

  /** Does nothing while it has a watch. One that cannot be had, or whose file was replaced, is tried again here. */
  watch(path: string | undefined): void {
    if (this.#watcher || path === undefined) return
    try {
      this.#watcher = watch(path, (event) => (event === 'rename' ? this.close() : this.ring()))
      this.#watcher.on('error', () => this.close())
    } catch {
      // The path is gone, or the system has no watches left.
    }
  }

  ring(): void {
    this.#rung.resolve()
  }

  /** Returns once it has rung since the last wait, or after so long. */
  async wait(mostMs: number): Promise<void> {
    const timer = setTimeout(() => this.ring(), mostMs)
    await Promise.all([this.#rung.promise, sleep(REST_MS)])
    clearTimeout(timer)
    this.#rung = Promise.withResolvers()
  }

  close(): void {
    this.#watcher?.close()
    this.#watcher = undefined
    this.ring()
  }
}
