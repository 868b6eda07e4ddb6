import { setTimeout } from 'node:timers/promises'
import type { AppEvent, Remote } from '#shared/api.ts'
import { fail } from '#shared/errors.ts'
import type { Answer, Ask, AskContext, InboxItem } from '#shared/harness.ts'
import type { Connection } from './connection.ts'
import { visible, visibleLine } from './visible.ts'
import type { Testimony } from './witness.ts'

/** DSH asks a moment before it writes the call to the log. */
const LOOKS = { times: 25, everyMs: 120 }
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
  readonly #connection: Connection
  readonly #logs: Remote<Testimony>
  readonly #emit: (event: AppEvent) => void
  /** Kept through a lost connection, so that an ask which is told again is no news. */
  readonly #seen = new Map<string, { since: number; context: AskContext | undefined }>()

  constructor(connection: Connection, logs: Remote<Testimony>, emit: (event: AppEvent) => void) {
    this.#connection = connection
    this.#logs = logs
    this.#emit = emit
  }

  get items(): InboxItem[] {
    return this.#asks.map((ask) => shown({ ...ask, since: Date.now(), context: undefined, ...this.#seen.get(ask.id) }))
  }

  /** Takes in a change of DSH's asks, or a new connection. */
  update(): void {
    for (const ask of this.#asks) if (!this.#seen.has(ask.id)) void this.#introduce(ask)
    for (const id of this.#seen.keys().take(Math.max(0, this.#seen.size - REMEMBERED))) this.#seen.delete(id)
    this.lookAgain()
    this.#changed()
  }

  /** Goes back to the logs for what they did not have yet. */
  lookAgain(): void {
    for (const ask of this.#asks) {
      const seen = this.#seen.get(ask.id)
      if (!seen?.context || isComplete(ask, seen.context)) continue
      void this.#look(ask).then((context) => {
        if (!isComplete(ask, context)) return
        seen.context = context
        this.#changed()
      })
    }
  }

  async answer(id: string, answer: Answer): Promise<void> {
    const host = await this.#connection.require()
    const ask = host.asks.get(id) ?? fail('already-answered')
    if (ask.isUnreadable || (ask.kind === 'approval') !== (typeof answer === 'string'))
      throw new Error('The answer does not fit the ask.')
    await host.protocol.answer(ask, answer)
    host.forgetAsk(id)
  }

  get #asks(): Ask[] {
    return [...(this.#connection.host?.asks.values() ?? [])]
  }

  #changed(): void {
    this.#emit({ kind: 'inbox-changed', waiting: this.#asks.length })
  }

  #look(ask: Ask): Promise<AskContext> {
    return this.#logs.context(ask.sessionId, callOf(ask)).catch(() => ({}))
  }

  async #introduce(ask: Ask): Promise<void> {
    const seen = { since: Date.now(), context: undefined as AskContext | undefined }
    this.#seen.set(ask.id, seen)
    let context: AskContext = {}
    for (let look = 0; look < LOOKS.times; look++) {
      context = await this.#look(ask)
      if (isComplete(ask, context)) break
      await setTimeout(LOOKS.everyMs)
    }
    seen.context = context
    this.update()
    if (this.#connection.host?.asks.has(ask.id)) this.#emit({ kind: 'asked', what: ask.kind, title: context.title })
  }
}
