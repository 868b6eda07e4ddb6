import { setTimeout as sleep } from 'node:timers/promises'
import { fail, toProblem } from '#shared/errors.ts'
import type { Ask, Presence, Shelves } from '#shared/messaging.ts'
import type { Extras, Protocol, SessionRow } from './protocol.ts'
import { until } from '../until.ts'

/** A process that is stopped or hangs keeps its sockets open, so only asking it shows that. */
const PULSE = { everyMs: 5000, lateMs: 3000, timeoutMs: 30_000 }
const LOAD_MS = { told: 30_000, untold: 1000 }

export interface HostEvents {
  onLink?: () => void
  onPresence?: () => void
  onAsks?: () => void
}

interface Known {
  /** Absent for a session that DSH has announced since it was last asked for its list. */
  row?: SessionRow
  loaded?: boolean
  running?: boolean
}

/** One connection to a running DSH, and what it has said of its sessions. A new connection starts from nothing. */
export class Host {
  readonly protocol: Protocol
  readonly asks = new Map<string, Ask>()
  /** Resolves when the connection ends, with the error if it did not simply close. */
  readonly ended: Promise<unknown>
  /** It has left a call unanswered for too long, and has answered none since. */
  isStalled = false
  shelves: Shelves = { archived: [], pinned: [] }
  readonly #events: HostEvents
  readonly #known = new Map<string, Known>()
  readonly #stop = new AbortController()
  readonly #end = Promise.withResolvers<unknown>()

  private constructor(protocol: Protocol, events: HostEvents) {
    this.#events = events
    this.protocol = protocol
    this.ended = this.#end.promise
  }

  static async attach(protocol: Protocol, events: HostEvents): Promise<Host> {
    const host = new Host(protocol, events)
    try {
      await protocol.listen(
        {
          onSession: (sessionId, change) => host.#note(sessionId, change),
          onAsk(ask) {
            host.asks.set(ask.id, ask)
            events.onAsks?.()
          },
          onAskGone: (id) => host.forgetAsk(id),
          onEnd: (error) => host.close(error),
        },
        host.signal,
      )
      await Promise.all([host.refresh(), host.#followShelves()])
      void host.#takePulse().catch(() => {})
      return host
    } catch (error) {
      host.close()
      throw error
    }
  }

  /** Aborted when the connection ends. */
  get signal(): AbortSignal {
    return this.#stop.signal
  }

  /** For what cannot be done without them. */
  get extras(): Extras {
    return this.protocol.extras ?? fail('old-dsh')
  }

  get isOpen(): boolean {
    return !this.signal.aborted
  }

  /** What an idle session is, where DSH has said nothing more. */
  get others(): Presence {
    const says =
      this.protocol.announcesLoaded || this.#known.values().some(({ row }) => row?.agentAvailable !== undefined)
    return says ? 'cold' : 'idle'
  }

  close(error?: unknown): void {
    this.#end.resolve(error)
    this.#stop.abort()
  }

  /** What was announced is newer than a list that may have been made before it, so the list only fills the gaps. */
  async refresh(): Promise<void> {
    for (const row of await this.protocol.list())
      this.#known.set(row.sessionId, { ...this.#known.get(row.sessionId), row })
  }

  rows(): SessionRow[] {
    return [...this.#known.values()].flatMap(({ row }) => row ?? [])
  }

  has(sessionId: string): boolean {
    return this.#known.has(sessionId)
  }

  isArchived(sessionId: string): boolean {
    return this.shelves.archived.includes(sessionId)
  }

  /** Undefined for a session that DSH does not have. */
  async row(sessionId: string): Promise<SessionRow | undefined> {
    if (!this.#known.get(sessionId)?.row) await this.refresh()
    return this.#known.get(sessionId)?.row
  }

  /** Returns once DSH has announced the session. One that never says what is loaded is given a moment. */
  async load(sessionId: string): Promise<void> {
    await this.protocol.load(sessionId)
    await until(() => !this.isOpen || this.#activity(sessionId), this.others === 'cold' ? LOAD_MS.told : LOAD_MS.untold)
  }

  /** A session that we have just made is loaded, though DSH's word of that may still be on its way. */
  noteLoaded(sessionId: string): void {
    this.#note(sessionId, { loaded: true })
  }

  forgetAsk(id: string): void {
    if (this.asks.delete(id)) this.#events.onAsks?.()
  }

  presence(sessionId: string): Presence {
    return this.#activity(sessionId) ?? this.others
  }

  /** The sessions that are more than idle. */
  presences(): Record<string, Presence> {
    return Object.fromEntries(
      this.#known
        .keys()
        .map((id) => [id, this.#activity(id)] as const)
        .filter(([, presence]) => presence),
    ) as Record<string, Presence>
  }

  /** A DSH that refuses this has no workspaces, and so archives nothing. */
  async #followShelves(): Promise<void> {
    const onChange = (change: Partial<Shelves>): void => {
      this.shelves = { ...this.shelves, ...change }
      this.#events.onPresence?.()
    }
    await this.protocol.extras?.followShelves(onChange, this.signal).catch((error: unknown) => {
      if (toProblem(error).reason !== 'rejected') throw error
    })
  }

  async #takePulse(): Promise<never> {
    const note = (isStalled: boolean): void => {
      if (this.isStalled === isStalled) return
      this.isStalled = isStalled
      this.#events.onLink?.()
    }
    for (;;) {
      await sleep(this.isStalled ? 0 : PULSE.everyMs, undefined, { ref: false, signal: this.signal })
      const late = setTimeout(note, PULSE.lateMs, true).unref()
      const failure = await this.protocol.wire.probe(PULSE.timeoutMs, this.signal).then(() => undefined, toProblem)
      clearTimeout(late)
      note(failure?.reason === 'dsh-stalled')
    }
  }

  #note(sessionId: string, change: Known): void {
    this.#known.set(sessionId, { ...this.#known.get(sessionId), ...change })
    // DSH may never say what became of an ask that we could not read, but none outlives its turn.
    for (const ask of this.asks.values())
      if (ask.isUnreadable && ask.sessionId === sessionId && change.running === false) this.forgetAsk(ask.id)
    this.#events.onPresence?.()
  }

  #activity(sessionId: string): Presence | undefined {
    const { row, running = row?.running, loaded = row?.agentAvailable } = this.#known.get(sessionId) ?? {}
    if (this.asks.values().some((ask) => ask.sessionId === sessionId)) return 'waiting'
    return running ? 'running' : loaded ? 'live' : undefined
  }
}
