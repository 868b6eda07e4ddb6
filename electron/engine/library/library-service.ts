import { setTimeout } from 'node:timers/promises'
import type { Remote, Served } from '#shared/api.ts'
import type { LibraryApi } from '#shared/calls/library.ts'
import { compareCosts } from '#shared/cost.ts'
import type { AppEvent } from '#shared/events.ts'
import { fail, toProblem, type Problem } from '#shared/errors.ts'
import type { FileHealth } from '#shared/health.ts'
import { fileOf, folderOf } from '#shared/keys.ts'
import type { ImportResult, Page, SessionEntry, TaskTranscript } from '#shared/library.ts'
import { can } from '#shared/origin.ts'
import type { PriceSettings } from '#shared/prices.ts'
import { planner, type Planner } from '../health/repair.ts'
import type { Spender } from '#shared/spending.ts'
import { DocumentBuilder } from '../share/builder.ts'
import { addGroup } from '../share/failures.ts'
import { markdownOf } from '../share/markdown.ts'
import { isWithin, type Places } from '../places.ts'
import { ReadMarks } from '../read-marks.ts'
import type { Upstream } from '../threads/channel.ts'
import { throttle } from '../threads/throttle.ts'
import { withExtraCost } from '../views/concerns/extra-cost.ts'
import { Costs } from './costs.ts'
import { failuresCsv } from './csv.ts'
import { Digester, type UnreadApi } from './digests.ts'
import { setDismissed } from './dismissals.ts'
import { pathOf } from './discovery.ts'
import { failureGroups, failureTable, occurrencesOf } from './failures.ts'
import { newestFirst } from './family.ts'
import { healthOf, healthOfSession } from './health.ts'
import { importDetails } from './import-details.ts'
import { importAt } from './import-records.ts'
import { Library } from './library.ts'
import type { Location } from './location.ts'
import { modelPlaceOf } from './progress.ts'
import { search, searchedTools } from './search.ts'
import { listItems, tableRows } from './session-list.ts'
import { sourcesOfOccurrence } from './sources.ts'
import { spendersOf } from './spenders.ts'
import { usageTable } from './usage.ts'
import { Watcher } from './watcher.ts'

export interface Relatives {
  /** The session itself, once it has been indexed. */
  entry: SessionEntry | undefined
  parent: SessionEntry | undefined
  children: SessionEntry[]
}

/** What the other threads ask of the library. */
export interface LibraryLinks extends Planner, UnreadApi {
  /** The files with findings for any DSH, and how many were checked. */
  findings(): { checked: number; files: FileHealth[] }
  findingsOf(key: string): FileHealth | undefined
  /** Returns once the index has what is on the disk now. */
  lookAgain(): void
  /** Returns once the imports that are under way have ended. */
  importsDone(): void
  locate(key: string): Location
  relatives(key: string): Relatives
  /** An open session has changed, whether or not its folder is watched. */
  touch(key: string): void
  /** What the index has of a session proved damaged. */
  doubt(key: string): void
  /** The user is waiting for a log to be read, so indexing pauses for a moment. */
  hold(forMs: number): void
  setFolders(folders: string[]): void
  spenders(query: { atWork: string[]; since: number }): Spender[]
  /** Whether the logs show work under way: a turn that has moved since then, or a job of a session that is loaded. */
  showsWork(loaded: string[], since: number): boolean
}

/** What the library asks of the engine. */
export type LibraryNeeds = Upstream & { taskTranscripts(): TaskTranscript[]; priceSettings(): PriceSettings }

const EVENT_MS = 250
const FAR_BEHIND = 1000
const FAR_BEHIND_EVENT_MS = 1000
const CHOICES = 50
const FAILURE_GROUPS = 2000
const CONCERNS = 2000
const USAGE_ROWS = 2000

function page<T>(items: T[], start: number, count: number): Page<T> {
  return { total: items.length, items: items.slice(start, start + count) }
}

