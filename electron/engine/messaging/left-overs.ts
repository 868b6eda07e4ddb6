import { isRecordedFork, recordFork } from '../library/forks.ts'
import type { Beginning } from './beginning-store.ts'
import type { Host } from './host.ts'
import type { MessengerParts } from './messenger.ts'
import { makeHarmless } from './set-up.ts'

/** DSH makes a fork within this time of being asked, or not at all. */
const FORK_MS = 60_000

/**
 * Sessions that we made and never got to send anything to, because DSH refused or one of us was killed. DSH cannot
 * delete a session, so each is archived, and a fork first loses its parent's rights and queue.
 */
export class LeftOvers {
  readonly #parts: MessengerParts
  /** What failed is tried again only with the next connection. */
  readonly #tried = new WeakMap<Host, Set<string>>()
  #making = 0
  #clearing: Promise<void> | undefined

  constructor(parts: MessengerParts) {
    this.#parts = parts
  }

  /** A session that is still being made looks like one that was left. */
  async during<T>(make: () => Promise<T>): Promise<T> {
    this.#making++
    try {
      return await make()
    } finally {
      this.#making--
      void this.clear()
    }
  }

  clear(): Promise<void> {
    // The record stays through any failure, and a record that cannot be read is reported where the user sends.
    const next = async (): Promise<void> => this.#clearAll().catch(() => {})
    return (this.#clearing = this.#clearing?.then(next) ?? next())
  }

  async #clearAll(): Promise<void> {
    const { connection, store } = this.#parts
    const { host } = connection
    if (!host || connection.link.problem) return
    const tried = this.#tried.get(host) ?? new Set()
    this.#tried.set(host, tried)
    for (const beginning of this.#making > 0 ? [] : store.beginnings.all())
      if (!tried.has(beginning.id)) await this.#clearOne(host, beginning).catch(() => tried.add(beginning.id))
  }

  async #clearOne(host: Host, beginning: Beginning): Promise<void> {
    const { store, logs } = this.#parts
    const { id, startedAt, plan } = beginning
    const sessionId = beginning.sessionId ?? (await this.#strayOf(host, beginning))
    if (sessionId === undefined) return Date.now() > startedAt + FORK_MS ? store.beginnings.forget(id) : undefined
    const standing = await logs.standing(sessionId)
    if (standing?.hasOwnTurn) return store.beginnings.forget(id)
    // Its first message may still arrive, or be sent again.
    if (store.of(sessionId).length > 0) return
    if (await host.row(sessionId)) {
      if (plan.parentId !== undefined) await makeHarmless(this.#parts, host, sessionId)
      await host.protocol.extras?.keeping.archive(sessionId, false)
    }
    store.beginnings.forget(id)
  }

  /** A fork whose id never reached us is known by its parent and its age. */
  async #strayOf(host: Host, { id, startedAt, plan: { parentId } }: Beginning): Promise<string | undefined> {
    const { store, logs, places } = this.#parts
    await host.refresh()
    for (const { sessionId, parentSessionId, origin } of host.rows()) {
      if (parentId === undefined || parentSessionId !== parentId || origin === 'subagent') continue
      const { createdAt = 0, hasOwnTurn } = (await logs.standing(sessionId)) ?? {}
      const isOfThen = createdAt >= startedAt && createdAt <= startedAt + FORK_MS
      if (!isOfThen || hasOwnTurn || this.#making > 0 || isRecordedFork(places.data, sessionId)) continue
      store.beginnings.name(id, sessionId)
      recordFork(places.data, sessionId, parentId)
      return sessionId
    }
    return undefined
  }
}
