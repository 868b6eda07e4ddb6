import type { Showing } from '#shared/calls/host.ts'
import type { Destination, Inbox, InboxItem } from '#shared/inbox.ts'
import type { Settings } from '#shared/settings.ts'
import { isToNotify, noticeOf, type Words } from './news.ts'

/** What comes within this time shares a notification, and what leaves again within it gets none. */
const GATHER_MS = 1500
const REMEMBERED = 2000

export interface NotifierNeeds {
  settings(): Settings
  words(): Words
  /** Undefined unless the window is in front. */
  showing(): Showing | undefined
  /** Returns what takes it down again. */
  notify(title: string, body: string, onClick: () => void): () => void
  open(destination: Destination): void
  /** Keeps the ids that are no longer news, for the next start. */
  remember(ids: string[]): void
}

/** Tells of each item of the Inbox once. */
export class Notifier {
  readonly #needs: NotifierNeeds
  readonly #known: Set<string>
  /** A task's next round can have the same news, so its items are known only while they are there. */
  readonly #knownOfTasks = new Set<string>()
  readonly #startedAt = Date.now()
  /** The notifications that may still be up, with the items that each is about. */
  readonly #shown = new Map<() => void, string[]>()
  #inbox: Inbox = { items: [], more: 0, isComplete: false }
  #isGathering = false

  constructor(needs: NotifierNeeds, known: string[]) {
    this.#needs = needs
    this.#known = new Set(known)
  }

  update(inbox: Inbox): void {
    // What happened while the app was closed is in the window that has just opened.
    const isStarting = !this.#inbox.isComplete
    this.#inbox = inbox
    const present = new Set(inbox.items.map(({ id }) => id))
    if (inbox.isComplete) for (const id of this.#knownOfTasks) if (!present.has(id)) this.#knownOfTasks.delete(id)
    if (isStarting) this.#know(this.#fresh.filter(({ at = 0 }) => at < this.#startedAt))
    if (this.#fresh.length > 0 && !this.#isGathering) {
      this.#isGathering = true
      setTimeout(() => this.#tell(), GATHER_MS)
    }

    for (const [takeDown, ids] of this.#shown) {
      if (ids.some((id) => present.has(id))) continue
      takeDown()
      this.#shown.delete(takeDown)
    }
  }

  /** An ask has no name until its session's log has been looked at. */
  get #fresh(): InboxItem[] {
    return this.#inbox.items.filter(
      ({ id, news }) => !this.#known.has(id) && !this.#knownOfTasks.has(id) && (news.is !== 'ask' || news.ask.context),
    )
  }

  #tell(): void {
    const needs = this.#needs
    const fresh = this.#fresh
    this.#isGathering = false
    this.#know(fresh)
    const items = fresh.filter((item) => isToNotify(item, needs.settings(), needs.showing()))
    if (items.length === 0) return
    const { title, body, leadsTo } = noticeOf(items, needs.words())
    const takeDown = needs.notify(title, body, () => needs.open(leadsTo))
    this.#shown.set(
      takeDown,
      items.map(({ id }) => id),
    )
  }

  #know(items: InboxItem[]): void {
    if (items.length === 0) return
    for (const { id, taskId } of items) (taskId === undefined ? this.#known : this.#knownOfTasks).add(id)
    const present = new Set(this.#inbox.items.map(({ id }) => id))
    const gone = [...this.#known].filter((id) => !present.has(id))
    for (const id of gone.slice(0, -REMEMBERED)) this.#known.delete(id)
    this.#needs.remember([...this.#known])
  }
}
