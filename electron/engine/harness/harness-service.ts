import { setTimeout } from 'node:timers/promises'
import type { AppEvent, Remote, Served } from '#shared/api.ts'
import type { HarnessApi } from '#shared/harness-api.ts'
import type { Check } from '#shared/harness.ts'
import type { Settings } from '#shared/settings.ts'
import { findSession, type Found } from '../library/discovery.ts'
import { rootsOf, type Places } from '../places.ts'
import { throttle } from '../threads/throttle.ts'
import { harnessChecks } from './checks.ts'
import { Inbox } from './inbox.ts'
import { Messenger } from './messenger.ts'
import { askAside, startSession } from './new-sessions.ts'
import { assemble } from './parts.ts'
import { ReceiptWatch } from './receipt-watch.ts'
import type { Testimony } from './witness.ts'

const EVENT_MS = 100
const NEW_LOG = { looks: 50, everyMs: 100 }

export interface HarnessOptions {
  places: Places
  settings: () => Settings
  logs: Remote<Testimony>
  emit: (event: AppEvent) => void
}

export interface Harness {
  api: Served<HarnessApi>
  /** Some log has changed, or the folders that hold them. */
  logsChanged(): void
  checks(): Promise<Check[]>
}

export function serveHarness({ places, settings, logs, emit }: HarnessOptions): Harness {
  const find = (sessionId: string): Found | undefined => findSession(rootsOf(places, settings().folders), sessionId)
  const linkChanged = throttle(EVENT_MS, () => emit({ kind: 'link-changed' }))
  const receiptsChanged = throttle(EVENT_MS, () => emit({ kind: 'receipts-changed' }))
  const parts = assemble(places, settings, logs, {
    onLink: linkChanged,
    onPresence() {
      linkChanged()
      watch.wake()
    },
    onAsks() {
      linkChanged()
      inbox.update()
    },
  })
  const { connection, store } = parts
  const messenger = new Messenger({
    ...parts,
    onReceipts() {
      receiptsChanged()
      watch.wake()
    },
  })
  const inbox = new Inbox(connection, logs, emit)
  const watch: ReceiptWatch = new ReceiptWatch(messenger, (sessionId) => find(sessionId)?.stamp)
  void connection.keepUp()
  watch.wake()

  async function keyOf(sessionId: string): Promise<string | undefined> {
    for (let look = 0; look < NEW_LOG.looks && !find(sessionId); look++) await setTimeout(NEW_LOG.everyMs)
    return find(sessionId)?.key
  }

  return {
    checks: () => harnessChecks(parts),
    logsChanged() {
      watch.wake()
      // The command line may have sent something.
      receiptsChanged()
      if (connection.link.problem) connection.checkHome()
    },
    api: {
      link: () => connection.link,
      reconnect: () => connection.restart(),
      target: (sessionId) => messenger.target(sessionId),
      send: (message) => messenger.send(message),
      sendAgain: (id) => messenger.sendAgain(id),
      forgetMessage(id) {
        if (store.get(id)?.state === 'unconfirmed') store.remove(id)
        receiptsChanged()
      },
      receipts: (sessionId) => store.to(sessionId),
      async placeOf(id) {
        const sessionId = store.get(id)?.sessionId ?? ''
        const key = find(sessionId)?.key
        return key === undefined ? undefined : { key, rowId: (await logs.progress(sessionId, [id]))[id]?.rowId }
      },
      draft: (name) => store.draft(name),
      saveDraft: (name, text) => store.saveDraft(name, text),
      cancelTurn: (sessionId) => messenger.cancelTurn(sessionId),
      removeParked: (sessionId, id) => messenger.removeParked(sessionId, id),
      startSession: async (folder, text) => keyOf(await startSession(messenger, folder, text)),
      askAside: async (sessionId, question, atSeq) => keyOf(await askAside(messenger, sessionId, question, atSeq)),
      inbox: () => inbox.items,
      answer: (id, answer) => inbox.answer(id, answer),
    },
  }
}
