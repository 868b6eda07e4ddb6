import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Remote } from '#shared/api.ts'
import { AppError, fail, toProblem, type Problem } from '#shared/errors.ts'
import type { Outgoing, Presence, Receipt } from '#shared/messaging.ts'
import type { Settings } from '#shared/settings.ts'
import type { Found } from '../library/discovery.ts'
import type { Places } from '../places.ts'
import type { Connection } from './connection.ts'
import type { Host } from './host.ts'
import type { MessageStore } from './message-store.ts'
import { checkText, framed, isAsleep, refusalFor, tidied } from './policy.ts'
import { isSideThread, secureSideThread } from './side-threads.ts'
import { until } from '../until.ts'
import type { LogFacts } from './session-logs.ts'

/** DSH writes its log within a moment of accepting. A message that is not there by now is in doubt. */
const CONFIRM_MS = 10_000
/** Once DSH answers again, a message that reached it before is in the log within this time. */
const CATCH_UP_MS = 2000

export interface MessengerParts {
  connection: Connection
  store: MessageStore
  logs: Remote<LogFacts>
  /** A session's log, by DSH's id. */
  find: (sessionId: string) => Found | undefined
  places: Places
  settings: () => Settings
  onReceipts?: () => void
}

export interface SendOptions {
  /** The draft that the text comes from. */
  draft?: { name: string; onTaken: () => void }
  wrap?: (text: string) => string
  /** For the first message of a new session: where that works. DSH can lose a session that it has just made. */
  folder?: string
}

/** Sends messages, and keeps their receipts in line with what the targets' logs prove. */
export class Messenger {
  readonly parts: MessengerParts
  /** The prompts that DSH has not replied to yet, by their ids. */
  readonly #awaited = new Map<string, Promise<unknown>>()

  constructor(parts: MessengerParts) {
    this.parts = parts
  }

  async target(sessionId: string): Promise<{ presence: Presence | undefined; refusal: Problem | undefined }> {
    const { connection, settings } = this.parts
    const { host } = connection
    if (!host || host.isStalled) return { presence: undefined, refusal: connection.link.problem }
    const row = await host.row(sessionId)
    const presence = host.presence(sessionId)
    const known = row && { ...row, isArchived: host.isArchived(sessionId) }
    // Without the target's log there could be no receipt, and to the user the cause is the home, not the session.
    return {
      presence: row && presence,
      refusal: connection.link.problem ?? refusalFor(sessionId, known, presence, settings()),
    }
  }

  /** A refusal leaves the target and the record untouched. Any other ending leaves a receipt. */
  async send(message: Outgoing, { draft, wrap, folder }: SendOptions = {}): Promise<Receipt> {
    const { store, logs, settings } = this.parts
    checkText(message, settings())
    const host = await this.#admitToSend(message.sessionId)
    const text = tidied(message.text)
    const isFramed = message.fromId !== undefined && settings().frameMessages
    const delivered = isFramed ? framed(message, (await logs.context(message.fromId!)).title) : (wrap?.(text) ?? text)
    const receipt: Receipt = { ...message, text, id: randomUUID(), sentAt: Date.now(), state: 'sent' }
    const typed = draft && { name: draft.name, text: message.text }
    store.add(receipt, delivered, typed, folder)
    draft?.onTaken()
    await this.#deliver(host, receipt, delivered, () => store.withdraw(receipt.id, typed))
    return store.get(receipt.id)!
  }

  /**
   * A killed DSH leaves its turn open in the log until the session is next loaded. That it was interrupted is inferred,
   * and so not stored: the log has the last word.
   */
  asItStands(receipt: Receipt): Receipt {
    if (receipt.state !== 'read' || receipt.ending !== undefined) return receipt
    const { host, link } = this.parts.connection
    const isOver = host
      ? host.has(receipt.sessionId) && isAsleep(host.presence(receipt.sessionId))
      : link.problem?.reason === 'dsh-unreachable'
    return isOver ? { ...receipt, ending: 'interrupted' } : receipt
  }

