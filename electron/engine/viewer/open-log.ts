import type { SessionEntry } from '#shared/library.ts'
import type { Relatives } from '../library/library-service.ts'
import type { Log, LogSource } from '../log/log.ts'
import { linkChildren } from '../log/view/children.ts'
import { Finder } from '../log/view/find.ts'
import { Ledger } from '../log/view/ledger.ts'
import { TimelineLayout } from '../log/view/timeline.ts'

/** A log, and what is worked out from it. All of it goes when the file has to be read again. */
export class OpenLog {
  readonly log: Log
  readonly ledger: Ledger
  readonly source: LogSource
  #relatives: Relatives = { parent: undefined, children: [] }
  #children: Map<number, SessionEntry[]> | undefined
  readonly #layouts = new Map<boolean, TimelineLayout>()
  #finding: { finder: Finder; stop: AbortController } | undefined

  constructor(log: Log, source: LogSource) {
    this.log = log
    this.source = source
    this.ledger = new Ledger(log)
  }

  get parent(): SessionEntry | undefined {
    return this.#relatives.parent
  }

  get children(): Map<number, SessionEntry[]> {
    return (this.#children ??= linkChildren(this.log.session, this.#relatives.children))
  }

  /** Returns whether they differ from those it had. */
  setRelatives(relatives: Relatives): boolean {
    if (JSON.stringify(relatives) === JSON.stringify(this.#relatives)) return false
    this.#relatives = relatives
    this.changed()
    return true
  }

  changed(): void {
    this.#children = undefined
    this.#layouts.clear()
  }

  layout(inherited: boolean): TimelineLayout {
    const layout = this.#layouts.get(inherited) ?? new TimelineLayout(this.log.session, inherited, this.children)
    this.#layouts.set(inherited, layout)
    return layout
  }

  find(text: string): Promise<number[]> {
    if (this.#finding?.finder.text !== text) {
      this.#finding?.stop.abort()
      this.#finding = { finder: new Finder(this.log, text), stop: new AbortController() }
    }
    return this.#finding.finder.find(this.#finding.stop.signal)
  }

  close(): void {
    this.#finding?.stop.abort()
    this.log.close()
  }
}
