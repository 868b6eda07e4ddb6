import { isDeepStrictEqual } from 'node:util'
import { ENGINE_CALLS, type EngineApi, type Remote, type Served } from '#shared/api.ts'
import { LIBRARY_CALLS, type LibraryApi } from '#shared/calls/library.ts'
import { SESSION_CALLS, type SessionApi } from '#shared/calls/session.ts'
import type { SettingsApi } from '#shared/calls/settings.ts'
import type { AppEvent } from '#shared/events.ts'
import type { Check } from '#shared/messaging.ts'
import type { PriceSettings } from '#shared/prices.ts'
import { serveAgents } from './agents/agents-service.ts'
import { agentChecks } from './agents/checks.ts'
import { serveLanding } from './agents/landing/landing-service.ts'
import { spawnedBy } from './agents/spawned.ts'
import { taskTranscripts } from './agents/task-transcripts.ts'
import { isAtWork } from './at-work.ts'
import { appChecks, problemReport, type FailedCall } from './diagnostics.ts'
import { serveInbox, type InboxNeeds } from './inbox/inbox-service.ts'
import { parseAddress } from '#shared/address.ts'
import { serveMessaging } from './messaging/messaging-service.ts'
import { SignInFile } from './messaging/sign-in-file.ts'
import { LOG_FACTS, type LogFacts } from './messaging/session-logs.ts'
import type { LibraryLinks, LibraryNeeds } from './library/library-service.ts'
import type { Places } from './places.ts'
import { pluginChecks, servePlugin } from './plugin-setup/plugin-service.ts'
import { markWhereUnreadBegins, ReadMarks } from './read-marks.ts'
import { replyText } from './reply.ts'
import { layoutChecks } from './rescue/checks.ts'
import { serveHealth, type HealthControls } from './rescue/health-service.ts'
import { Rescue } from './rescue/rescue.ts'
import { SettingsStore } from './settings/settings-store.ts'
import { LimitWatch } from './spending/limit-watch.ts'
import { workOf } from './spending/work.ts'
import type { Upstream } from './threads/channel.ts'
import { Supervisor } from './threads/supervisor.ts'
import type { ViewerControls, ViewerLinks } from './viewer/viewer-service.ts'

export interface Engine extends EngineApi, HealthControls, Pick<LibraryLinks, 'importsDone'> {
  /** Any call of the API, answered with the JSON of a `Reply`. */
  relay(method: string, ...args: unknown[]): string
  /** Returns once all that was said to the engine before has been heard. */
  flush(): void
  /** Whether anything runs, waits or is queued. */
  isAtWork(): boolean
}

/** What the engine asks of its host. */
export type EngineNeeds = Upstream & { checks(): Check[] }

/**
 * The engine keeps the settings, and talks to DSH and herdr. It passes all else to two reader threads: the viewer has
 * the open sessions, and the library has the index. It does no long work itself, so it always answers.
 */
