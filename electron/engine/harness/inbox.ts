import { setTimeout } from 'node:timers/promises'
import type { AppEvent, Remote } from '#shared/api.ts'
import { fail } from '#shared/errors.ts'
import type { Answer, Ask, AskContext, InboxItem } from '#shared/harness.ts'
import type { Connection } from './connection.ts'
import type { Testimony } from './witness.ts'

/** DSH asks a moment before it writes the call to the log. */
const LOOKS = { times: 25, everyMs: 120 }
const REMEMBERED = 1000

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
    return this.#asks.map((ask) => ({ ...ask, since: Date.now(), context: undefined, ...this.#seen.get(ask.id) }))
  }

  /** Takes in a change of DSH's asks. */
  update(): void {
    for (const ask of this.#asks) if (!this.#seen.has(ask.id)) void this.#introduce(ask)
    for (const id of this.#seen.keys().take(Math.max(0, this.#seen.size - REMEMBERED))) this.#seen.delete(id)
    this.#emit({ kind: 'inbox-changed', waiting: this.#asks.length })
  }

  async answer(id: string, answer: Answer): Promise<void> {
    const host = await this.#connection.require()
    const ask = host.asks.get(id) ?? fail('already-answered')
    if ((ask.kind === 'approval') !== (typeof answer === 'string')) throw new Error('The answer does not fit the ask.')
    await host.protocol.answer(ask, answer)
    host.forgetAsk(id)
  }

  get #asks(): Ask[] {
    return [...(this.#connection.host?.asks.values() ?? [])]
  }

  async #introduce(ask: Ask): Promise<void> {
    const seen = { since: Date.now(), context: undefined as AskContext | undefined }
    this.#seen.set(ask.id, seen)
    const call = ask.kind === 'approval' ? { tool: ask.tool, callId: ask.callId } : undefined
    let context: AskContext = {}
    for (let look = 0; look < LOOKS.times; look++) {
      context = await this.#logs.context(ask.sessionId, call).catch(() => ({}))
      if (call ? context.call : context.key) break
      await setTimeout(LOOKS.everyMs)
    }
    seen.context = context
    this.update()
    if (this.#connection.host?.asks.has(ask.id)) this.#emit({ kind: 'asked', what: ask.kind, title: context.title })
  }
}
