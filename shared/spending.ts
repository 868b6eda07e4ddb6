import { moneyText, type Cost, type Money } from './cost.ts'
import type { Problem } from './errors.ts'
import { currencyOf } from './prices.ts'
import type { TurnRow } from './rows.ts'

/** The settings that are limits, by what they limit. */
export const LIMIT_SETTINGS = { session: 'sessionLimit', day: 'dayLimit' } as const
export type LimitScope = keyof typeof LIMIT_SETTINGS

/** An amount for each currency. The one under `''` holds for every other currency, each on its own. */
export type Limit = Money

/** A comma is never part of a number here, since `1,500` could mean two things. */
const PART = /^([^\d\s.,+-]{1,4})? ?(\d{1,9}(?:\.\d{1,6})?|\.\d{1,6}) ?([^\d\s.,+-]{1,4})?$/

/** Reads `5`, `$5` or `$5 + 30元`. An empty text is no limit, and undefined means that it cannot be read. */
export function parseLimit(text: string): Limit | undefined {
  const limit: Limit = {}
  if (text.trim() === '') return limit
  for (const part of text.normalize('NFKC').split('+')) {
    const [, before, amount, after] = PART.exec(part.trim()) ?? []
    const currency = currencyOf(before ?? after ?? '')
    // `5k` is a slip, not five of a currency called k.
    const isSlip = after !== undefined && (before !== undefined || /^[km万千]$/i.test(after))
    if (!(Number(amount) > 0) || isSlip || currency in limit) return undefined
    limit[currency] = Number(amount)
  }
  return limit
}

export function limitFor(limit: Limit, sign: string): number | undefined {
  return limit[currencyOf(sign)] ?? limit['']
}

/** A session with its subagents, or a task with all its transcripts: what a limit counts, and stops, as one. */
export interface Spender {
  /** The id that DSH or herdr knows, or else the session's key. */
  id: string
  key: string
  title: string | undefined
  /** Who can stop it. Nobody can stop an agent of which we have only the transcript. */
  runsIn: 'dsh' | 'herdr' | undefined
  /** Its own id, and its subagents'. */
  memberIds: string[]
  cost: Cost
  /** When it was last given a prompt that no goal, schedule or subagent made. */
  promptedAt: number | undefined
}

/** What happened at a limit. */
export interface LimitRecord {
  id: string
  at: number
  scope: LimitScope
  /** `uncounted` is spending that the limit cannot see: it has no price, or its currency has no limit. */
  outcome: 'reached' | 'stopped' | 'not-stopped' | 'uncounted'
  /** Absent for a day's limit at which nothing was to be stopped. */
  spender?: Pick<Spender, 'id' | 'key' | 'title' | 'runsIn'>
  /** The limit, in the currencies in which it was reached. */
  limit: Money
  /** By the session, or in the day. */
  spent: Cost
  /** Why it was not stopped. */
  problem?: Problem
}

/** The stop that came while a turn ran. */
export function stopOf(stops: LimitRecord[], key: string, turn: TurnRow): LimitRecord | undefined {
  const { time = Infinity, durationMs = 0 } = turn
  return stops.findLast(({ spender, at }) => spender?.key === key && time <= at && at <= time + durationMs)
}

export function limitText(limit: Money): string {
  return Object.entries(limit)
    .map(([sign, amount]) => moneyText(amount, sign))
    .join(' + ')
}