export function serveEngine(places: Places, scripts: URL, host: Remote<EngineNeeds>): Served<Engine> {
  const tell = (event: AppEvent): void => void host.emit(event)
  const store = new SettingsStore(places.data)
  markWhereUnreadBegins(places.data)
  const inbox = serveInbox(() => inboxNeeds, tell)
  const emit = (event: AppEvent): void => {
    tell(event)
    inbox.hear(event)
    limits.hear(event)
  }

  const priceSettings = (): PriceSettings => ({ prices: store.values.prices, currency: store.values.currency })

  const needs: Served<LibraryNeeds> = {
    emit(event) {
      emit(event)
      if (event.kind !== 'library-changed') return
      viewer.call('relativesChanged').catch(() => {})
      messaging.logsChanged()
    },
    priceSettings,
    // A record that cannot be read is reported on the Agents screen.
    taskTranscripts: async () => (await taskTranscripts(agents.fleet)).transcripts,
  }
  const library = new Supervisor<LibraryApi & LibraryLinks>({
    thread: 'library',
    script: new URL('library.js', scripts),
    workerData: () => ({ places, folders: store.values.folders }),
    local: needs,
  })

  const links: Served<ViewerLinks> = {
    emit,
    priceSettings,
    locate: (key) => library.call('locate', key),
    relatives: (key) => library.call('relatives', key),
    doubt: (key) => library.call('doubt', key),
    tasksOf: (sessionId) => spawnedBy(agents.fleet, sessionId),
    touch: (key) => library.call('touch', key),
    hold: (forMs) => library.call('hold', forMs),
  }
  const viewer = new Supervisor<SessionApi & ViewerControls & LogFacts>({
    thread: 'viewer',
    script: new URL('viewer.js', scripts),
    workerData: () => ({ places, folders: store.values.folders }),
    local: links,
  })

  let lastFailure: FailedCall | undefined
  const messaging = serveMessaging({
    places,
    settings: () => store.values,
    logs: viewer.forward(LOG_FACTS),
    async tasks() {
      const fleet = await agents.api.fleet()
      return fleet.herdr && fleet.agents
    },
    emit,
  })
  const agents = serveAgents(
    () => store.values,
    (event) => {
      emit(event)
      if (event.kind === 'agents-changed') viewer.call('relativesChanged').catch(() => {})
    },
  )
  const work = workOf(messaging, agents, library.forward({ spenders: true, costBetween: true }))
  const limits: LimitWatch = new LimitWatch(
    places.data,
    () => store.values,
    work,
    () => emit({ kind: 'limits-changed' }),
  )
  const plugin = servePlugin(places)
  const logs = library.forward({
    findings: true,
    findingsOf: true,
    locate: true,
    lookAgain: true,
    repairLog: true,
    writePlan: true,
  })
  const rescue = new Rescue(places, messaging.connection, logs)
  const { repairCopy, ...health } = serveHealth(rescue, logs, emit)
  const inboxNeeds: InboxNeeds = {
    live: { ...messaging.api, ...agents.api },
    logs: library.forward({ digests: true, unread: true, markRead: true, activitySince: true }),
    limitRecords: () => limits.records,
    marks: new ReadMarks(places.data),
    firstTurnAfter: (key, time) => viewer.call('firstTurnAfter', key, time),
    usersDsh: (path) => rescue.dshFor(path).dsh,
  }
  const diagnostics = async (): Promise<Check[]> =>
    (
      await Promise.all([
        appChecks(places),
        host.checks(),
        limits.checks(),
        layoutChecks(rescue),
        messaging.checks(),
        pluginChecks(places),
        agentChecks(agents.fleet),
      ])
    ).flat()

  let applied = store.values
  async function applySettings(reconnect = false): Promise<void> {
    const before = applied
    const { folders, dshUrl } = (applied = store.values)
    const hasNewFolders = !isDeepStrictEqual(folders, before.folders)
    emit({ kind: 'settings-changed' })
    if (hasNewFolders) await Promise.all([library.call('setFolders', folders), viewer.call('setFolders', folders)])
    if (!isDeepStrictEqual(applied, before)) await agents.api.refreshFleet()
    if (reconnect || hasNewFolders || dshUrl !== before.dshUrl) await messaging.api.reconnect()
  }
  // A thread that is down takes the settings as it starts again.
  store.watch(() => void applySettings().catch(() => {}))

  const settings: Served<SettingsApi> = {
    settings: () => ({ values: store.values, problem: store.problem }),
    diagnostics,
    problemReport: async () => problemReport(await diagnostics(), lastFailure),
    async setSetting(name, value) {
      store.set(name, value)
      if (name === 'dshUrl') new SignInFile(places.data).takeFrom(parseAddress(String(value)))
      // The same address may have come with a new token.
      await applySettings(name === 'dshUrl')
    },
    async watchFolder(folder, isWatched) {
      const { folders } = store.values
      store.set('folders', isWatched ? [...folders, folder] : folders.filter((other) => other !== folder))
      await applySettings()
    },
  }

  const api: Served<EngineApi> = {
    ...viewer.forward(SESSION_CALLS),
    ...library.forward(LIBRARY_CALLS),
    ...settings,
    ...messaging.api,
    ...agents.api,
    ...serveLanding(agents.fleet),
    ...plugin,
    ...inbox.api,
    ...health,
    async removeImport(key) {
      // Windows cannot delete a file that is open.
      await viewer.call('closeImports')
      await library.call('removeImport', key)
    },
  }
  return {
    ...api,
    flush() {},
    importsDone: () => library.call('importsDone'),
    isAtWork: async () =>
      isAtWork(messaging.connection.link, await api.fleet(), library.forward({ showsWork: true }).showsWork),
    repairCopy,
    relay: (method, ...args) =>
      replyText(ENGINE_CALLS, api, method, args, ({ code, message }) => {
        if (code !== 'CANCELLED') lastFailure = { method, at: new Date().toISOString(), code, message }
      }),
  }
}
