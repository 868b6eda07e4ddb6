import { setTimeout } from 'node:timers/promises'
import type { Remote, Served } from '#shared/api.ts'
import type { SessionApi } from '#shared/calls/session.ts'
import { fail } from '#shared/errors.ts'
import { importOf } from '#shared/keys.ts'
import type { PriceSettings } from '#shared/prices.ts'
import type { SpawnedTask } from '#shared/session.ts'
import { SessionLogs, type LogFacts } from '../messaging/session-logs.ts'
import type { LibraryLinks } from '../library/library-service.ts'
import { snapshotAt } from '../library/progress.ts'
import type { Log } from '../log/log.ts'
import { DamagedModel } from '../log/stored-model.ts'
import { reportFile } from '../report/report-file.ts'
import { CALL_LIMIT, printReport } from '../report/report.ts'
import { markdownOf } from '../share/markdown.ts'
import { rowDocument, rowOf } from '../share/row.ts'
import { carriedBy } from '../views/carried.ts'
import { startingRow } from '../views/children.ts'
import { compactionAt, contextAt, messageAt } from '../views/context-size.ts'
import { detailOf } from '../views/detail.ts'
import { groupFailures } from '../views/failures.ts'
import { firstTurnAfter } from '../views/last-turn.ts'
import { summaryOf } from '../views/summary.ts'
import { turnCost } from '../views/turn-cost.ts'
import { ownText } from '../views/texts.ts'
import { rootsOf, type Places } from '../places.ts'
import type { Upstream } from '../threads/channel.ts'
import { throttle } from '../threads/throttle.ts'
import { FileHistory } from './changed-files.ts'
import { Follower } from './follower.ts'
import { Followers } from './followers.ts'
import { imageUrl } from './images.ts'
import type { OpenLog } from './open-log.ts'
import { overviewOf, shownTitle } from './overview.ts'

/** What the viewer asks of the engine. */
export type ViewerLinks = Upstream &
  Pick<LibraryLinks, 'locate' | 'relatives' | 'touch' | 'hold' | 'doubt'> & {
    tasksOf(sessionId: string): SpawnedTask[]
    priceSettings(): PriceSettings
  }

/** What the engine tells the viewer. */
export interface ViewerControls {
  /** The row of the first turn that ended after a time. */
  firstTurnAfter(key: string, time: number): number | undefined
  relativesChanged(): void
  closeImports(): void
  setFolders(folders: string[]): void
}

const EVENT_MS = 100
const READING_EVENT_MS = 400

