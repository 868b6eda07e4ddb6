import { costText, decimalsFor, isPriced, PRICES_DATE, rounded, type Cost } from '#shared/cost.ts'
import { totalTokens, withChildren, type Spend, type UsageQuery, type UsageRow } from '#shared/usage.ts'
import { usageTable } from '../engine/library/usage.ts'
import { ask, type LibraryOptions } from './library.ts'
import { columns, plural, printJson, printLines } from './output.ts'
import { isNarrowed } from './scope.ts'

const HEADINGS = { day: 'Day', project: 'Project', model: 'Model', session: 'Session' }

/** Every `cost` is in the one `currency`, so that a script may add them. */
function shown({ cost, ...tokens }: Spend, currency: string): object {
  const { [currency]: amount, ...others } = cost.money
  const otherCosts = Object.entries(others).map(([sign, other]) => ({ currency: sign, amount: rounded(other) }))
  return {
    ...tokens,
    cost: amount === undefined ? undefined : rounded(amount),
    otherCosts: otherCosts.length > 0 ? otherCosts : undefined,
    unpricedTokens: cost.unpricedTokens,
    unpricedRequests: cost.unpricedRequests,
  }
}

/** Each token is in exactly one row, so the rows add up. */
function jsonRow({ key, total, own, subagents, session }: UsageRow, currency: string): object {
  if (!session) return { key, ...shown(total, currency), subagents: shown(subagents, currency) }
  const { title = null, parentId = null } = session
  return { key, ...shown(own, currency), title, parentId, withSubagents: shown(total, currency) }
}

/** What goes under a table of costs. */
function costNotes(total: Cost): string[] {
  const { unpricedRequests } = total
  return [
    ...(isPriced(total) ? [`Costs are estimates, with DeepSeek's prices of ${PRICES_DATE}.`] : []),
    ...(unpricedRequests > 0 ? [`They leave out ${plural(unpricedRequests, 'request')} without a price.`] : []),
  ]
}

export async function printUsage(options: LibraryOptions & Pick<UsageQuery, 'by'>, signal: AbortSignal): Promise<void> {
  const { by, json } = options
  const { rows, sum, preferred } = await ask(
    signal,
    { ...options, depth: 'totals' },
    async (library, settings, scope) => ({
      ...(await usageTable(library, { ...scope, by }, settings)),
      preferred: settings.currency,
    }),
  )
  const { cost } = sum.total
  if (json) {
    const signs = Object.keys(cost.money)
    const currency = signs.includes(preferred) ? preferred : (signs[0] ?? preferred)
    const all = withChildren(rows).map((row) => jsonRow(row, currency))
    return printJson({
      rows: all,
      total: shown(sum.total, currency),
      currency,
      estimate: true,
      pricesDate: PRICES_DATE,
    })
  }
  if (rows.length === 0)
    return printLines([isNarrowed(options) ? 'Nothing was used there and then.' : 'No session has used any tokens.'])

  const decimals = decimalsFor(withChildren(rows).map(({ total }) => total.cost))
  const lines = ({ key, total, subagents, session, children = [] }: UsageRow, indent = ''): string[][] => [
    [
      ...[total.inputTokens, total.cachedTokens, total.outputTokens, totalTokens(subagents)].map((count) =>
        count.toLocaleString('en'),
      ),
      costText(total.cost, decimals) || 'no price',
      `${indent}${key || 'unknown'}  ${session?.title ?? ''}`,
    ],
    ...children.flatMap((child) => lines(child, `${indent}  `)),
  ]
  const headings = ['Uncached', 'Cached', 'Output', 'By subagents', 'Cost', HEADINGS[by]]
  const table = [headings, ...rows.flatMap((row) => lines(row)), ...lines({ ...sum, key: 'Total' })]
  printLines([
    ...columns(table, (index) => index < headings.length - 1),
    ...(isPriced(cost) ? ['', ...costNotes(cost)] : []),
  ])
}
