import { isDeepStrictEqual } from 'node:util'
import type { AppEvent } from '#shared/api.ts'
import { fail } from '#shared/errors.ts'
import { DRAFTS } from '#shared/harness-drafts.ts'
import type { Answer, Ask, AskContext, InboxItem } from '#shared/harness.ts'
import type { MessengerParts } from './messenger.ts'
import { until } from './until.ts'
import { visible, visibleLine } from './visible.ts'

/** DSH asks, and takes an answer, a moment before its log shows either. */
const LOGGED_MS = 3000
const REMEMBERED = 1000

function callOf(ask: Ask): { tool: string; callId?: string } | undefined {
  return ask.kind === 'approval' && !ask.isUnreadable ? { tool: ask.tool, callId: ask.callId } : undefined
}

function isComplete(ask: Ask, { call, key }: AskContext): boolean {
  return (callOf(ask) ? call : key) !== undefined
}

/** Spells out what is invisible in an approval's other words, as the witness has in its command. */
function shown(item: InboxItem): InboxItem {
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
export class Inbox {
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

  get items(): InboxItem[] {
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

  /** The draft of an answer stays until there is a sign that DSH has outlived taking it. */
  async answer(id: string, answer: Answer): Promise<void> {
    const { connection, store, find } = this.#parts
    const host = await connection.require()
    const ask = host.asks.get(id) ?? fail('already-answered')
    if (ask.isUnreadable || (ask.kind === 'approval') !== (typeof answer === 'string'))
      throw new Error('The answer does not fit the ask.')
    const stamp = find(ask.sessionId)?.stamp
    this.#answering.add(id)
    try {
      await host.protocol.answer(ask, answer)
      host.forgetAsk(id)
      if (ask.kind === 'approval') return
      const isLogged = await until(() => find(ask.sessionId)?.stamp !== stamp, LOGGED_MS)
      if (isLogged || host.isOpen) store.saveDraft(DRAFTS.answer(ask), '')
    } finally {
      this.#answering.delete(id)
      this.#changed()
    }
  }

  get #asks(): Ask[] {
    return [...(this.#parts.connection.host?.asks.values() ?? [])]
  }

  #changed(): void {
    this.#emit({ kind: 'inbox-changed', waiting: this.#asks.length })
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
    if (this.#parts.connection.host?.asks.has(ask.id))
      this.#emit({ kind: 'asked', what: ask.kind, title: context.title })
  }
}
