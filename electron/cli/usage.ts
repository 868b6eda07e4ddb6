import { totalTokens, type Spend, type UsageQuery, type UsageRow } from '#shared/usage.ts'
import { usageTable } from '../engine/library/usage.ts'
import { ask } from './library.ts'
import { columns, printJson, printLines, type OutputOptions } from './output.ts'

const HEADINGS = { day: 'Day', project: 'Project', model: 'Model', session: 'Session' }

function shown({ inputTokens, cachedTokens, outputTokens, cost, unpricedTokens }: Spend): object {
  const money = cost === undefined ? {} : { cost: Number(cost.toPrecision(12)), unpricedTokens }
  return { inputTokens, cachedTokens, outputTokens, ...money }
}

/** Each token is in exactly one row, so the rows add up. */
function jsonRows({ key, total, own, subagents, session, children = [] }: UsageRow): object[] {
  if (!session) return [{ key, ...shown(total), subagents: shown(subagents) }]
  const { title = null, parentId = null } = session
  return [{ key, ...shown(own), title, parentId, withSubagents: shown(total) }, ...children.flatMap(jsonRows)]
}

export async function printUsage(options: OutputOptions & Pick<UsageQuery, 'by'>, signal: AbortSignal): Promise<void> {
  const { by, json } = options
  const { rows, sum, currency } = await ask(signal, options, ({ index, catalog }, settings) => ({
    ...usageTable(index, catalog, { by, prices: settings.prices }),
    currency: settings.currency,
  }))
  if (json) return printJson({ rows: rows.flatMap(jsonRows), total: shown(sum.total) })
  if (rows.length === 0) return printLines(['No session has used any tokens.'])

  const isPriced = sum.total.cost !== undefined
  const money = ({ cost, unpricedTokens }: Spend): string =>
    cost === undefined ? '' : `${unpricedTokens > 0 ? '≥ ' : ''}${currency}${cost.toFixed(cost < 0.1 ? 4 : 2)}`
  const lines = ({ key, total, subagents, session, children = [] }: UsageRow, indent = ''): string[][] => [
    [
      ...[total.inputTokens, total.cachedTokens, total.outputTokens, totalTokens(subagents)].map((count) =>
        count.toLocaleString('en'),
      ),
      ...(isPriced ? [money(total)] : []),
      `${indent}${key || 'unknown'}  ${session?.title ?? ''}`,
    ],
    ...children.flatMap((child) => lines(child, `${indent}  `)),
  ]
  const headings = ['Uncached', 'Cached', 'Output', 'By subagents', ...(isPriced ? ['Cost'] : []), HEADINGS[by]]
  const table = [headings, ...rows.flatMap((row) => lines(row)), ...lines({ ...sum, key: 'Total' })]
  printLines(columns(table, (index) => index < headings.length - 1))
}
