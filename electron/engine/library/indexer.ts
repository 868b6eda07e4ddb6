import { availableParallelism } from 'node:os'
import { toProblem } from '#shared/errors.ts'
import type { SessionEntry } from '#shared/library.ts'
import { newSession } from '../log/model/new-session.ts'
import { Pacer } from '../log/pacer.ts'
import type { Found } from './discovery.ts'
import { entryOf, isSettled, openAt, stampsOf, type Depth, type Stamps } from './entry.ts'
import { isIndexError } from './index-file.ts'
import { SessionWriter } from './index-writer.ts'
import { judgeFamilies, unjudgeParentOf } from './judging.ts'
import type { Library } from './library.ts'
import { distrustModel, progressOf, snapshotOf } from './progress.ts'
import { BACKLOG, SecondReader } from './second-reader.ts'

const COMMIT_MS = 500

export interface IndexerHooks {
  onChange?: () => void
  /** Awaited between slices of the work, to let something more urgent have the processor. */
  giveWay?: () => Promise<void>
}

type Parts = Pick<Library, 'index' | 'catalog' | 'concerns' | 'forks' | 'found' | 'growing'>

/** Brings sessions in the index up to date, to some depth. It lives within one turn as the index's owner. */
export class Indexer {
  readonly depth: Depth
  readonly #library: Parts
  readonly #signal: AbortSignal | undefined
  readonly #hooks: IndexerHooks
  readonly #pacer: Pacer
  #committedAt = performance.now()
  #lastId: number
  #second: SecondReader | undefined

  constructor(library: Parts, depth: Depth, signal: AbortSignal | undefined, hooks: IndexerHooks) {
    this.depth = depth
    this.#library = library
    this.#signal = signal
    this.#hooks = hooks
    this.#pacer = new Pacer(signal)
    this.#lastId = library.index.get<{ id: number | null }>('SELECT max(id) AS id FROM sessions')!.id ?? 0
  }

  /** Has another core start on the logs that this one will come to last, if there are many that were never read. */
  share(queue: Found[]): void {
    const { catalog, forks } = this.#library
    const unread = queue.filter((found) => this.#isUnread(found))
    if (unread.length < BACKLOG || availableParallelism() < 2) return
    const logs = unread.map((found) => ({ id: catalog.get(found.key)?.id ?? ++this.#lastId, found }))
    this.#second = new SecondReader({ logs, depth: this.depth, parentIds: forks.parentIds })
  }

  /** Writes what the other core has read meanwhile. */
  async takeShared(): Promise<void> {
    const { index, catalog, found } = this.#library
    for (let read; (read = this.#second?.take());) {
      const { id, found: log, entry, stamps, statements } = read
      const isWanted = this.#isUnread(log) && found.has(log.key) && id === (catalog.get(log.key)?.id ?? id)
      if (!isWanted) continue
      for (const statement of statements) index.run(...statement)
      this.#list(new SessionWriter(index, id), entry, stamps)
      if (this.#pacer.isDue) return this.#pause()
    }
  }

  async remove(key: string): Promise<void> {
    const { index, catalog, growing } = this.#library
    unjudgeParentOf(this.#library, key)
    growing.drop(key)
    const listed = catalog.get(key)
    if (listed) new SessionWriter(index, listed.id).remove()
    catalog.delete(key)
    this.#hooks.onChange?.()
    if (this.#pacer.isDue) await this.#pause()
  }

  /**
   * Reads what is new in a log. One that cannot be read is stored with the reason, and left until it changes.
   * `between` runs between the slices of a long one.
   */
  async update(found: Found, between: () => Promise<void>): Promise<void> {
    const { index, catalog, forks, growing } = this.#library
    const { key, source } = found
    const signal = this.#signal
    const isListed = catalog.get(key) !== undefined
    const isUnread = this.#isUnread(found)
    // What is there in full is kept so.
    const depth = isListed ? 'whole' : this.depth
    const writer = new SessionWriter(index, catalog.get(key)?.id ?? ++this.#lastId)
    const progress = isUnread ? undefined : progressOf(index, writer.id)
    let log = growing.take(key, source.path, progress)
    try {
      const wasOpen = log !== undefined
      log ??= await openAt(depth, found, { signal, snapshot: progress && snapshotOf(index, writer.id) })
      if (progress?.modelBytes && log.lineCount === 0) distrustModel(index, writer.id)
      const from = wasOpen || log.goesOn ? progress!.lines : 0
      if (from === 0 && !isUnread) writer.clear()
      const { session } = log
      const settled = isSettled(found, log)
      // A long log is listed as soon as it has a name.
      const onProgress = async (): Promise<void> => {
        if (!catalog.get(key)) this.#list(writer, entryOf(found, session, forks.parentIds), {})
        await this.#hooks.giveWay?.()
        await between()
      }
      await log.read({ signal, settled, background: true, once: depth === 'totals', onProgress })
      const entry = entryOf(found, session, forks.parentIds)
      let isHalfListed = false
      for (const _ of writer.write(log, entry, depth, from)) {
        if (!this.#pacer.isDue) continue
        if (!isHalfListed) this.#list(writer, entry, {})
        isHalfListed = true
        await this.#pause().then(between)
      }
      this.#list(writer, entry, stampsOf(found, log, depth, settled), log.isInDoubt)
      if (from > 0) growing.keep(key, source.path, log)
      else log.close()
    } catch (error) {
      log?.close()
      if (isIndexError(error) || signal?.aborted) throw error
      writer.clear()
      const named = entryOf(found, { ...newSession(), header: log?.session.header }, forks.parentIds)
      const problem = toProblem(error)
      // With more room on the disk, the same file may be readable.
      const stamps = problem.code === 'STORAGE_FAILED' ? {} : { whole: found.stamp }
      this.#list(writer, { ...named, findings: [], problem }, stamps)
    }
    if (this.#pacer.isDue) await this.#pause()
  }

  /** Once the logs that changed have been read. */
  async judge(): Promise<void> {
    const { concerns } = this.#library
    const wasBehind = concerns.isBehind
    for (const _ of judgeFamilies(this.#library)) if (this.#pacer.isDue) await this.#pause()
    if (concerns.recount() || wasBehind) this.#hooks.onChange?.()
  }

  close(): void {
    this.#second?.close()
  }

  /** Whether this depth of it can be written with no regard to what the index has. */
  #isUnread({ key, stamp }: Found): boolean {
    const listed = this.#library.catalog.get(key)
    return listed === undefined || (this.depth === 'whole' && listed.totalsStamp === stamp)
  }

  /** A log that is `inDoubt` is being compared by this process, so for any other it is not done. */
  #list(writer: SessionWriter, entry: SessionEntry, stamps: Stamps, inDoubt = false): void {
    const { catalog } = this.#library
    writer.list(entry, inDoubt ? {} : stamps)
    // Until they are counted again, it keeps its concerns.
    const concerns = catalog.get(entry.key)?.entry.concerns
    catalog.set({ id: writer.id, stamp: stamps.whole, totalsStamp: stamps.totals, entry: { ...entry, concerns } })
    this.#hooks.onChange?.()
  }

  async #pause(): Promise<void> {
    if (performance.now() - this.#committedAt > COMMIT_MS) {
      this.#library.index.checkpoint()
      this.#committedAt = performance.now()
    }
    await this.#hooks.giveWay?.()
    await this.#pacer.pause()
  }
}
