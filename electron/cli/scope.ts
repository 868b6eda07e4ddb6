import type { Command } from 'commander'
import { fail } from '#shared/errors.ts'
import type { Dates } from '#shared/library.ts'
import { localDay } from '#shared/usage.ts'

/** What narrows a command of the library. `ask` reads them, and gives its query the `Scope` that they stand for. */
export interface ScopeOptions {
  since?: string
  until?: string
  project?: string
}

export function withScope(command: Command): Command {
  return command
    .option(
      '--since <when>',
      'from a day (2026-09-30, today, yesterday), a time (2026-09-30T14:00) or an age (12h, 7d)',
    )
    .option('--until <when>', 'up to such a time, or to the end of such a day')
    .option('--project <folder>', "only one project, by its path or its folder's name")
}

const AGE_MS: Record<string, number> = { m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }
const DAYS_BACK = new Map([
  ['today', 0],
  ['yesterday', 1],
])
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?))?$/

function timeOf(option: 'since' | 'until', text: string, now: number): number {
  const midnight = (day: string, days: number): number => {
    const date = new Date(`${day}T00:00`)
    return new Date(date.getFullYear(), date.getMonth(), date.getDate() + days + Number(option === 'until')).getTime()
  }
  const [, count, unit] = /^(\d{1,5})([mhdw])$/.exec(text) ?? []
  if (unit) return now - Number(count) * AGE_MS[unit]!
  if (DAYS_BACK.has(text)) return midnight(localDay(now), -DAYS_BACK.get(text)!)
  const [, day = '', clock] = DATE.exec(text) ?? []
  const time = clock ? Date.parse(`${day}T${clock}`) : midnight(day, 0)
  // JavaScript takes 30 February for a day in March.
  if (!Number.isNaN(time) && new Date(day).toISOString().startsWith(day)) return time
  return fail('usage', {
    detail: `--${option} takes a day such as 2026-09-30, today or yesterday, a time such as 2026-09-30T14:00, or an age such as 12h or 7d, and "${text}" is none`,
  })
}

/** Days and times are local, unless they name a zone. */
export function datesOf({ since, until }: ScopeOptions, now = Date.now()): Dates {
  const from = since === undefined ? undefined : timeOf('since', since, now)
  const to = until === undefined ? undefined : timeOf('until', until, now)
  if ((from ?? -Infinity) >= (to ?? Infinity)) fail('usage', { detail: '--since must be earlier than --until' })
  return { from, to }
}

export function isNarrowed({ since, until, project }: ScopeOptions): boolean {
  return (since ?? until ?? project) !== undefined
}
