import { addCost, noCost, sumCosts, type Cost, type SessionCost } from '#shared/cost.ts'
import type { Dates, PricedEntry, SessionEntry } from '#shared/library.ts'
import type { PriceSettings } from '#shared/prices.ts'
import { costOf, pricerFor } from '../prices/prices.ts'
import { billsOf, paidBills } from './charges.ts'
import { identityOf } from './copies.ts'
import type { Library } from './library.ts'

type Source = Pick<Library, 'index' | 'catalog' | 'withIndex'>

/** What sessions cost. Each is priced when it is first asked about, and again only when it or the prices have changed. */
export class Costs {
  readonly #library: Source
  /** An entry is replaced when its session changes. */
  #known = { settings: '', own: new WeakMap<SessionEntry, Cost>() }

  constructor(library: Source) {
    this.#library = library
  }

  /** In the order of `entries`. A copy has the cost of what its own log holds. */
  async ofSessions(entries: SessionEntry[], settings: PriceSettings): Promise<SessionCost[]> {
    const families = entries.map((entry) => this.withSubagents([entry]))
    const own = await this.#price(families.flat(), settings)
    return families.map((family) => {
      const costs = family.map((member) => own.get(member) ?? noCost())
      return { total: sumCosts(costs), own: costs[0]!, subagents: sumCosts(costs.slice(1)) }
    })
  }

  async priced(entries: SessionEntry[], settings: PriceSettings): Promise<PricedEntry[]> {
    const costs = await this.ofSessions(entries, settings)
    return entries.map((entry, at) => ({ ...entry, cost: costs[at]!.total }))
  }

  /** By task id, of all the task's transcripts. */
  async ofTasks(taskIds: string[], settings: PriceSettings): Promise<Record<string, Cost>> {
    const { catalog } = this.#library
    const byTask = Map.groupBy(catalog.entries(), ({ origin }) => origin.kind === 'task' && origin.taskId)
    const families = taskIds.map((id) => this.withSubagents(catalog.distinct(byTask.get(id) ?? [])))
    const own = await this.#price(families.flat(), settings)
    return Object.fromEntries(
      taskIds.map((id, at) => [id, sumCosts(families[at]!.flatMap((member) => own.get(member) ?? []))]),
    )
  }

  /** Of every session that counts, as Usage adds them up. */
  between(dates: Dates, settings: PriceSettings): Promise<Cost> {
    const { index, catalog } = this.#library
    const paid = this.#library.withIndex(() => paidBills(index, catalog, dates))
    return costOf(
      paid.map(({ bill }) => bill),
      settings,
    )
  }

  /** Parents before their children. */
  withSubagents(entries: SessionEntry[]): SessionEntry[] {
    // Copies can make parents lead in a circle.
    const family = new Map(entries.map((entry) => [identityOf(entry), entry]))
    for (const { key } of family.values()) {
      for (const child of this.#library.withIndex(() => this.#library.catalog.childrenOf(key)))
        if (child.kind === 'subagent' && !family.has(identityOf(child))) family.set(identityOf(child), child)
    }
    return [...family.values()]
  }

  async #price(entries: SessionEntry[], { prices, currency }: PriceSettings): Promise<WeakMap<SessionEntry, Cost>> {
    const { index, catalog } = this.#library
    const settings = JSON.stringify([prices, currency])
    if (settings !== this.#known.settings) this.#known = { settings, own: new WeakMap() }
    const { own } = this.#known
    const wanted = new Map(
      entries.filter((entry) => !own.has(entry)).map((entry) => [catalog.get(entry.key)?.id, entry]),
    )
    if (wanted.size === 0) return own
    const ids = [...wanted.keys()].filter((id) => id !== undefined)
    const bills = this.#library.withIndex(() => billsOf(index, ids))
    const price = await pricerFor(bills, { prices, currency })
    for (const entry of wanted.values()) own.set(entry, noCost())
    for (const bill of bills) addCost(own.get(wanted.get(bill.session)!)!, price(bill))
    return own
  }
}
