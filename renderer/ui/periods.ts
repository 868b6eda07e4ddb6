import type { Dates } from '#shared/library.ts'

const DAYS_BACK = { today: 0, week: 6, month: 29 } as const
export const PERIODS = ['today', 'week', 'month', 'custom'] as const

/** What the user chose. Only a custom period has dates of its own: the others move on at midnight. */
export type Period = { name?: keyof typeof DAYS_BACK } | ({ name: 'custom' } & Dates)

/** Local midnight, some days from a day such as `2026-01-31`. */
export function midnightOf(day: string, days = 0): number | undefined {
  const date = new Date(`${day}T00:00`)
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days).getTime() || undefined
}

export function periodOfDay(day: string): Period {
  return { name: 'custom', from: midnightOf(day), to: midnightOf(day, 1) }
}

export function datesOf(period: Period, today: string): Dates {
  if (period.name === 'custom') return { from: period.from, to: period.to }
  return period.name ? { from: midnightOf(today, -DAYS_BACK[period.name]), to: midnightOf(today, 1) } : {}
}
