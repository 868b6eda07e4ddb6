import { randomUUID } from 'node:crypto'
import { setTimeout } from 'node:timers/promises'
import type { Remote } from '#shared/api.ts'
import { commandIn, type Attached, type Setup } from '#shared/composing.ts'
import { AppError, fail, toProblem, type Problem } from '#shared/errors.ts'
import type { Outgoing, Presence, Receipt } from '#shared/messaging.ts'
import type { Settings } from '#shared/settings.ts'
import type { Found } from '../library/discovery.ts'
import type { Places } from '../places.ts'
import type { Connection } from './connection.ts'
import type { Host } from './host.ts'
import { checkImages } from './image-store.ts'
import type { MessageStore } from './message-store.ts'
import { checkText, framed, isAsleep, refusalFor, tidied } from './policy.ts'
import { apply, setUp } from './set-up.ts'
import { isSideThread } from './side-threads.ts'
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
  /** By session: the latest choice of a model or of permissions, until DSH has it. */
  readonly #choosing = new Map<string, Promise<void>>()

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

  /** Refuses what is wrong whatever DSH would say. Returns the images that go with the message. */
  check(message: Omit<Outgoing, 'mode'>, { draft }: SendOptions, among?: Attached[]): Attached[] {
    const attached = draft ? this.parts.store.images.of({ draft: draft.name }) : []
    const images = attached.filter(({ id }) => among?.some((image) => image.id === id) ?? true)
    checkText(message, { hasImages: images.length > 0 })
    checkImages(images)
    if (images.length > 0 && this.parts.connection.host?.protocol.name === 'dotted') fail('old-dsh')
    return images
  }

  /** A refusal leaves the target and the record untouched. Any other ending leaves a receipt. */
  async send({ asText, ...message }: Outgoing, options: SendOptions = {}): Promise<Receipt> {
    const { store, logs, settings } = this.parts
    const { draft, wrap, folder } = options
    const attached = this.check(message, options)
    const host = await this.admitToSend(message.sessionId)
    if (!asText && message.fromId === undefined) await refuseCommand(host, message)
    const text = tidied(message.text)
    const isFramed = message.fromId !== undefined && settings().frameMessages
    const delivered = isFramed ? framed(message, (await logs.context(message.fromId!)).title) : (wrap?.(text) ?? text)
    const receipt: Receipt = { ...message, text, id: randomUUID(), sentAt: Date.now(), state: 'sent' }
    // The box stays in use meanwhile, so an image may have been removed, or added for the next message.
    const typed = draft && { name: draft.name, text: message.text, images: this.check(message, options, attached) }
    store.add(receipt, delivered, typed, folder)
    draft?.onTaken()
    await this.deliver(host, receipt, delivered, () => store.withdraw(receipt.id, typed))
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
    if (folder !== undefined && !find(sessionId))
      await (
        await connection.require()
      ).protocol.create(sessionId, folder, store.beginnings.planOf(sessionId)?.agentPreset)
    const host = await this.admitToSend(sessionId)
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
    if (delivered !== undefined) await this.deliver(host, receipt, delivered, () => store.doubt(id))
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
        const isTakenOut = progress?.state === 'removed' && store.isRequeued(id)
        if (isTakenOut && before.state === 'accepted') store.advance(id, { state: 'sent' })
        if (progress && !isTakenOut) store.advance(id, progress)
        else if (Date.now() - before.sentAt > CONFIRM_MS) store.doubt(id)
        if (JSON.stringify(store.get(id)) !== JSON.stringify(before)) onReceipts?.()
      }
    }
  }

  /** Choices are made in order. A message that is sent meanwhile waits for them, and is refused if they are. */
  choose(sessionId: string, setup: Setup): Promise<void> {
    const make = async (): Promise<void> => {
      const isSide = isSideThread(this.parts, sessionId, await this.parts.logs.standing(sessionId))
      if (isSide && (setup.permission ?? 'read-only') !== 'read-only') fail('stays-read-only')
      await apply(await this.admit(sessionId), sessionId, setup)
      this.parts.store.beginnings.amend(sessionId, setup)
    }
    const made = (this.#choosing.get(sessionId)?.then(make) ?? make()).finally(() => {
      if (this.#choosing.get(sessionId) === made) this.#choosing.delete(sessionId)
    })
    this.#choosing.set(sessionId, made)
    return made
  }

  async cancelTurn(sessionId: string): Promise<void> {
    await (await this.parts.connection.require()).protocol.cancel(sessionId)
  }

  async unarchive(sessionId: string): Promise<void> {
    await (await this.parts.connection.require()).protocol.extras?.unarchive(sessionId)
  }

  /** DSH changes only the queues of a loaded session. Loading one starts no turn. */
  async removeParked(sessionId: string, id: string): Promise<void> {
    const host = await this.admit(sessionId)
    if (isAsleep(host.presence(sessionId))) await host.load(sessionId)
    await host.protocol.removeParked(sessionId, id)
    for (const receipt of this.parts.store.of(sessionId))
      if (receipt.state === 'accepted') this.parts.store.forgetRequeued(receipt.id)
  }

  async admit(sessionId: string): Promise<Host> {
    const host = await this.parts.connection.require()
    const { refusal } = await this.target(sessionId)
    if (refusal) throw new AppError(refusal)
    return host
  }

  async admitToSend(sessionId: string): Promise<Host> {
    await this.#choosing.get(sessionId)
    const host = await this.admit(sessionId)
    await setUp(this.parts, host, sessionId)
    return host
  }

  /** Hands a stored message to DSH. */
  async deliver(host: Host, { id, sessionId, mode }: Receipt, text: string, onRefusal: () => void): Promise<void> {
    const { store, onReceipts } = this.parts
    onReceipts?.()
    const images = store.images.read(store.images.of({ messageId: id }))
    const reply = host.protocol.prompt(id, sessionId, mode, text, images).finally(() => this.#awaited.delete(id))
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

async function refuseCommand({ protocol }: Host, { sessionId, text }: Outgoing): Promise<void> {
  const { name } = commandIn(text) ?? {}
  const known = name === undefined ? undefined : await protocol.extras?.commands(sessionId)
  if (known?.some((command) => command.name === name)) fail('is-command', { name: `/${name}` })
}
