import type { SessionEntry } from '#shared/library.ts'
import { costOf, parsePrices } from '#shared/prices.ts'
import {
  addUsage,
  localDay,
  totalTokens,
  type Spend,
  type Usage,
  type UsageQuery,
  type UsageRow,
  type UsageTable,
} from '#shared/usage.ts'
import type { Catalog, Listed } from './catalog.ts'
import { choicesOf, isInProject } from './filters.ts'
import type { IndexFile } from './index-file.ts'

interface Entry {
  session: SessionEntry
  day: string
  model: string
  spend: Spend
}

function newRow(key: string): UsageRow {
  const nothing = (): Spend => ({ inputTokens: 0, cachedTokens: 0, outputTokens: 0, unpricedTokens: 0 })
  return { key, total: nothing(), own: nothing(), subagents: nothing() }
}

function addTo(row: UsageRow, spend: Spend, isOfSubagent: boolean): void {
  for (const sum of [row.total, isOfSubagent ? row.subagents : row.own]) {
    addUsage(sum, spend)
    sum.unpricedTokens += spend.unpricedTokens
    if (spend.cost !== undefined) sum.cost = (sum.cost ?? 0) + spend.cost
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

type StoredCharge = Usage & { session: number; time: number; model: string; turnAt: number | null }

/** What copies of a session have in common was paid for once. Of a turn that one of them lacks the end of, the most counts. */
function chargesOf(index: IndexFile, catalog: Catalog) {
  const copies = new Map(catalog.counted(false).map((copy) => [copy.id, copy]))
  const diverged = [...copies.values()].flatMap(({ id, fullest }) => (id === fullest.id ? [] : [id, fullest.id]))
  const stored = index.all<StoredCharge>(
    `SELECT session, time, model, iif(session IN (SELECT value FROM json_each(?2)), coalesce(turnAt, 0), NULL) AS turnAt,
       sum(inputTokens) AS inputTokens, sum(cachedTokens) AS cachedTokens, sum(outputTokens) AS outputTokens
     FROM charges WHERE session IN (SELECT value FROM json_each(?1)) GROUP BY 1, 2, 3, 4`,
    JSON.stringify([...copies.keys()]),
    JSON.stringify(diverged),
  )
  const fullestOf = ({ session }: StoredCharge): Listed => copies.get(session)!.fullest
  const alike = Map.groupBy(stored, (charge) =>
    charge.turnAt === null ? charge : `${fullestOf(charge).id} ${charge.time} ${charge.turnAt} ${charge.model}`,
  )
  return Array.from(alike.values(), (charges) => {
    const most = charges.reduce((a, b) => (totalTokens(b) > totalTokens(a) ? b : a))
    return { ...most, session: fullestOf(most).entry }
  })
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
export function usageTable(index: IndexFile, catalog: Catalog, query: UsageQuery, maxRows = Infinity): UsageTable {
  const { by, project, from = -Infinity, to = Infinity } = query
  const prices = parsePrices(query.prices)
  const all = chargesOf(index, catalog)
  const entries = all
    .filter(({ time, session }) => time >= from && time < to && isInProject(session, project))
    .map(({ session, time, model, ...usage }): Entry => {
      const price = prices.get(model)
      const spend = { ...usage, cost: price && costOf(usage, price), unpricedTokens: price ? 0 : totalTokens(usage) }
      return { session, day: localDay(time), model, spend }
    })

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
    projects: choicesOf(all.map(({ session }) => catalog.projectOf(session))),
    models: choicesOf(all.map(({ model }) => model)),
  }
}
