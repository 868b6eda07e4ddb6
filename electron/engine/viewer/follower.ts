import { fail } from '#shared/errors.ts'
import type { Overview } from '#shared/session.ts'
import { logAt, type Location } from '../library/location.ts'
import { snapshotAt, type ModelPlace } from '../library/progress.ts'
import { isStored } from '../log/databases.ts'
import { hasSettled, Log, type LogSource } from '../log/log.ts'
import { DamagedModel } from '../log/stored-model.ts'
import { Alarm } from './alarm.ts'
import { OpenLog } from './open-log.ts'

/** A watch misses writes on some file systems, and does not say when a log has gone still. */
const POLL_MS = { live: 200, still: 1000 }

/** A log that is being read is first shown when it fills the window, which then has a core to draw it with. */
const FIRST_VIEW = { rows: 64, withinMs: 100, drawnMs: 120 }

export interface FollowerEvents {
  /** There is more to show. */
  onChange(): void
  /** A log was opened, for the first time or again. */
  onOpen(open: OpenLog): Promise<unknown>
  /** The file is not what it was. */
  onWrite(): void
  /** A reading is taking more than a moment. */
  onBusy(): void
  onDamagedModel(): void
}

/** Keeps one session read to its end, through appends, rewrites and new generations. */
export class Follower {
  readonly location: Location
  readonly #events: FollowerEvents
  readonly #closed = new AbortController()
  readonly #alarm = new Alarm()
  #reading = new AbortController()
  #state: PromiseWithResolvers<OpenLog> = Promise.withResolvers()
  #open: OpenLog | undefined
  #model: ModelPlace | undefined
  #stamp: string | undefined
  #isWhole = false
  #live = false

  constructor(location: Location, events: FollowerEvents) {
    this.location = location
    this.#model = location.model
    this.#events = events
    void this.#follow()
  }

  /** The log as far as it has been read, or why it cannot be. */
  get current(): Promise<OpenLog> {
    return this.#state.promise
  }

  get progress(): Pick<Overview, 'reading' | 'live'> {
    const log = this.#open?.log
    const fraction = log ? log.reading.byteOffset / log.file.size : 0
    return {
      reading: this.#isWhole ? undefined : { fraction, cancelled: this.#reading.signal.aborted },
      live: this.#live,
    }
  }

  cancel(): void {
    if (!this.#isWhole) this.#reading.abort()
    this.#events.onChange()
  }

  resume(): void {
    if (this.#reading.signal.aborted) this.#reading = new AbortController()
    this.#stamp = undefined
    this.#alarm.ring()
    this.#events.onChange()
  }

  close(): void {
    this.#closed.abort()
    this.#alarm.close()
    this.#reading.abort()
    this.#drop()
  }

  async #follow(): Promise<void> {
    while (!this.#closed.signal.aborted) {
      this.#alarm.watch(watchedPath(this.location))
      if (!this.#reading.signal.aborted) await this.#look()
      await this.#loadRest()
      if (this.#open?.takeDue()) this.#events.onChange()
      await this.#alarm.wait(this.#live || this.#open?.log.isInDoubt ? POLL_MS.live : POLL_MS.still)
    }
  }

  async #look(): Promise<void> {
    const { location } = this
    const found = logAt(location)
    const live = found !== undefined && !hasSettled(found.modifiedMs)
    const stamp = `${found?.stamp} ${live}`
    if (stamp === this.#stamp && !this.#provesEdited()) return
    if (this.#stamp !== undefined) this.#events.onWrite()
    this.#stamp = stamp
    this.#live = live
    const { signal } = this.#reading
    const wasCancelled = this.#open !== undefined && !this.#isWhole
    try {
      const open = await this.#reopenIfChanged(found?.source ?? fail('session-gone'), signal)
      const show = (): void => {
        open.grew()
        this.#publish(open)
      }
      const showsAt = performance.now() + FIRST_VIEW.withinMs
      const onProgress = (): void => {
        this.#events.onBusy()
        if (open.log.session.rows.length >= FIRST_VIEW.rows || performance.now() >= showsAt) show()
      }
      await open.log.read({ signal, settled: !live, aloneMs: FIRST_VIEW.drawnMs, onProgress })
      // A read that was resumed ends where the file did when it began.
      if (wasCancelled) this.#stamp = ''
      if (!this.#isWhole) open.changed()
      this.#isWhole = true
      show()
    } catch (error) {
      // Loading the rest of the model fails in the same way.
      if (error instanceof DamagedModel && this.#open) return
      this.#open?.changed()
      if (signal.aborted && this.#open) return this.#publish(this.#open)
      this.#drop()
      this.#publish(error)
    }
  }

  /** What needs all of a stored model shows once that is loaded. If it proves damaged, the log is read instead. */
  async #loadRest(): Promise<void> {
    const open = this.#open
    if (!open || open.log.isLoaded) return
    const failure = await open.log.loaded.catch((error: unknown) => error)
    if (!failure || this.#closed.signal.aborted) return this.#publish(failure ?? open)
    this.#drop()
    this.#isWhole = false
    const waiting = this.#state
    this.#state = Promise.withResolvers()
    waiting.promise.catch(() => {})
    waiting.resolve(this.#state.promise)
    this.#events.onDamagedModel()
    this.resume()
  }

  /** A long file is compared a part at a time, which goes on after the last write. */
  #provesEdited(): boolean {
    const open = this.#open
    return open !== undefined && open.log.isInDoubt && !open.log.refresh(open.source.path)
  }

  async #reopenIfChanged(source: LogSource, signal: AbortSignal): Promise<OpenLog> {
    const before = this.#open
    if (before?.source.path === source.path && before.log.refresh(source.path)) return before
    // A session in a database and an import are opened anew at each change, which mostly only adds to them.
    const isAdded = isStored(source.path) || this.location.origin.kind === 'import'
    const continues = this.#isWhole && isAdded ? before?.log : undefined
    const snapshot = snapshotAt(this.#model)
    const open = new OpenLog(await Log.open(source, { signal, snapshot, atOnce: true, continues }), source)
    this.#model = undefined
    await this.#events.onOpen(open)
    this.#drop()
    this.#open = open
    this.#isWhole = false
    if (before) this.#state = Promise.withResolvers()
    if (this.#closed.signal.aborted) this.#drop()
    return signal.aborted ? fail('cancelled') : open
  }

  /** Answers those who wait, and those who ask later. */
  #publish(outcome: unknown): void {
    const next = Promise.withResolvers<OpenLog>()
    for (const state of [this.#state, next]) {
      state.promise.catch(() => {})
      if (outcome instanceof OpenLog) state.resolve(outcome)
      else state.reject(outcome)
    }
    this.#state = next
    this.#events.onChange()
  }

  #drop(): void {
    this.#open?.close()
    this.#open = undefined
  }
}

/** A session in a database is made anew at each look, so it is only polled. */
function watchedPath(location: Location): string | undefined {
  if ('folder' in location) return location.folder
  return 'file' in location && !isStored(location.file) ? location.file : undefined
}
