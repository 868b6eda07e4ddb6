import { basename, dirname } from 'node:path'
import { toProblem } from '#shared/errors.ts'
import type { SessionEntry } from '#shared/library.ts'
import { openToCheck } from '../health/check.ts'
import { titleGivenBy } from '#shared/origin.ts'
import { hasSettled, type Log } from '../log/log.ts'
import { newSession } from '../log/model/new-session.ts'
import type { Session } from '../log/model/session.ts'
import { Pacer } from '../log/pacer.ts'
import { factsOf } from '../views/facts.ts'
import type { Catalog } from './catalog.ts'
import type { Concerns } from './concerns.ts'
import type { Found } from './discovery.ts'
import type { Forks } from './forks.ts'
import { isIndexError, type IndexFile } from './index-file.ts'
import { SessionWriter } from './index-writer.ts'

const COMMIT_MS = 500

export function snapshotOf(index: IndexFile, id: number | undefined): Uint8Array | undefined {
  return index.get<{ state: Uint8Array }>('SELECT state FROM snapshots WHERE session = ?', id)?.state
}

function entryOf(found: Found, session: Session, forks: Forks): SessionEntry {
  const { key, source, origin, modifiedMs, project } = found
  // Without a header, the folder's name is the best evidence of the id.
  const id = session.header?.id ?? (origin.kind === 'live' ? basename(dirname(source.path)) : undefined)
  const facts = factsOf(session, forks.parentIds.get(id ?? ''))
  const lastAt = facts.lastAt ?? modifiedMs
  const title = titleGivenBy(origin) ?? facts.title
  return { ...facts, id, title, project: project ?? facts.project, lastAt, key, path: source.path, origin }
}

export interface IndexerHooks {
  onChange?: () => void
  /** Awaited between slices of the work, to let something more urgent have the processor. */
  giveWay?: () => Promise<void>
}

/** Brings sessions in the index up to date. It lives for one turn as the index's owner. */
export class Indexer {
  readonly #index: IndexFile
  readonly #catalog: Catalog
  readonly #concerns: Concerns
  readonly #forks: Forks
  readonly #signal: AbortSignal | undefined
  readonly #hooks: IndexerHooks
  readonly #pacer: Pacer
  #committedAt = performance.now()

  constructor(
    { index, catalog, concerns, forks }: { index: IndexFile; catalog: Catalog; concerns: Concerns; forks: Forks },
    signal: AbortSignal | undefined,
    hooks: IndexerHooks,
  ) {
    this.#index = index
    this.#catalog = catalog
    this.#concerns = concerns
    this.#forks = forks
    this.#signal = signal
    this.#hooks = hooks
    this.#pacer = new Pacer(signal)
  }

  async remove(key: string): Promise<void> {
    this.#concerns.unjudgeParentOf(key)
    new SessionWriter(this.#index, key).remove()
    this.#catalog.delete(key)
    this.#hooks.onChange?.()
    if (this.#pacer.isDue) await this.#pause()
  }

  /**
   * Reads what is new in a log. One that cannot be read is stored with the reason, and left until it changes.
   * `between` runs between the slices of a long one.
   */
  async update(found: Found, between: () => Promise<void>): Promise<void> {
    const writer = new SessionWriter(this.#index, found.key)
    const publish = (entry: SessionEntry, stamp?: string): void => {
      writer.finish(entry, stamp)
      // Until they are counted again, it keeps its concerns.
      const concerns = this.#catalog.get(found.key)?.entry.concerns
      this.#catalog.set({ id: writer.id, stamp, entry: { ...entry, concerns } })
      this.#hooks.onChange?.()
    }
    let log: Log | undefined
    try {
      log = await openToCheck(found.source, { signal: this.#signal, snapshot: snapshotOf(this.#index, writer.id) })
      const from = log.lineCount
      if (from === 0) writer.clear()
      const { session } = log
      const settled = found.origin.kind === 'import' || hasSettled(log.file.stats.mtimeMs)
      // A long log is listed as soon as it has a name.
      const onProgress = async (): Promise<void> => {
        if (!this.#catalog.get(found.key)) publish(entryOf(found, session, this.#forks))
        await this.#hooks.giveWay?.()
        await between()
      }
      await log.read({ signal: this.#signal, settled, background: true, onProgress })
      const entry = entryOf(found, session, this.#forks)
      publish(entry)
      for (const _ of writer.addTexts(log, from, entry)) if (this.#pacer.isDue) await this.#pause().then(between)
      writer.addWhole(log, entry)
      // An unfinished end is judged once the file has been still for a while, even though it has not changed.
      publish(entry, log.isUndecided && !settled ? undefined : found.stamp)
    } catch (error) {
      if (isIndexError(error) || this.#signal?.aborted) throw error
      writer.clear()
      const named = entryOf(found, { ...newSession(), header: log?.session.header }, this.#forks)
      const problem = toProblem(error)
      // With more room on the disk, the same file may be readable.
      publish({ ...named, findings: [], problem }, problem.code === 'STORAGE_FAILED' ? undefined : found.stamp)
    } finally {
      log?.close()
    }
    if (this.#pacer.isDue) await this.#pause()
  }

  /** Once the logs that changed have been read. */
  async judge(): Promise<void> {
    const wasBehind = this.#concerns.isBehind
    for (const _ of this.#concerns.judgeFamilies()) if (this.#pacer.isDue) await this.#pause()
    if (this.#concerns.recount() || wasBehind) this.#hooks.onChange?.()
  }

  async #pause(): Promise<void> {
    if (performance.now() - this.#committedAt > COMMIT_MS) {
      this.#index.checkpoint()
      this.#committedAt = performance.now()
    }
    await this.#hooks.giveWay?.()
    await this.#pacer.pause()
  }
}
