import i18next, { t } from 'i18next'

const MINUTE_MS = 60_000
const HOUR_MS = 60 * MINUTE_MS
const DAY_MS = 24 * HOUR_MS

const formats = new Map<string, Intl.DateTimeFormat>()

/** Making a formatter costs far more than using one. */
function dateText(time: number, options: Intl.DateTimeFormatOptions): string {
  const key = i18next.language + JSON.stringify(options)
  const format = formats.get(key) ?? new Intl.DateTimeFormat(i18next.language, { hourCycle: 'h23', ...options })
  formats.set(key, format)
  return format.format(time)
}

export function clock(time: number | undefined): string {
  return time === undefined ? '' : dateText(time, { timeStyle: 'medium' })
}

export function dateAndTime(time: number | undefined): string {
  return time === undefined ? '' : dateText(time, { dateStyle: 'medium', timeStyle: 'short' })
}

/** A local day such as `2026-01-31`, in the window's language. */
export function day(key: string, inFull = true): string {
  const time = new Date(`${key}T12:00`).getTime()
  if (Number.isNaN(time)) return key
  return dateText(time, { month: 'short', day: 'numeric', ...(inFull && { year: 'numeric', weekday: 'short' }) })
}

/** As short as it can be and still tell the day. It names no span of time, so it does not go stale on screen. */
export function when(time: number | undefined): string {
  if (time === undefined) return ''
  const [then, now] = [new Date(time), new Date()]
  if (then.toDateString() === now.toDateString()) return dateText(time, { timeStyle: 'short' })
  return dateText(time, {
    month: 'short',
    day: 'numeric',
    year: then.getFullYear() === now.getFullYear() ? undefined : 'numeric',
  })
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) return ''
  const tenths = (value: number): string => value.toFixed(value < 9.95 ? 1 : 0)
  if (ms < 999.5) return t('units.ms', { value: Math.round(ms) })
  if (ms < 59.5 * 1000) return t('units.s', { value: tenths(ms / 1000) })
  if (ms < 59.5 * MINUTE_MS) return t('units.min', { value: tenths(ms / MINUTE_MS) })
  return ms < 2 * DAY_MS ? t('units.h', { value: tenths(ms / HOUR_MS) }) : t('units.d', { value: tenths(ms / DAY_MS) })
}

export function compact(value: number): string {
  if (value < 1000) return String(value)
  const [scaled, unit] =
    value < 999_500 ? [value / 1e3, 'k'] : value < 999_500_000 ? [value / 1e6, 'M'] : [value / 1e9, 'B']
  return `${scaled.toFixed(scaled < 9.95 ? 1 : 0)}${unit}`
}

export function percent(part: number, whole: number): string {
  // Nearly all is not all, and a few are not none.
  const rounded = Math.round((100 * part) / whole)
  return `${part > 0 && part < whole ? Math.min(99, Math.max(1, rounded)) : rounded}%`
}

/** The last part of a path, whichever system wrote it. */
export function lastPart(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path
}

export function joined(...parts: (string | false | undefined | 0)[]): string {
  return parts.filter(Boolean).join(' · ')
}