  /**
   * The first copy may still be with a DSH that was frozen or is loading the session, and DSH's own check for repeats
   * misses one that is starting its turn. So DSH is first given time to log what it has.
   */
  async sendAgain(id: string): Promise<void> {
    const { store, connection, find } = this.parts
    const receipt = store.get(id) ?? fail('not-parked')
    const { sessionId } = receipt
    const folder = store.folderOf(id)
    if (folder !== undefined && !find(sessionId)) await (await connection.require()).protocol.create(sessionId, folder)
    const host = await this.#admitToSend(sessionId)
    await this.#awaited.get(id)?.catch(() => {})
    await host.load(sessionId)
    const isProved = async (): Promise<boolean> => {
      await this.settle([receipt])
      return store.get(id)?.state !== 'unconfirmed'
    }
    if (await until(isProved, CATCH_UP_MS)) return
    // Silence counts only from a DSH that was not frozen again meanwhile.
    await host.load(sessionId)
    await this.settle([receipt])
    const delivered = store.claim(id)
    if (delivered !== undefined) await this.#deliver(host, receipt, delivered, () => store.doubt(id))
  }

  /** Looks in the logs for what became of some messages. */
  async settle(receipts: Receipt[]): Promise<void> {
    const { store, logs, onReceipts } = this.parts
    for (const [sessionId, sent] of Map.groupBy(receipts, (receipt) => receipt.sessionId)) {
      const proved = await logs.progress(
        sessionId,
        sent.map(({ id }) => id),
      )
      for (const { id } of sent) {
        const before = store.get(id)
        const progress = proved[id]
        if (!before) continue
        if (progress) store.advance(id, progress)
        else if (Date.now() - before.sentAt > CONFIRM_MS) store.doubt(id)
        if (JSON.stringify(store.get(id)) !== JSON.stringify(before)) onReceipts?.()
      }
    }
  }

  async cancelTurn(sessionId: string): Promise<void> {
    await (await this.parts.connection.require()).protocol.cancel(sessionId)
  }

  async unarchive(sessionId: string): Promise<void> {
    await (await this.parts.connection.require()).protocol.extras?.unarchive(sessionId)
  }

  /** DSH changes only the queues of a loaded session. Loading one starts no turn. */
  async removeParked(sessionId: string, id: string): Promise<void> {
    const host = await this.#admit(sessionId)
    if (isAsleep(host.presence(sessionId))) await host.load(sessionId)
    await host.protocol.removeParked(sessionId, id)
  }

  async #admit(sessionId: string): Promise<Host> {
    const host = await this.parts.connection.require()
    const { refusal } = await this.target(sessionId)
    if (refusal) throw new AppError(refusal)
    return host
  }

  async #admitToSend(sessionId: string): Promise<Host> {
    const host = await this.#admit(sessionId)
    if (isSideThread(this.parts, sessionId, await this.parts.logs.standing(sessionId)))
      await secureSideThread(this.parts, host, sessionId)
    return host
  }

  async #deliver(host: Host, { id, sessionId, mode }: Receipt, text: string, onRefusal: () => void): Promise<void> {
    const { store, onReceipts } = this.parts
    onReceipts?.()
    const reply = host.protocol.prompt(id, sessionId, mode, text).finally(() => this.#awaited.delete(id))
    this.#awaited.set(id, reply)
    try {
      // A slow call is left to go on, since DSH may be loading a long session.
      const isLate = await Promise.race([reply.then(() => false), setTimeout(CONFIRM_MS, true, { ref: false })])
      if (isLate) store.doubt(id)
    } catch (error) {
      const { reason } = toProblem(error)
      // With no reply, or one that makes no sense, DSH may have taken it. Only the log can tell.
      if (reason === 'dsh-no-reply' || reason === 'dsh-unknown-reply') return store.doubt(id)
      onRefusal()
      throw error
    } finally {
      onReceipts?.()
    }
  }
}