export function serveLibrary(
  places: Places,
  folders: string[],
  engine: Remote<LibraryNeeds>,
): Served<LibraryApi & LibraryLinks> {
  const emit = (event: AppEvent): void => void engine.emit(event)
  // Each event has the whole list sorted again, which would slow the first indexing of a large home.
  let isFarBehind = false
  const announce = (): void => {
    isFarBehind = (library.status.waiting ?? 0) > FAR_BEHIND
    emit({ kind: 'library-changed' })
  }
  const [often, seldom] = [throttle(EVENT_MS, announce), throttle(FAR_BEHIND_EVENT_MS, announce)]
  const onChange = (): void => (isFarBehind ? seldom() : often())
  let lastStatus = ''
  const onStatus = throttle(EVENT_MS, () => {
    const now = JSON.stringify(status())
    if (now !== lastStatus) emit({ kind: 'status-changed' })
    lastStatus = now
  })
  let heldUntil = 0
  const giveWay = async (): Promise<void> => {
    while (performance.now() < heldUntil) await setTimeout(heldUntil - performance.now())
  }
  const library = new Library({
    places,
    folders,
    tasks: () => engine.taskTranscripts(),
    restFactor: 10,
    listsFirst: true,
    onChange,
    onStatus,
    giveWay,
    onBehind: () => queueMicrotask(() => void watcher.update()),
  })
  const { index, catalog } = library
  const costs = new Costs(library)
  const digester = new Digester(library, costs, new ReadMarks(places.data))
  const watcher: Watcher = new Watcher(library)
  const firstScan = watcher.sweep()
  let cutShort: Problem[] = []
  const tidied = library.imports
    .tidy()
    .then(
      (problems) => (cutShort = problems),
      (error: unknown) => (cutShort = [toProblem(error)]),
    )
    .then(onStatus)

  const importing = new Map<AbortController, Promise<ImportResult>>()
  async function importPaths(paths: string[], signal: AbortSignal): Promise<ImportResult> {
    await Promise.all([firstScan, tidied])
    cutShort = []
    const result = await library.importPaths(paths, signal, (shown, from) =>
      emit({ kind: 'import-readable', shown, from }),
    )
    void watcher.update()
    return result
  }

  function status(): ReturnType<LibraryApi['status']> {
    const { problems, ...rest } = library.status
    return { ...rest, problems: [...(watcher.problem ? [watcher.problem] : []), ...cutShort, ...problems] }
  }

  return {
    status,
    async list(query, start, count) {
      const settings = await engine.priceSettings()
      const shown = page(listItems(catalog, query), start, count)
      const sessions = shown.items.filter((item) => item.kind === 'session')
      const paid = await costs.ofSessions(
        sessions.map(({ entry }) => entry),
        settings,
      )
      for (const [at, item] of sessions.entries())
        Object.assign(item, { cost: paid[at]!.total, isUnread: digester.isUnread(item.entry) })
      return shown
    },
    listIndexOf: (query) => listItems(catalog, query).findIndex(({ id }) => id === query.selected),
    async table({ sortBy, ...query }, start, count) {
      const settings = await engine.priceSettings()
      if (sortBy !== 'cost') {
        const { total, items } = page(tableRows(catalog, { ...query, sortBy }), start, count)
        return { total, items: await costs.priced(items, settings) }
      }
      const newest = tableRows(catalog, { ...query, sortBy: 'lastAt', descending: true })
      const all = await costs.priced(newest, settings)
      return page(
        all.toSorted((a, b) => (query.descending ? -1 : 1) * compareCosts(a.cost, b.cost)),
        start,
        count,
      )
    },
    recipients: (text) =>
      catalog
        .distinct(catalog.entries().filter((entry) => can(entry, 'message')))
        .filter(
          ({ kind, title = '', problem }) =>
            !problem && kind !== 'subagent' && title.toLowerCase().includes(text.toLowerCase()),
        )
        .toSorted(newestFirst)
        .slice(0, CHOICES),
    projects() {
      const live = catalog.family.roots.filter((entry) => can(entry, 'message'))
      return [...new Set(live.flatMap((entry) => catalog.projectOf(entry) ?? []))].slice(0, CHOICES)
    },
    search: (text, limit, filter) =>
      library.withIndex(() => search(index, catalog, text, { ...filter, limit, shared: true })),
    searchedTools: () => library.withIndex(() => searchedTools(index)),
    failures: (filter) => library.withIndex(() => failureTable(index, catalog, filter, FAILURE_GROUPS)),
    async concerns(key) {
      const settings = await engine.priceSettings()
      const { concerns, borneOut } = library.withIndex(() => library.concerns.of(key))
      return { concerns: await Promise.all(concerns.map((concern) => withExtraCost(concern, settings))), borneOut }
    },
    async allConcerns(filter) {
      const settings = await engine.priceSettings()
      const { total, items } = page(
        library.withIndex(() => library.concerns.list(filter)),
        0,
        CONCERNS,
      )
      for (const item of items) item.concern = await withExtraCost(item.concern, settings)
      return { total, items }
    },
    dismissConcern(id, isDismissed) {
      setDismissed(places.data, id, isDismissed)
      library.withIndex(() => library.concerns.recount())
      announce()
    },
    failuresCsv: (filter) => library.withIndex(() => failuresCsv(index, failureGroups(index, catalog, filter))),
    occurrences: (filter, cause) => library.withIndex(() => occurrencesOf(index, catalog, filter, cause)),
    async failuresMarkdown(filter, cause, options) {
      const builder = await DocumentBuilder.start(options)
      const { total, items } = library.withIndex(() => occurrencesOf(index, catalog, filter, cause))
      const listed = items.map((item) => ({ ...item, sources: sourcesOfOccurrence(index, catalog, item) }))
      addGroup(builder, cause, total, listed)
      return markdownOf(builder.document)
    },
    usage: async (query) => usageTable(library, query, await engine.priceSettings(), USAGE_ROWS),
    async sessionCost(key) {
      const settings = await engine.priceSettings()
      const entry = catalog.get(key)?.entry
      return entry ? (await costs.ofSessions([entry], settings))[0]! : null
    },
    taskCosts: async (taskIds) => costs.ofTasks(taskIds, await engine.priceSettings()),
    costBetween: async (dates) => costs.between(dates, await engine.priceSettings()),
    digests: async (ids) => digester.digests(ids, await engine.priceSettings()),
    unread: (key) => digester.unread(key),
    markRead(marks, andOlder) {
      digester.markRead(marks, andOlder)
      announce()
    },
    activitySince: async (from) => digester.activitySince(from, await engine.priceSettings()),
    ...planner,
    findingsOf: (key) => healthOfSession(library, key),
    lookAgain: () => watcher.sweep().then(() => watcher.update()),
    async findings() {
      const files = await healthOf(library)
      return { checked: files.length, files: files.filter(({ findings }) => findings.length > 0) }
    },
    sessionsWithId: (id) =>
      catalog
        .entries()
        .filter((entry) => entry.id === id)
        .toSorted((a, b) => Number(can(b, 'message')) - Number(can(a, 'message'))),

    importPaths(paths) {
      const stop = new AbortController()
      const done = importPaths(paths, stop.signal).finally(() => importing.delete(stop))
      importing.set(stop, done)
      return done
    },
    cancelImports() {
      for (const stop of importing.keys()) stop.abort()
    },
    async importsDone() {
      await Promise.allSettled(importing.values())
    },
    importDetails: (key) => importDetails(library, key),
    async removeImport(key) {
      await library.removeImport(key)
      void watcher.update()
    },

    async locate(key) {
      const model = library.withIndex(() => modelPlaceOf(index, catalog.get(key)?.id))
      const folder = folderOf(key)
      if (folder !== undefined) {
        const isWatched = library.roots.some((root) => isWithin(folder, root))
        return isWatched ? { folder, origin: { kind: 'live' }, model } : fail('session-gone')
      }
      const imports = library.imports.folder
      const imported = importAt(imports, key)
      if (imported) return { source: imported.source, origin: imported.origin, imports, key, model }
      await firstScan
      const file = fileOf(key)
      if (file !== undefined && !library.found.has(key)) {
        // The Agents screen can know of a transcript a moment before the library does.
        await library.scan([file, ...(await library.askTasks())])
        watcher.touch(file)
      }
      const { source, origin } = library.found.get(key) ?? fail('session-gone')
      if (file === undefined) fail('session-gone')
      return origin.kind === 'loose' ? { file, source, origin, model } : { file, origin, model }
    },
    relatives: (key) =>
      library.withIndex(() => ({
        entry: catalog.get(key)?.entry,
        parent: catalog.family.parents.get(key),
        children: catalog.childrenOf(key),
      })),
    touch(key) {
      const path = pathOf(key)
      if (path !== undefined) watcher.touch(path)
    },
    doubt: (key) => library.doubt(key),
    spenders: async (query) => spendersOf(library, costs, query, await engine.priceSettings()),
    showsWork: (loaded, since) =>
      catalog
        .entries()
        .filter((entry) => can(entry, 'count'))
        .some(
          ({ id = '', ending, lastAt = 0, inBackground }) =>
            (ending === 'open' && lastAt >= since) || (inBackground > 0 && loaded.includes(id)),
        ),
    hold(forMs) {
      heldUntil = performance.now() + forMs
    },
    setFolders(changed) {
      library.folders = changed
      void watcher.sweep()
    },
  }
}
