import { totalTokens } from '#shared/usage.ts'
import type { Dates, SessionEntry } from '#shared/library.ts'
import { quarterOf, type Charge } from '../log/model/charges.ts'
import type { Bill } from '../prices/prices.ts'
import type { Catalog, Listed } from './catalog.ts'
import type { IndexFile, Statements } from './index-file.ts'
import { keepRows, type KeptRow } from './kept-rows.ts'

/** The index's table of what was asked of models. It holds no prices, so a change of them needs no indexing. */

export function keepCharges(index: Statements, id: number, charges: Charge[], lastAt: number | undefined): void {
  const rows = charges.map((charge, place): KeptRow => {
    const { time = lastAt, model, provider, turnAt, priceStep, requests, loggedDollars } = charge
    const tokens = [charge.inputTokens, charge.cachedTokens, charge.outputTokens, charge.cacheWriteTokens]
    return [place, time, model, provider, turnAt, priceStep, requests, loggedDollars, ...tokens]
  })
  keepRows(index, 'charges', id, rows)
}

interface StoredBill extends Bill {
  /** The session's number in the index. */
  session: number
  /** Only for the sessions whose turns were to be kept apart. */
  turnAt: number | undefined
  priceStep: number
}

/** The requests of some sessions, added up where they have the same price. */
export function billsOf(
  index: IndexFile,
  ids: number[],
  { from, to }: Dates = {},
  byTurn: number[] = [],
): StoredBill[] {
  const bills = index.all<StoredBill>(
    `SELECT session, time, model, provider, priceStep,
       iif(session IN (SELECT value FROM json_each(?2)), coalesce(turnAt, 0), NULL) AS turnAt,
       sum(requests) AS requests, sum(loggedDollars) AS loggedDollars, sum(cacheWriteTokens) AS cacheWriteTokens,
       sum(inputTokens) AS inputTokens, sum(cachedTokens) AS cachedTokens, sum(outputTokens) AS outputTokens
     FROM charges WHERE session IN (SELECT value FROM json_each(?1))
       AND (?3 IS NULL OR time >= ?3) AND (?4 IS NULL OR time < ?4)
     GROUP BY 1, 2, 3, 4, 5, 6, loggedDollars IS NULL`,
    JSON.stringify(ids),
    JSON.stringify(byTurn),
    from === undefined ? undefined : quarterOf(from),
    to,
  )
  // SQLite gives nulls.
  for (const bill of bills) {
    for (const name of ['time', 'model', 'provider', 'turnAt', 'loggedDollars'] as const) bill[name] ??= undefined
  }
  return bills
}

/** What copies of a session have in common was paid for once. Of a turn that one of them lacks the end of, the most counts. */
export function paidBills(index: IndexFile, catalog: Catalog, dates: Dates): { bill: Bill; session: SessionEntry }[] {
  const counted = catalog.counted(false)
  const diverged = counted.flatMap(({ id, fullest }) => (id === fullest.id ? [] : [id, fullest.id]))
  // A request's time is rounded down, so a session that ended earlier has none since.
  const recent = counted.filter(({ entry }) => (entry.lastAt ?? Infinity) >= (dates.from ?? -Infinity))
  const copies = new Map(recent.map((copy) => [copy.id, copy]))
  const fullestOf = ({ session }: StoredBill): Listed => copies.get(session)!.fullest
  const alike = Map.groupBy(billsOf(index, [...copies.keys()], dates, diverged), (bill) =>
    bill.turnAt === undefined
      ? bill
      : [
          fullestOf(bill).id,
          bill.time,
          bill.turnAt,
          bill.model,
          bill.provider,
          bill.priceStep,
          !bill.loggedDollars,
        ].join(),
  )
  return Array.from(alike.values(), (bills) => {
    const bill = bills.reduce((a, b) => (totalTokens(b) > totalTokens(a) ? b : a))
    return { bill, session: fullestOf(bill).entry }
  })
}
