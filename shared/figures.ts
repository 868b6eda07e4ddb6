/** Numbers as people read them, in the window and in what is shared. */

const MINUTE_MS = 60_000
const HOUR_MS = 60 * MINUTE_MS
const DAY_MS = 24 * HOUR_MS

function tenths(value: number): string {
  return value.toFixed(value < 9.95 ? 1 : 0)
}

/** In the unit that suits it. The catalogues have the words for the units. */
export function roundedDuration(ms: number): { unit: 'ms' | 's' | 'min' | 'h' | 'd'; value: string } {
  if (ms < 999.5) return { unit: 'ms', value: String(Math.round(ms)) }
  if (ms < 59.5 * 1000) return { unit: 's', value: tenths(ms / 1000) }
  if (ms < 59.5 * MINUTE_MS) return { unit: 'min', value: tenths(ms / MINUTE_MS) }
  return ms < 2 * DAY_MS ? { unit: 'h', value: tenths(ms / HOUR_MS) } : { unit: 'd', value: tenths(ms / DAY_MS) }
}

export function compact(value: number): string {
  if (value < 1000) return String(value)
  const [scaled, unit] =
    value < 999_500 ? [value / 1e3, 'k'] : value < 999_500_000 ? [value / 1e6, 'M'] : [value / 1e9, 'B']
  return `${tenths(scaled)}${unit}`
}
