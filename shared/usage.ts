import type { Cost } from './cost.ts'
import type { Dates } from './library.ts'

export interface Usage {
  /** Prompt tokens that were not read from the cache. */
  inputTokens: number
  cachedTokens: number
  outputTokens: number
}

export function promptTokens(usage: Usage): number {
  return usage.inputTokens + usage.cachedTokens
}

export function totalTokens(usage: Usage): number {
  return promptTokens(usage) + usage.outputTokens
}

export function addUsage(sum: Usage, usage: Usage): void {
  sum.inputTokens += usage.inputTokens
  sum.cachedTokens += usage.cachedTokens
  sum.outputTokens += usage.outputTokens
}

export const GROUPINGS = ['day', 'project', 'model', 'session'] as const

export interface UsageQuery extends Dates {
  by: (typeof GROUPINGS)[number]
  project?: string
}

export interface Spend extends Usage {
  cost: Cost
}

export interface UsageRow {
  /** A local day such as `2026-01-31`, a folder, a model or a session's id. Empty where the log does not say. */
  key: string
  /** With the subagents rolled up. */
  total: Spend
  own: Spend
  subagents: Spend
  session?: { key: string; title: string | undefined; parentId: string | undefined }
  /** A session's subagents, each with those under it. */
  children?: UsageRow[]
}

export function withChildren(rows: UsageRow[]): UsageRow[] {
  return rows.flatMap((row) => [row, ...withChildren(row.children ?? [])])
}

export interface UsageTable {
  by: UsageQuery['by']
  /** Days come latest first, and all else largest first. */
  rows: UsageRow[]
  /** How many rows there are. The table holds the first of them. */
  count: number
  sum: UsageRow
  days: UsageRow[]
  /** Those of the query that this answers. */
  dates: Dates
  /** Of all sessions, whatever the query's filters. */
  projects: string[]
  models: string[]
}

export function localDay(time: number): string {
  const date = new Date(time)
  return [date.getFullYear(), date.getMonth() + 1, date.getDate()]
    .map((part) => String(part).padStart(2, '0'))
    .join('-')
}
