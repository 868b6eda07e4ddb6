import { resolve } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { fail, problem, type Problem } from '#shared/errors.ts'
import { fileKey, importOf } from '#shared/keys.ts'
import type { ImportResult, LibraryStatus, TaskTranscript } from '#shared/library.ts'
import { Pacer } from '../log/pacer.ts'
import { foundHomes, isWithin, rootsOf, statsOf, type Places } from '../places.ts'
import { Catalog } from './catalog.ts'
import { Concerns } from './concerns.ts'
import { agentsIn, discover, pathOf, transcriptAt, type Agent, type Found, type Sighting } from './discovery.ts'
import type { Depth } from './entry.ts'
import { Forks } from './forks.ts'
import { GrowingLogs } from './growing-logs.ts'
import { Imports } from './imports.ts'
import { IndexFile, isDamagedIndex } from './index-file.ts'
import type { Indexer, IndexerHooks } from './indexer.ts'
import { LooseFiles } from './loose.ts'
import { BACKLOG } from './second-reader.ts'

export interface LibraryOptions extends IndexerHooks {
  places: Places
  /** The folders that the user added. */
  folders: string[]
  /** Says where other agents keep their transcripts. */
  env?: NodeJS.ProcessEnv
  tasks?: () => Promise<TaskTranscript[]>
  /** A session that is being written is indexed again no sooner than this many times what it last cost. */
  restFactor?: number
  /** Somebody is watching the list fill, so a backlog of new logs is listed before the rest of each is indexed. */
  listsFirst?: boolean
  onStatus?: () => void
  /** Another process has been indexing for a while, and this one is waiting its turn. */
  onWait?: () => void
  /** The index proved damaged or outdated outside an update, and needs one. */
  onBehind?: () => void
}

const MAX_UNDER_WAY = 3
const MAX_REST_MS = 10_000

/**
 * Every session that there is: what is on disk, what the index says of it, and the work of keeping the two alike. The code
 * that reads logs is loaded only when there is one to read, since most commands find the index current.
 */
export class Library {
  readonly index: IndexFile
  readonly catalog: Catalog
  readonly concerns: Concerns
  readonly forks: Forks
  readonly imports: Imports
  readonly growing = new GrowingLogs((key) => this.doubt(key))
  /** The logs on disk, as of the last scan. */
  readonly found = new Map<string, Found>()
  /** The folders in which a new session could appear. */
  readonly branches = new Set<string>()
  folders: string[]
  readonly #options: LibraryOptions
  readonly #agents: Agent[]
  readonly #loose = new LooseFiles()
  /** By path. */
  #tasks = new Map<string, TaskTranscript>()
  /** The logs that differ from the index, the newest last. */
  #queue: Found[] = []
  /** The logs that are on their way into the index for the first time. */
  readonly #begun = new Set<string>()
  readonly #restUntil = new Map<string, number>()
  #problems: Problem[] = []
  #scanned = false
  #mayHaveLosses = false
  #foreignVersion: number | undefined
  #importing: LibraryStatus['importing']

