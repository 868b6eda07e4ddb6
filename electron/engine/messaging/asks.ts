import { isDeepStrictEqual } from 'node:util'
import type { AppEvent } from '#shared/events.ts'
import { fail, toProblem } from '#shared/errors.ts'
import { draftOwner, DRAFTS, typedWords } from '#shared/drafts.ts'
import type { Answer, Ask, AskContext, WaitingAsk } from '#shared/messaging.ts'
import type { Host } from './host.ts'
import type { MessengerParts } from './messenger.ts'
import { until } from '../until.ts'
import { visible, visibleLine } from '../visible.ts'

/** DSH asks, and takes an answer, a moment before its log shows either. */
const LOGGED_MS = 3000
const REMEMBERED = 1000

function callOf(ask: Ask): { tool: string; callId?: string } | undefined {
  return ask.kind === 'approval' && !ask.isUnreadable ? { tool: ask.tool, callId: ask.callId } : undefined
}

function isComplete(ask: Ask, { call, key }: AskContext): boolean {
  return (callOf(ask) ? call : key) !== undefined
}

/** Spells out what is invisible in an approval's other words, as reading the log has in its command. */
function shown(item: WaitingAsk): WaitingAsk {
  if (item.kind !== 'approval' || item.isUnreadable) return item
  const { tool, reason, context } = item
  return {
    ...item,
    tool: visibleLine(tool),
    reason: reason && visible(reason),
    context: context && { ...context, directory: context.directory && visibleLine(context.directory) },
  }
}

/** Everything that any session waits for the user to answer. Only `answer` ever answers. */
export class Asks {
  readonly #parts: MessengerParts
  readonly #emit: (event: AppEvent) => void
  /** Kept through a lost connection, so that an ask which is told again is no news. */
  readonly #seen = new Map<string, { since: number; context: AskContext | undefined }>()
  /** The asks whose answer is on its way to the log. */
  readonly #answering = new Set<string>()

  constructor(parts: MessengerParts, emit: (event: AppEvent) => void) {
    this.#parts = parts
    this.#emit = emit
  }

  get items(): WaitingAsk[] {
    return this.#asks.map((ask) => shown({ ...ask, since: Date.now(), context: undefined, ...this.#seen.get(ask.id) }))
  }

  /** Whether what was typed for an ask can still get there. */
  isOpen(id: string): boolean {
    return this.#answering.has(id) || this.#asks.some((ask) => ask.id === id)
  }

  /** Takes in a change of DSH's asks, or a new connection. */
  update(): void {
    for (const ask of this.#asks) if (!this.#seen.has(ask.id)) void this.#introduce(ask)
    for (const id of this.#seen.keys().take(Math.max(0, this.#seen.size - REMEMBERED))) this.#seen.delete(id)
    this.lookAgain()
    this.#changed()
  }

  /** Goes back to the logs for what they did not have yet, or have changed since, such as a title. */
  lookAgain(): void {
    // A record that cannot be read is reported where the user sends, and in Diagnostics.
    this.#forgetTold().catch(() => {})
    for (const ask of this.#asks) {
      const seen = this.#seen.get(ask.id)
      if (!seen?.context) continue
      void this.#look(ask).then((context) => {
        const isWorse = isComplete(ask, seen.context!) && !isComplete(ask, context)
        if (isWorse || isDeepStrictEqual(context, seen.context)) return
        seen.context = context
        this.#changed()
      })
    }
  }

  /** The draft of an answer stays until the log has its words, or DSH shows that it has outlived taking them. */
  async answer(id: string, answer: Answer): Promise<void> {
    const { connection, store } = this.#parts
    const host = await connection.require()
    const ask = host.asks.get(id) ?? fail('already-answered')
    if (ask.isUnreadable || (ask.kind === 'approval') !== (typeof answer === 'string'))
      throw new Error('The answer does not fit the ask.')
    this.#answering.add(id)
    try {
      await host.protocol.answer(ask, answer)
      host.forgetAsk(id)
      if (typeof answer === 'string') return
      const words = answer.answers.flatMap(({ custom }) => custom ?? [])
      const isSafe =
        (await until(() => this.#wasTold(ask.sessionId, words), LOGGED_MS)) ||
        (await host.protocol.wire.probe(LOGGED_MS, host.signal).catch(() => false))
      if (isSafe) store.saveDraft(DRAFTS.answer(ask), '')
    } catch (error) {
      if (toProblem(error).reason === 'dsh-no-reply') void this.#hearAfresh(host)
      throw error
    } finally {
      this.#answering.delete(id)
      this.#changed()
    }
  }

  /** DSH tells every client that an ask is over but the one that answered. A new connection hears which still wait. */
  async #hearAfresh(host: Host): Promise<void> {
    await until(() => !host.isOpen || !host.isStalled, Infinity)
    if (host.isOpen) await this.#parts.connection.restart()
  }

  /** An answer can arrive with no word of it, as when DSH was frozen for longer than we wait, or the app was closed. */
  async #forgetTold(): Promise<void> {
    const { connection, store } = this.#parts
    if (!connection.host) return
    for (const { name, text } of store.drafts()) {
      const { sessionId, askId } = draftOwner(name)
      if (sessionId === undefined || askId === undefined || this.isOpen(askId)) continue
      const words = typedWords(text)
      if (words.length === 0 || !(await this.#wasTold(sessionId, words))) continue
      store.saveDraft(name, '')
      this.#changed()
    }
  }

  async #wasTold(sessionId: string, words: string[]): Promise<boolean> {
    const { told = '' } = (await this.#parts.logs.standing(sessionId)) ?? {}
    // A question's result is JSON, and a plan's review ends with the feedback as it is.
    return words.every(
      (said) => told.includes(`"custom":${JSON.stringify(said)}`) || told.endsWith(`feedback: ${said}`),
    )
  }

  get #asks(): Ask[] {
    return [...(this.#parts.connection.host?.asks.values() ?? [])]
  }

  #changed(): void {
    this.#emit({ kind: 'asks-changed' })
  }

  #look(ask: Ask): Promise<AskContext> {
    return this.#parts.logs.context(ask.sessionId, callOf(ask)).catch(() => ({}))
  }

  async #introduce(ask: Ask): Promise<void> {
    const seen = { since: Date.now(), context: undefined as AskContext | undefined }
    this.#seen.set(ask.id, seen)
    let context: AskContext = {}
    await until(async () => isComplete(ask, (context = await this.#look(ask))), LOGGED_MS)
    seen.context = context
    this.update()
  }
}
