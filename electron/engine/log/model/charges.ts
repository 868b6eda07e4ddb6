import { priceStepOf } from '#shared/prices.ts'
import { addUsage, promptTokens, totalTokens } from '#shared/usage.ts'
import type { Billed, Tokens } from '../events/event.ts'
import { openTurn, type Session } from './session.ts'

/**
 * Requests that have the same price: to one model, in one turn and quarter of an hour. Every time zone's day starts on
 * such a quarter.
 */
export interface Charge extends Tokens {
  /** The start of that quarter. */
  time: number | undefined
  model: string | undefined
  provider: string | undefined
  /** When the latest turn began, by which the charge is known in another copy of the log. */
  turnAt: number | undefined
  /** The row of that turn, or -1. */
  turnRowId: number
  priceStep: number
  requests: number
}

const QUARTER_MS = 15 * 60_000

export function quarterOf(time: number): number {
  return time - (time % QUARTER_MS)
}

/** Counts the tokens of a request, whether it answered, failed or wrote a summary. */
export function charge(session: Session, time: number | undefined, bill: Billed): void {
  const { usage, model = session.settings.model, provider = session.requests.provider } = bill
  if (!usage) return
  const { totals, charges, rows, turns } = session
  const turnRowId = turns.rowIds.at(-1) ?? -1
  const turnAt = rows[turnRowId]?.time
  const at = time ?? turnAt ?? session.header?.createdAt
  const quarter = at && quarterOf(at)
  const last = charges.at(-1)
  // Output alone is the rest of an answer whose request has been counted.
  const isRest = last !== undefined && promptTokens(usage) === 0 && usage.outputTokens > 0
  const priceStep = isRest ? last.priceStep : priceStepOf(promptTokens(usage))
  if (
    last?.turnRowId === turnRowId &&
    last.time === quarter &&
    last.model === model &&
    last.provider === provider &&
    last.priceStep === priceStep &&
    !last.loggedDollars === !usage.loggedDollars
  ) {
    addUsage(last, usage)
    if (!isRest) last.requests++
    last.cacheWriteTokens += usage.cacheWriteTokens
    if (usage.loggedDollars) last.loggedDollars! += usage.loggedDollars
  } else charges.push({ time: quarter, model, provider, turnAt, turnRowId, priceStep, requests: 1, ...usage })
  addUsage(totals, usage)
  const turn = openTurn(session)
  if (turn) turn.tokens += totalTokens(usage)
}