  constructor(options: LibraryOptions) {
    this.#options = options
    this.folders = options.folders
    this.#agents = agentsIn(options.env ?? process.env)
    this.index = new IndexFile(options.places)
    const { ownRoots } = this
    this.catalog = new Catalog(this.index, (path) => ownRoots.some((root) => isWithin(path, root)))
    this.concerns = new Concerns(this.index, this.catalog, options.places.data)
    this.forks = new Forks(options.places.data)
    this.imports = new Imports(options.places.data)
    this.withIndex(() => this.#catchUp())
  }

  get roots(): string[] {
    return rootsOf(this.#options.places, this.folders)
  }

  /** Those of the roots that DSH itself reads. */
  get ownRoots(): string[] {
    return rootsOf(this.#options.places, [])
  }

  get status(): LibraryStatus {
    const isWaiting = (log: Found): boolean => !this.#begun.has(log.key) && this.#isStale(log)
    const halfDone = this.found.values().filter(({ key }) => this.catalog.get(key)?.totalsStamp !== undefined)
    const waiting = this.#scanned
      ? new Set([...this.#queue, ...halfDone].filter(isWaiting)).size + this.#begun.size
      : undefined
    return {
      homes: foundHomes(this.#options.places),
      offers: this.#agents
        .filter(({ folder }) => !this.roots.some((root) => resolve(root) === folder) && statsOf(folder)?.isDirectory())
        .map(({ agent, folder }) => ({ agent, folder })),
      sessions: this.catalog.size,
      waiting,
      problems: [...(this.index.problem ? [this.index.problem] : []), ...this.#problems, ...this.forks.problems],
      skipped: this.#loose.skipped,
      importing: this.#importing,
    }
  }

  /** Runs a query. If the index proves damaged it is emptied, to be filled again by the next update. */
  withIndex<T>(query: () => T): T {
    try {
      return query()
    } catch (error) {
      if (!isDamagedIndex(error)) throw error
      this.startOver()
      this.#options.onBehind?.()
      return query()
    }
  }

  /** Throws the index away. */
  startOver(): void {
    this.index.reopen(true)
    this.#restUntil.clear()
    this.#foreignVersion = undefined
    this.#catchUp()
  }

  /** Asks which transcripts are tasks', and returns the paths of those that need a scan. */
  async askTasks(): Promise<string[]> {
    const before = this.#tasks
    this.#tasks = new Map((await this.#options.tasks?.())?.map((task) => [task.path, task]))
    // An agent makes its file some time after herdr has named it.
    const hasAppeared = (path: string): boolean => !this.found.has(fileKey(path)) && statsOf(path) !== undefined
    return [...new Set([...before.keys(), ...this.#tasks.keys()])].filter(
      (path) => !isDeepStrictEqual(before.get(path), this.#tasks.get(path)) || hasAppeared(path),
    )
  }

  /** Looks for logs everywhere, or only at and under some paths. */
  async scan(under?: string[], signal?: AbortSignal): Promise<void> {
    if (!under) await this.askTasks()
    const pacer = new Pacer(signal)
    const covers = (path: string | undefined): boolean => !under || under.some((folder) => isWithin(path ?? '', folder))
    const gone = new Set(this.found.keys().filter((key) => covers(pathOf(key))))
    const others = under ? this.found.values().filter(({ key }) => !gone.has(key)) : []
    const identities = new Set(Array.from(others, ({ identity }) => identity))
    const problems: Problem[] = []
    for (const folder of this.branches) if (covers(folder)) this.branches.delete(folder)
    const goneFiles = new Set(this.#loose.paths.filter(covers))
    const take = (log: Found): void => {
      if (identities.has(log.identity)) return
      identities.add(log.identity)
      this.found.set(log.key, log)
      gone.delete(log.key)
    }

    for (const sighting of this.#sightings(under, covers)) {
      if ('problem' in sighting) problems.push(sighting.problem)
      else if ('folder' in sighting) this.branches.add(sighting.folder)
      else if ('log' in sighting) take(sighting.log)
      else {
        goneFiles.delete(sighting.file)
        for (const log of await this.#loose.logsAt(sighting.file, sighting.root, signal)) take(log)
      }
      if (pacer.isDue) await pacer.pause()
    }
    for (const key of gone) this.found.delete(key)
    for (const path of goneFiles) this.#loose.forget(path)
    if (!under) this.#problems = problems
    this.#scanned ||= !under
    this.forks.refresh()
    this.#plan()
  }

  /** Brings the index in line with the last scan, newest first. */
  async update(signal?: AbortSignal, depth: Depth = 'whole'): Promise<void> {
    const attempt = async (): Promise<void> => {
      this.#catchUp()
      this.#plan()
      const isCurrent =
        !this.#queue.some((log) => this.#isStale(log, depth)) &&
        this.#vanished().length === 0 &&
        !this.concerns.isBehind
      if (isCurrent && !this.index.needsScrub) return
      const work = async (): Promise<void> => {
        this.#catchUp()
        const unlisted = this.#queue.filter(({ key }) => !this.catalog.get(key)).length
        if (this.#options.listsFirst && unlisted > 2 * BACKLOG) await this.#pass('totals', signal)
        await this.#pass(depth, signal)
      }
      await this.index.asOwner(work, signal, this.#options.onWait)
    }
    try {
      await attempt()
    } catch (error) {
      // What was rolled back is still in the catalog.
      this.#foreignVersion = undefined
      if (!isDamagedIndex(error)) throw error
      this.startOver()
      await attempt()
    } finally {
      this.#options.onStatus?.()
    }
  }

  async #pass(depth: Depth, signal: AbortSignal | undefined): Promise<void> {
    const indexer = new (await import('./indexer.ts')).Indexer(this, depth, signal, this.#options)
    try {
      this.#plan()
      indexer.share(this.#queue)
      await this.#drain(indexer, [])
      await indexer.judge()
    } finally {
      indexer.close()
    }
  }

  /** Works through the queue. Inside a long log it is called again for what is newer, which must not wait for that one. */
  async #drain(indexer: Indexer, underWay: Found[]): Promise<void> {
    const outer = underWay.at(-1)
    const isUnderWay = (key: string): boolean => underWay.some((log) => log.key === key)
    if (outer && !this.found.has(outer.key)) fail('session-gone')
    for (;;) {
      if (this.#mayHaveLosses) {
        this.#mayHaveLosses = false
        for (const key of this.#vanished()) {
          if (isUnderWay(key)) this.#mayHaveLosses = true
          else await indexer.remove(key)
        }
      }
      await indexer.takeShared()
      const log = this.#queue.at(-1)
      if (!log || (outer && (log.modifiedMs <= outer.modifiedMs || underWay.length > MAX_UNDER_WAY))) return
      this.#queue.pop()
      const startedAt = performance.now()
      const isResting = startedAt < (this.#restUntil.get(log.key) ?? 0)
      if (isResting || isUnderWay(log.key) || !this.found.has(log.key) || !this.#isStale(log, indexer.depth)) continue
      if (this.catalog.get(log.key)?.stamp === undefined) this.#begun.add(log.key)
      await indexer
        .update(log, () => this.#drain(indexer, [...underWay, log]))
        .finally(() => this.#begun.delete(log.key))
      const restMs = Math.min(MAX_REST_MS, (performance.now() - startedAt) * (this.#options.restFactor ?? 0))
      if (!this.catalog.get(log.key)?.totalsStamp) this.#restUntil.set(log.key, performance.now() + restMs)
      this.#mayHaveLosses ||= !this.found.has(log.key)
    }
  }

  /** Whether the index lacks something that the last scan saw, or holds something that is gone. */
  get isBehind(): boolean {
    return this.found.values().some((log) => this.#isStale(log)) || this.withIndex(() => this.index.needsScrub)
  }

  /**
   * Copies files and folders into the library. A log that is already in a watched folder opens where it is.
   * `onReadable` is told the first one's key if that can be opened before it is copied.
   */
  async importPaths(
    paths: string[],
    signal: AbortSignal,
    onReadable?: (key: string, from: string) => void,
  ): Promise<ImportResult> {
    const onProgress = (importing: LibraryStatus['importing']): void => {
      this.#importing = importing
      this.#options.onStatus?.()
    }
    const { importEach } = await import('./importing.ts')
    const result = await importEach(this, paths, { signal, onReadable, onProgress })
    this.#importing = undefined
    // An updated ZIP can have its logs in other places.
    for (const key of this.found.keys()) if (importOf(key)) this.found.delete(key)
    for (const sighting of this.imports.discover())
      if ('log' in sighting) this.found.set(sighting.log.key, sighting.log)
    this.#plan()
    return result
  }

  async removeImport(key: string): Promise<void> {
    const id = importOf(key) ?? fail('session-gone')
    await this.imports.remove(id)
    for (const other of this.found.keys()) if (importOf(other) === id) this.found.delete(other)
    this.#plan()
  }

  /** Tasks come first, so that a transcript which is in a watched folder too is listed as its task's. */
  *#sightings(under: string[] | undefined, covers: (path: string) => boolean): Generator<Sighting> {
    for (const [path, task] of this.#tasks) {
      const log = covers(path) && transcriptAt(path, task.origin, task.project)
      if (log) yield { log }
    }
    const { roots, ownRoots } = this
    const { data, homes } = this.#options.places
    for (const path of under ?? roots) {
      const root = roots.filter((folder) => isWithin(path, folder)).toSorted((a, b) => b.length - a.length)[0]
      if (root === undefined) continue
      const closed = [data, ...ownRoots, ...homes.filter((home) => isWithin(home, root))]
      yield* discover(path, { root, agents: this.#agents, closed })
    }
    if (under) return
    yield* this.imports.discover()
    for (const name of this.folders) if (!statsOf(name)) yield { problem: problem('missing-file', { name }) }
  }

  /** The next update compares the log with what was read of it. */
  doubt(key: string): void {
    const listed = this.catalog.get(key)
    if (listed) this.catalog.set({ ...listed, stamp: undefined })
    this.#options.onBehind?.()
  }

  #isStale({ key, stamp }: Found, depth: Depth = 'whole'): boolean {
    const listed = this.catalog.get(key)
    if (!listed || (listed.stamp !== stamp && (depth === 'whole' || listed.totalsStamp !== stamp))) return true
    // A fork's parent may be recorded after its log was read.
    return listed.entry.parentId === undefined && this.forks.parentIds.has(listed.entry.id ?? '')
  }

  #plan(): void {
    this.#mayHaveLosses = true
    this.#queue = [...this.found.values()]
      .filter((log) => this.#isStale(log))
      .toSorted((a, b) => a.modifiedMs - b.modifiedMs)
    this.#options.onStatus?.()
  }

  #vanished(): string[] {
    const keys = this.#scanned ? this.catalog.entries().map(({ key }) => key) : []
    return keys.filter((key) => !this.found.has(key))
  }

  /** Takes in what another process has written to the index. */
  #catchUp(): void {
    if (!this.index.isWriting && this.index.needsReopening) {
      this.index.reopen(false)
      this.#foreignVersion = undefined
      this.#restUntil.clear()
    }
    const version = this.index.foreignVersion
    if (version === this.#foreignVersion) return
    this.catalog.load()
    this.concerns.recount()
    this.#foreignVersion = version
    this.#plan()
    this.#options.onChange?.()
  }
}