export function serveViewer(
  places: Places,
  addedFolders: string[],
  engine: Remote<ViewerLinks>,
): Served<SessionApi & ViewerControls & LogFacts> {
  let folders = addedFolders
  const sessionLogs = new SessionLogs(
    () => rootsOf(places, folders),
    (key) =>
      engine.locate(key).then(
        ({ model }) => snapshotAt(model),
        () => undefined,
      ),
  )
  const history = new FileHistory(engine)
  const followers = new Followers(start)

  /** A session is readable without its relatives, so a library that is restarting is no error here. */
  async function link(key: string, open: OpenLog): Promise<boolean> {
    try {
      const { entry, parent, children } = await engine.relatives(key)
      return open.setRelatives({
        listed: entry && { origin: entry.origin, parentId: entry.parentId },
        parent,
        children: [...children, ...(entry?.id === undefined ? [] : await engine.tasksOf(entry.id))],
      })
    } catch {
      return false
    }
  }

  async function start(key: string): Promise<Follower> {
    const announce = (): void => void engine.emit({ kind: 'session-changed', key })
    const often = throttle(EVENT_MS, announce)
    // Each event makes the window ask and draw again, which would slow a long first read, and most of all its first rows.
    const seldom = throttle(READING_EVENT_MS, announce, performance.now())
    const holdIndexer = throttle(READING_EVENT_MS, () => {
      if (follower.progress.reading) engine.hold(1.5 * READING_EVENT_MS).catch(() => {})
    })
    const follower: Follower = new Follower(await engine.locate(key), {
      onChange: () => (follower.progress.reading?.cancelled === false ? seldom() : often()),
      onBusy: holdIndexer,
      onOpen: (open) => link(key, open),
      onWrite: () => void engine.touch(key).catch(() => {}),
      onDamagedModel: () => void engine.doubt(key).catch(() => {}),
    })
    return follower
  }

  async function using<T>(key: string, work: (open: OpenLog, follower: Follower) => T | Promise<T>): Promise<T> {
    const follower = await followers.get(key)
    try {
      return await work(await follower.current, follower)
    } catch (error) {
      if (!(error instanceof DamagedModel)) throw error
      // The follower comes to the same page, and reads the log instead.
      return setTimeout(EVENT_MS).then(() => using(key, work))
    }
  }

  /** For what looks at every row that has been read. A page of rows need not wait for it. */
  function usingAll<T>(key: string, work: (open: OpenLog) => T | Promise<T>): Promise<T> {
    return using(key, (open) => open.log.loaded.then(() => work(open)))
  }

  /** For what would be wrong if it covered only a part of the log. */
  function usingWhole<T>(key: string, work: (log: Log, open: OpenLog) => T | Promise<T>): Promise<T> {
    return using(key, async (_first, follower) => {
      for (;;) {
        const open = await follower.current
        await open.log.loaded
        const { reading } = follower.progress
        if (!reading) return work(open.log, open)
        if (reading.cancelled) fail('partly-read')
        await setTimeout(EVENT_MS)
      }
    })
  }

  return {
    openSession: (key, signal) => followers.subscribe(key, signal),
    overview: (key) => using(key, overviewOf),
    ledger: (key, view, from, count) => using(key, ({ ledger, children }) => ledger.page(view, from, count, children)),
    indexOf: (key, view, rowId) => using(key, ({ ledger }) => ledger.indexOf(view, rowId)),
    neighbour: (key, view, of, step, what) => using(key, ({ ledger }) => ledger.neighbour(view, of, step, what)),
    conversation: (key, view, from, count) =>
      using(key, ({ conversation, children }) => conversation.page(view, from, count, children)),
    placeInConversation: (key, view, rowId) => using(key, ({ conversation }) => conversation.placeOf(view, rowId)),
    neighbourInConversation: (key, view, of, step) =>
      using(key, ({ conversation }) => conversation.neighbour(view, of, step)),
    firstTurnAfter: (key, time) => usingWhole(key, (log) => firstTurnAfter(log.session, time)),
    agenda: (key) => usingAll(key, ({ agenda, children }) => agenda.read(children)),
    textOfRow: (key, rowId) => using(key, ({ log }) => ownText(log, log.session.rows[rowId] ?? fail('row-gone'))),
    detail: (key, rowId) =>
      using(key, ({ log, children }) => history.withSubagents(key, log, detailOf(log, rowId, children))),
    image: (key, attachmentId) => using(key, (_open, { location }) => imageUrl(location, places.homes, attachmentId)),
    timeline: (key, query) => usingAll(key, (open) => open.layout(query.inherited).cut(query)),
    turnCost: (key, rowId) => using(key, async ({ log }) => turnCost(log.session, rowId, await engine.priceSettings())),
    carried: (key, count) => usingWhole(key, async (log) => carriedBy(log, count, await engine.priceSettings())),
    summary: (key) => usingAll(key, (open) => open.derive('summary', () => summaryOf(open.log.session))),
    sessionFailures: (key, withBenign, isLoaded) =>
      usingAll(key, ({ log }) => groupFailures(log.session, withBenign, isLoaded)),
    find: (key, text, filter, signal) => usingAll(key, (open) => open.find(text, filter, signal)),
    modelContext: (key, rowId, count) => usingWhole(key, (log) => contextAt(log, rowId, count)),
    message: (key, position) => using(key, ({ log }) => messageAt(log, position)),
    compaction: (key, rowId, count) => usingWhole(key, (log) => compactionAt(log, rowId, count)),
    changedFiles: (key, text) => usingWhole(key, (log) => history.files(key, log, text)),
    fileEdits: (key, path, from, count) => usingWhole(key, (log) => history.edits(key, log, path, from, count)),
    shared: (key, sharing, options) =>
      usingWhole(key, async (log, open) => {
        if (sharing.what !== 'session') return markdownOf(await rowDocument(log, sharing, options, shownTitle(open)))
        const { exportOf, familyOf } = await import('./export.ts')
        const prices = await engine.priceSettings()
        return exportOf(await familyOf({ library: engine, places, prices }, key, open), sharing, options)
      }),
    referredRow: (key, reference) => usingWhole(key, ({ session }) => rowOf(session, reference)),
    startingRow: (key, childKey) =>
      usingWhole(key, (log, { children }) => startingRow(log.session, children, childKey)),
    report: (key) =>
      using(key, async ({ source }) =>
        printReport(await reportFile(source, { limit: CALL_LIMIT.default, salvage: true })),
      ),
    cancelReading: async (key) => (await followers.get(key)).cancel(),
    resumeReading: async (key) => (await followers.get(key)).resume(),

    async relativesChanged() {
      for (const [key, follower] of followers.all()) {
        const open = await follower.then(({ current }) => current).catch(() => undefined)
        if (open && (await link(key, open))) void engine.emit({ kind: 'session-changed', key })
      }
    },
    ...sessionLogs.facts,
    setFolders(changed) {
      folders = changed
    },
    closeImports() {
      for (const [key] of followers.all()) if (importOf(key)) followers.close(key)
    },
  }
}
