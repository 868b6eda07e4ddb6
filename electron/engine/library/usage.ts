import { addCost, noCost } from '#shared/cost.ts'
import type { SessionEntry } from '#shared/library.ts'
import type { PriceSettings } from '#shared/prices.ts'
import {
  addUsage,
  localDay,
  totalTokens,
  type Spend,
  type UsageQuery,
  type UsageRow,
  type UsageTable,
} from '#shared/usage.ts'
import { pricerFor } from '../prices/prices.ts'
import { paidBills } from './charges.ts'
import { choicesOf, isInProject } from './filters.ts'
import type { Library } from './library.ts'

interface Entry {
  session: SessionEntry
  day: string
  model: string
  spend: Spend
}

function newRow(key: string): UsageRow {
  const nothing = (): Spend => ({ inputTokens: 0, cachedTokens: 0, outputTokens: 0, cost: noCost() })
  return { key, total: nothing(), own: nothing(), subagents: nothing() }
}

function addTo(row: UsageRow, spend: Spend, isOfSubagent: boolean): void {
  for (const sum of [row.total, isOfSubagent ? row.subagents : row.own]) {
    addUsage(sum, spend)
    addCost(sum.cost, spend.cost)
  }
}

function largestFirst(a: UsageRow, b: UsageRow): number {
  return totalTokens(b.total) - totalTokens(a.total) || a.key.localeCompare(b.key)
}

function grouped(entries: Entry[], keyOf: (entry: Entry) => string): UsageRow[] {
  return Array.from(Map.groupBy(entries, keyOf), ([key, group]) => {
    const row = newRow(key)
    for (const { spend, session } of group) addTo(row, spend, session.kind === 'subagent')
    return row
  }).toSorted(largestFirst)
}

/** A subagent stands under the session that it worked for. A fork or a side thread is the user's own, and stands alone. */
function bySession(entries: Entry[], parentOf: (child: SessionEntry) => SessionEntry | undefined): UsageRow[] {
  const rows = new Map<string, UsageRow>()
  const roots: UsageRow[] = []
  for (const { session, spend } of entries) {
    // Copies can make parents lead in a circle.
    const line = new Set([session])
    for (const member of line) line.add((member.kind === 'subagent' && parentOf(member)) || member)
    let above: UsageRow | undefined
    for (const { key, id = '', title, parentId } of [...line].toReversed()) {
      let row = rows.get(key)
      if (!row) {
        rows.set(key, (row = { ...newRow(id), session: { key, title, parentId } }))
        ;(above ? (above.children ??= []) : roots).push(row)
      }
      addTo(row, spend, key !== session.key)
      above = row
    }
  }
  for (const { children } of rows.values()) children?.sort(largestFirst)
  return roots.toSorted(largestFirst)
}

/** What the sessions in the watched folders spent. */
export async function usageTable(
  library: Library,
  query: UsageQuery,
  settings: PriceSettings,
  maxRows = Infinity,
): Promise<UsageTable> {
  const { index, catalog } = library
  const { by, project } = query
  const paid = library
    .withIndex(() => paidBills(index, catalog, query))
    .filter(({ session }) => isInProject(session, project))
  const price = await pricerFor(
    paid.map(({ bill }) => bill),
    settings,
  )
  const entries = paid.map(({ bill, session }): Entry => {
    const { time = 0, model = '', inputTokens, cachedTokens, outputTokens } = bill
    return {
      session,
      day: localDay(time),
      model,
      spend: { inputTokens, cachedTokens, outputTokens, cost: price(bill) },
    }
  })
  const spenders = catalog.counted(false).filter(({ entry }) => entry.tokens > 0)

  const days = grouped(entries, ({ day }) => day).toSorted((a, b) => b.key.localeCompare(a.key))
  const rows = {
    day: () => days,
    project: () => grouped(entries, ({ session }) => catalog.projectOf(session) ?? ''),
    model: () => grouped(entries, ({ model }) => model),
    session: () =>
      bySession(entries, ({ key }) => {
        const parent = catalog.family.parents.get(key)
        return parent && catalog.copiesOf(parent, false)[0]?.entry
      }),
  }[by]()
  return {
    by,
    rows: rows.slice(0, maxRows),
    count: rows.length,
    sum: grouped(entries, () => '')[0] ?? newRow(''),
    days,
    dates: { from: query.from, to: query.to },
    projects: choicesOf(spenders.map(({ fullest }) => catalog.projectOf(fullest.entry))),
    models: choicesOf(
      index.all<{ model: string | undefined }>('SELECT DISTINCT model FROM charges').map(({ model }) => model),
    ),
  }
}
