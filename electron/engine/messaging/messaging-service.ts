import type { Remote, Served } from '#shared/api.ts'
import type { AppEvent } from '#shared/events.ts'
import type { KeepingApi } from '#shared/calls/keeping.ts'
import type { ComposingApi } from '#shared/calls/composing.ts'
import type { MessagingApi } from '#shared/calls/messaging.ts'
import { draftFor } from '#shared/drafts.ts'
import type { Check, Undelivered } from '#shared/messaging.ts'
import type { Settings } from '#shared/settings.ts'
import type { Places } from '../places.ts'
import { throttle } from '../threads/throttle.ts'
import { messagingChecks } from './checks.ts'
import type { Connection } from './connection.ts'
import { Asks } from './asks.ts'
import { serveKeeping } from './keeping-service.ts'
import { Commands } from './commands.ts'
import { serveComposing } from './composing-service.ts'
import { LeftOvers } from './left-overs.ts'
import { LiveAnswers } from './live-answers.ts'
import { Messenger, type SendOptions } from './messenger.ts'
import { NewSessions, type Begun } from './new-sessions.ts'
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
  /** Undefined until their record has been read. */
  tasks: () => Promise<{ id: string }[] | undefined>
  emit: (event: AppEvent) => void
}

export interface Messaging {
  api: Served<ComposingApi & KeepingApi & MessagingApi>
  connection: Connection
  /** Some log has changed, or the folders that hold them. */
  logsChanged(): void
  checks(): Promise<Check[]>
}

export function serveMessaging({ places, settings, logs, tasks, emit }: MessagingOptions): Messaging {
  const linkChanged = throttle(EVENT_MS, () => emit({ kind: 'link-changed' }))
  const receiptsChanged = throttle(EVENT_MS, () => emit({ kind: 'receipts-changed' }))
  const parts = assemble(places, settings, logs, {
    onLink() {
      void leftOvers.clear()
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
  const commands = new Commands(messenger)
  const sessions = new NewSessions(messenger, commands)
  const leftOvers: LeftOvers = new LeftOvers(parts)
  const asks = new Asks(parts, emit)
  const answers: LiveAnswers = new LiveAnswers(connection, (key) => emit({ kind: 'answer-changed', key }))
  const watch: ReceiptWatch = new ReceiptWatch(messenger, (sessionId) => find(sessionId)?.stamp)
  void connection.keepUp()
  watch.wake()

  /** A new session is opened once its log has its first message, which is the first proof that both will last. */
  async function keyOf({ sessionId, messageId: id }: Begun): Promise<string | undefined> {
    if (id === undefined) return find(sessionId)?.key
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
  async function withdraw(id: string, into?: (item: Undelivered) => string): Promise<Undelivered | undefined> {
    const item = undelivered(parts, asks, commands, await tasks()).find((listed) => listed.id === id)
    const draft = item && into && { name: into(item), text: item.text }
    if (item?.from === 'message') store.withdraw(id, draft)
    if (item?.from === 'draft') store.withdrawDraft(id, draft)
    receiptsChanged()
    emit({ kind: 'receipts-changed' })
    return item
  }

  const takings = new Map<string, Promise<boolean>>()
  function fromDraft<T>(name: string, send: (options: SendOptions) => Promise<T>): Promise<T> {
    const { promise, resolve } = Promise.withResolvers<boolean>()
    takings.set(name, promise)
    const imagesChanged = (): void => emit({ kind: 'receipts-changed' })
    const onTaken = (): void => {
      resolve(true)
      imagesChanged()
    }
    return send({ draft: { name, onTaken } }).finally(() => {
      resolve(false)
      takings.delete(name)
      imagesChanged()
    })
  }

  function begin(draft: string, make: (options: SendOptions) => Promise<Begun>): Promise<string | undefined> {
    return leftOvers.during(() => fromDraft(draft, make)).then(keyOf)
  }

  return {
    connection,
    checks: () => messagingChecks(parts),
    logsChanged() {
      watch.wake()
      asks.lookAgain()
      void leftOvers.clear()
      // A record that cannot be read is reported where the user sends, and in Diagnostics.
      commands.forgetRun().catch(() => {})
      // The command line or the plugin may have sent something.
      receiptsChanged()
      if (connection.link.problem) connection.checkHome()
    },
    api: {
      ...serveKeeping(parts),
      ...serveComposing(messenger, commands, emit),
      runCommand: (sessionId, line, draft) => fromDraft(draft, (options) => commands.run(sessionId, line, options)),
      branch: (sessionId, index, opening, draft) =>
        begin(draft, (options) => sessions.branch(sessionId, index, opening, options)),
      link: () => connection.link,
      reconnect: () => connection.restart(),
      target: (sessionId) => messenger.target(sessionId),
      send: (message, draft) => fromDraft(draft, (options) => messenger.send(message, options)),
      sendAgain: (id) => messenger.sendAgain(id),
      undelivered: async () => undelivered(parts, asks, commands, await tasks()),
      takeBack: async (id) => (await withdraw(id, draftFor))?.text,
      async discard(id) {
        await withdraw(id)
      },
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
      startSession: (folder, opening, draft) => begin(draft, (options) => sessions.start(folder, opening, options)),
      async asideRefusal(sessionId) {
        const { host, link } = connection
        return link.problem ?? (host && asideRefusal(host, await logs.standing(sessionId))) ?? null
      },
      askAside: (sessionId, question, turn, draft) =>
        begin(draft, (options) => sessions.askAside(sessionId, question, turn, options)),
      asks: () => asks.items,
      answer: (id, answer) => asks.answer(id, answer),
    },
  }
}
