import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Remote } from '#shared/api.ts'
import { AppError, fail, toProblem, type Problem } from '#shared/errors.ts'
import type { Outgoing, Presence, Receipt } from '#shared/harness.ts'
import type { Settings } from '#shared/settings.ts'
import type { Connection } from './connection.ts'
import type { Host } from './host.ts'
import type { MessageStore } from './message-store.ts'
import { checkText, framed, isAsleep, refusalFor, tidied } from './policy.ts'
import type { Testimony } from './witness.ts'

/** DSH writes its log within a moment of accepting. A message that is not there by now is in doubt. */
const CONFIRM_MS = 10_000

export interface MessengerParts {
  connection: Connection
  store: MessageStore
  logs: Remote<Testimony>
  settings: () => Settings
  onReceipts?: () => void
}

export interface SendOptions {
  /** The draft that the text comes from. */
  draft?: { name: string; onTaken: () => void }
  wrap?: (text: string) => string
}

/** Sends messages, and keeps their receipts in line with what the targets' logs prove. */
export class Messenger {
  readonly parts: MessengerParts

  constructor(parts: MessengerParts) {
    this.parts = parts
  }

  async target(sessionId: string): Promise<{ presence: Presence | undefined; refusal: Problem | undefined }> {
    const { connection, settings } = this.parts
    const { host } = connection
    if (!host) return { presence: undefined, refusal: connection.link.problem }
    const row = await host.row(sessionId)
    const presence = host.presence(sessionId)
    // Without the target's log there could be no receipt, and to the user the cause is the home, not the session.
    return {
      presence: row && presence,
      refusal: connection.link.problem ?? refusalFor(sessionId, row, presence, settings()),
    }
  }

  /** A refusal leaves the target and the record untouched. Any other ending leaves a receipt. */
  async send(message: Outgoing, { draft, wrap }: SendOptions = {}): Promise<Receipt> {
    const { store, logs, settings } = this.parts
    checkText(message, settings())
    const host = await this.#admit(message.sessionId)
    const text = tidied(message.text)
    const isFramed = message.fromId !== undefined && settings().frameMessages
    const delivered = isFramed ? framed(message, (await logs.context(message.fromId!)).title) : (wrap?.(text) ?? text)
    const receipt: Receipt = { ...message, text, id: randomUUID(), sentAt: Date.now(), state: 'sent' }
    const typed = draft && { name: draft.name, text: message.text }
    store.add(receipt, delivered, typed)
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

  /** The log is read once more first, and the id is kept, by which newer versions of DSH drop a duplicate. */
  async sendAgain(id: string): Promise<void> {
    const { store } = this.parts
    const receipt = store.get(id) ?? fail('not-parked')
    const host = await this.#admit(receipt.sessionId)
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

  /** DSH changes only the queues of a loaded session. Loading one starts no turn. */
  async removeParked(sessionId: string, id: string): Promise<void> {
    const host = await this.#admit(sessionId)
    if (isAsleep(host.presence(sessionId))) await host.protocol.load(sessionId)
    await host.protocol.removeParked(sessionId, id)
  }

  async #admit(sessionId: string): Promise<Host> {
    const host = await this.parts.connection.require()
    const { refusal } = await this.target(sessionId)
    if (refusal) throw new AppError(refusal)
    return host
  }

  async #deliver(host: Host, { id, sessionId, mode }: Receipt, text: string, onRefusal: () => void): Promise<void> {
    const { store, onReceipts } = this.parts
    onReceipts?.()
    try {
      // A slow call is left to go on, since DSH may be loading a long session.
      const isLate = await Promise.race([
        host.protocol.prompt(id, sessionId, mode, text).then(() => false),
        setTimeout(CONFIRM_MS, true, { ref: false }),
      ])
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
