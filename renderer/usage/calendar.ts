import type { Dates } from '#shared/library.ts'
import { localDay } from '#shared/usage.ts'
import { midnightOf } from '../ui/periods.ts'

const MIN_DAYS = 14
const MAX_DAYS = 366

/**
 * The days that the chart draws, oldest first: those that are totalled, the idle ones included. An open end goes as
 * far as `used` does, which is latest first. `isCut` says that earlier days with use did not fit.
 */
export function calendarOf(used: string[], { from, to }: Dates): { days: string[]; isCut: boolean } {
  // An end far in the future must not push the days with use off the chart.
  const last = to === undefined || to > midnightOf(used[0]!, MAX_DAYS / 2)! ? used[0]! : localDay(to - 1)
  const start = from ?? Math.min(midnightOf(used.at(-1)!)!, midnightOf(last, 1 - MIN_DAYS)!)
  const days = Array.from({ length: MAX_DAYS }, (_, index) => midnightOf(last, index + 1 - MAX_DAYS)!)
    .filter((midnight) => midnight >= start)
    .map(localDay)
  return { days, isCut: used.at(-1)! < days[0]! }
}
