import i18next, { t } from 'i18next'
import { roundedDuration } from '#shared/figures.ts'

export { compact } from '#shared/figures.ts'

/** In January, nobody takes "Dec 30" for another year's. */
const RECENT_MS = 90 * 24 * 3_600_000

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
  const isRecent = time < now.getTime() && time > now.getTime() - RECENT_MS
  const needsYear = !isRecent && then.getFullYear() !== now.getFullYear()
  return dateText(time, { month: 'short', day: 'numeric', year: needsYear ? 'numeric' : undefined })
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) return ''
  const { unit, value } = roundedDuration(ms)
  return t(`units.${unit}`, { value })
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
