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
import { Messenger, type SendOptions } from './messenger.ts'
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
    onLink() {
      linkChanged()
      receiptsChanged()
    },
    onPresence() {
      linkChanged()
      receiptsChanged()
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
    const key = find(sessionId)?.key
    if (key === undefined) await connection.checkHomeAfresh()
    return key
  }

  const takings = new Map<string, Promise<boolean>>()
  function fromDraft<T>(name: string, send: (options: SendOptions) => Promise<T>): Promise<T> {
    const { promise, resolve } = Promise.withResolvers<boolean>()
    takings.set(name, promise)
    return send({ draft: { name, onTaken: () => resolve(true) } }).finally(() => {
      resolve(false)
      takings.delete(name)
    })
  }

  return {
    checks: () => harnessChecks(parts),
    logsChanged() {
      watch.wake()
      inbox.lookAgain()
      // The command line or the plugin may have sent something.
      receiptsChanged()
      if (connection.link.problem) connection.checkHome()
    },
    api: {
      link: () => connection.link,
      reconnect: () => connection.restart(),
      target: (sessionId) => messenger.target(sessionId),
      send: (message, draft) => fromDraft(draft, (options) => messenger.send(message, options)),
      sendAgain: (id) => messenger.sendAgain(id),
      dismissMessage(id) {
        store.dismiss(id)
        receiptsChanged()
      },
      receipts: (sessionId) => store.of(sessionId).map((receipt) => messenger.asItStands(receipt)),
      sessionNamed: (sessionId) => logs.context(sessionId),
      async placeOf(id) {
        const sessionId = store.get(id)?.sessionId ?? ''
        const key = find(sessionId)?.key
        return key === undefined ? undefined : { key, rowId: (await logs.progress(sessionId, [id]))[id]?.rowId }
      },
      draft: (name) => store.draft(name),
      saveDraft: (name, text) => store.saveDraft(name, text),
      draftTaken: (name) => takings.get(name) ?? false,
      cancelTurn: (sessionId) => messenger.cancelTurn(sessionId),
      removeParked: (sessionId, id) => messenger.removeParked(sessionId, id),
      startSession: (folder, text, draft) =>
        fromDraft(draft, (options) => startSession(messenger, folder, text, options)).then(keyOf),
      askAside: (sessionId, question, atSeq, draft) =>
        fromDraft(draft, (options) => askAside(messenger, sessionId, question, atSeq, options)).then(keyOf),
      inbox: () => inbox.items,
      answer: (id, answer) => inbox.answer(id, answer),
    },
  }
}
