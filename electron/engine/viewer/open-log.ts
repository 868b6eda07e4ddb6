import type { SessionEntry } from '#shared/library.ts'
import type { Child, Found, LedgerView } from '#shared/session.ts'
import type { Log, LogSource } from '../log/log.ts'
import { learnOfChild } from '../log/model/stopped-children.ts'
import { AgendaReader } from '../views/agenda.ts'
import { linkChildren } from '../views/children.ts'
import { Conversation } from '../views/conversation.ts'
import { Finder } from '../views/find.ts'
import { Ledger } from '../views/ledger.ts'
import { TimelineLayout } from '../views/timeline.ts'
import { Derived } from './derived.ts'

interface Relatives {
  /** What only the library knows of the session itself. */
  listed: Pick<SessionEntry, 'origin' | 'parentId'> | undefined
  parent: SessionEntry | undefined
  children: Child[]
}

/** A log, and what is worked out from it. All of it goes when the file has to be read again. */
export class OpenLog {
  readonly log: Log
  readonly ledger: Ledger
  readonly conversation: Conversation
  readonly agenda: AgendaReader
  readonly source: LogSource
  #relatives: Relatives = { listed: undefined, parent: undefined, children: [] }
  #children: Map<number, Child[]> | undefined
  readonly #derived = new Map<string, Derived<unknown>>()
  readonly #closed = new AbortController()
  #finder: Finder | undefined

  constructor(log: Log, source: LogSource) {
    this.log = log
    this.source = source
    this.ledger = new Ledger(log)
    this.conversation = new Conversation(log)
    this.agenda = new AgendaReader(log)
  }

  get listed(): Relatives['listed'] {
    return this.#relatives.listed
  }

  get parent(): SessionEntry | undefined {
    return this.#relatives.parent
  }

  /** Linking them takes every row. */
  get children(): Map<number, Child[]> {
    if (!this.log.isLoaded) return new Map()
    return (this.#children ??= linkChildren(this.log.session, this.#relatives.children))
  }

  /** Returns whether they differ from those it had. */
  setRelatives(relatives: Relatives): boolean {
    if (JSON.stringify(relatives) === JSON.stringify(this.#relatives)) return false
    this.#relatives = relatives
    this.#learnOfChildren()
    this.changed()
    return true
  }

  #learnOfChildren(): void {
    for (const child of this.#relatives.children) if (child.kind === 'subagent') learnOfChild(this.log.session, child)
  }

  /** More has been read. */
  grew(): void {
    this.#learnOfChildren()
    this.#children = undefined
    for (const derived of this.#derived.values()) derived.outdate()
  }

  /** Nothing that was worked out so far may stand. */
  changed(): void {
    this.#children = undefined
    this.#derived.clear()
  }

  /** Whether the window has something outdated, and should ask again. It is told so once. */
  takeDue(): boolean {
    const due = [...this.#derived.values()].filter(({ isDue }) => isDue)
    for (const derived of due) derived.outdate()
    return due.length > 0
  }

  /** What `compute` gives, which while a long log grows may be a little behind. */
  derive<T>(name: string, compute: () => T): T {
    if (!this.#derived.has(name)) this.#derived.set(name, new Derived(compute))
    return this.#derived.get(name)!.value as T
  }

  layout(inherited: boolean): TimelineLayout {
    return this.derive(`layout ${inherited}`, () => new TimelineLayout(this.log.session, inherited, this.children))
  }

  find(text: string, filter: LedgerView['filter'], signal: AbortSignal): Promise<Found> {
    if (this.#finder?.text !== text) this.#finder = new Finder(this.log, text)
    return this.#finder.find(filter, AbortSignal.any([signal, this.#closed.signal]))
  }

  close(): void {
    this.#closed.abort()
    this.log.close()
  }
}
