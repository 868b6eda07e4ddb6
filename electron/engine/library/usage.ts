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
import type { Catalog } from './catalog.ts'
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

function identityOf({ id, startedAt }: SessionEntry): string {
  return `${id} ${startedAt}`
}

/** A session that is also in a watched backup was paid for once. Its fullest copy counts. */
function originalsOf(catalog: Catalog): Map<string, SessionEntry> {
  const live = catalog.entries().filter(({ importedAs }) => importedAs === undefined)
  return new Map(live.toSorted((a, b) => a.tokens - b.tokens).map((entry) => [identityOf(entry), entry]))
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
  const originals = originalsOf(catalog)
  const all = index
    .all<Usage & { session: number; time: number; model: string }>('SELECT * FROM charges')
    .flatMap((charge) => {
      const session = catalog.withId(charge.session)
      return session && originals.get(identityOf(session)) === session ? { ...charge, session } : []
    })
  const entries = all
    .filter(({ time, session }) => time >= from && time < to && (project === undefined || session.project === project))
    .map(({ session, time, model, ...usage }): Entry => {
      const price = prices.get(model)
      const spend = { ...usage, cost: price && costOf(usage, price), unpricedTokens: price ? 0 : totalTokens(usage) }
      return { session, day: localDay(time), model, spend }
    })

  const days = grouped(entries, ({ day }) => day).toSorted((a, b) => b.key.localeCompare(a.key))
  const rows = {
    day: () => days,
    project: () => grouped(entries, ({ session }) => session.project ?? ''),
    model: () => grouped(entries, ({ model }) => model),
    session: () =>
      bySession(entries, ({ key }) => {
        const parent = catalog.family.parents.get(key)
        return parent && originals.get(identityOf(parent))
      }),
  }[by]()
  const choices = (values: (string | undefined)[]): string[] =>
    [...new Set(values)].flatMap((value) => value || []).toSorted()
  return {
    by,
    rows: rows.slice(0, maxRows),
    count: rows.length,
    sum: grouped(entries, () => '')[0] ?? newRow(''),
    days,
    projects: choices(all.map(({ session }) => session.project)),
    models: choices(all.map(({ model }) => model)),
  }
}
