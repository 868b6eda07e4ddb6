import type { Remote, Served } from '#shared/api.ts'
import type { AppEvent } from '#shared/events.ts'
import type { KeepingApi } from '#shared/calls/keeping.ts'
import type { MessagingApi } from '#shared/calls/messaging.ts'
import { draftFor } from '#shared/drafts.ts'
import type { Check, Receipt, Undelivered } from '#shared/messaging.ts'
import type { Settings } from '#shared/settings.ts'
import type { Places } from '../places.ts'
import { throttle } from '../threads/throttle.ts'
import { messagingChecks } from './checks.ts'
import type { Connection } from './connection.ts'
import { Asks } from './asks.ts'
import { serveKeeping } from './keeping-service.ts'
import { LiveAnswers } from './live-answers.ts'
import { Messenger, type SendOptions } from './messenger.ts'
import { askAside, startSession } from './new-sessions.ts'
import { assemble } from './parts.ts'
import { ReceiptWatch } from './receipt-watch.ts'
import { asideRefusal } from './side-threads.ts'
import { undelivered } from './undelivered.ts'
import { until } from '../until.ts'
import type { LogFacts } from './session-logs.ts'

const EVENT_MS = 100
const NEW_LOG_MS = 5000

export interface MessagingOptions {
  places: Places
  settings: () => Settings
  logs: Remote<LogFacts>
  emit: (event: AppEvent) => void
}

export interface Messaging {
  api: Served<KeepingApi & MessagingApi>
  connection: Connection
  /** Some log has changed, or the folders that hold them. */
  logsChanged(): void
  checks(): Promise<Check[]>
}

export function serveMessaging({ places, settings, logs, emit }: MessagingOptions): Messaging {
  const linkChanged = throttle(EVENT_MS, () => emit({ kind: 'link-changed' }))
  const receiptsChanged = throttle(EVENT_MS, () => emit({ kind: 'receipts-changed' }))
  const parts = assemble(places, settings, logs, {
    onLink() {
      answers.update()
      linkChanged()
      receiptsChanged()
    },
    onPresence() {
      answers.update()
      linkChanged()
      receiptsChanged()
      watch.wake()
    },
    onAsks() {
      answers.update()
      linkChanged()
      asks.update()
    },
  })
  const { connection, store, find } = parts
  const messenger = new Messenger({
    ...parts,
    onReceipts() {
      receiptsChanged()
      watch.wake()
    },
  })
  const asks = new Asks(parts, emit)
  const answers: LiveAnswers = new LiveAnswers(connection, (key) => emit({ kind: 'answer-changed', key }))
  const watch: ReceiptWatch = new ReceiptWatch(messenger, (sessionId) => find(sessionId)?.stamp)
  void connection.keepUp()
  watch.wake()

  /** A new session is opened once its log has its first message, which is the first proof that both will last. */
  async function keyOf(receipt: Receipt): Promise<string | undefined> {
    const { id, sessionId } = receipt
    const isOver = async (): Promise<boolean> => !connection.host || id in (await logs.progress(sessionId, [id]))
    await until(isOver, NEW_LOG_MS)
    const key = find(sessionId)?.key
    if (key !== undefined) return key
    store.doubt(id)
    await connection.checkHomeAfresh()
    receiptsChanged()
    return undefined
  }

  /** Takes a text off the list of those not delivered, into a draft or for good. */
  function withdraw(id: string, into?: (item: Undelivered) => string): Undelivered | undefined {
    const item = undelivered(parts, asks).find((listed) => listed.id === id)
    const draft = item && into && { name: into(item), text: item.text }
    if (item?.from === 'message') store.withdraw(id, draft)
    if (item?.from === 'draft') store.withdrawDraft(id, draft)
    receiptsChanged()
    return item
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
    connection,
    checks: () => messagingChecks(parts),
    logsChanged() {
      watch.wake()
      asks.lookAgain()
      // The command line or the plugin may have sent something.
      receiptsChanged()
      if (connection.link.problem) connection.checkHome()
    },
    api: {
      ...serveKeeping(parts),
      link: () => connection.link,
      reconnect: () => connection.restart(),
      target: (sessionId) => messenger.target(sessionId),
      send: (message, draft) => fromDraft(draft, (options) => messenger.send(message, options)),
      sendAgain: (id) => messenger.sendAgain(id),
      undelivered: () => undelivered(parts, asks),
      takeBack: (id) => withdraw(id, draftFor)?.text,
      discard: (id) => void withdraw(id),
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
      followAnswers: (sessionId, signal) => answers.watch(sessionId, signal),
      liveAnswers: (sessionId) => answers.of(sessionId),
      unarchive: (sessionId) => messenger.unarchive(sessionId),
      cancelTurn: (sessionId) => messenger.cancelTurn(sessionId),
      removeParked: (sessionId, id) => messenger.removeParked(sessionId, id),
      startSession: (folder, text, draft) =>
        fromDraft(draft, (options) => startSession(messenger, folder, text, options)).then(keyOf),
      async asideRefusal(sessionId) {
        const { host, link } = connection
        return link.problem ?? (host && asideRefusal(host, await logs.standing(sessionId))) ?? null
      },
      askAside: (sessionId, question, atSeq, draft) =>
        fromDraft(draft, (options) => askAside(messenger, sessionId, question, atSeq, options)).then(keyOf),
      asks: () => asks.items,
      answer: (id, answer) => asks.answer(id, answer),
    },
  }
}
