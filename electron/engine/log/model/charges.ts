import { addUsage, totalTokens } from '#shared/usage.ts'
import type { Billed, Tokens } from '../events/event.ts'
import { openTurn, type Session } from './session.ts'

/** The tokens of one model in one turn and quarter of an hour. Every time zone's day starts on such a quarter. */
export interface Charge extends Tokens {
  from: number | undefined
  model: string | undefined
  provider: string | undefined
  /** When the latest turn began, by which the charge is known in another copy of the log. */
  turnAt: number | undefined
}

const QUARTER_MS = 15 * 60_000

/** Counts the tokens of a request, whether it answered, failed or wrote a summary. */
export function charge(session: Session, time: number | undefined, bill: Billed): void {
  const { usage, model = session.settings.model, provider = session.requests.provider } = bill
  if (!usage) return
  const { totals, charges, rows, turns } = session
  const from = time && time - (time % QUARTER_MS)
  const turnAt = rows[turns.rowIds.at(-1) ?? -1]?.time
  const last = charges.at(-1)
  if (last && last.from === from && last.model === model && last.provider === provider && last.turnAt === turnAt) {
    addUsage(last, usage)
    last.cacheWriteTokens += usage.cacheWriteTokens
  } else charges.push({ from, model, provider, turnAt, ...usage })
  addUsage(totals, usage)
  const turn = openTurn(session)
  if (turn) turn.tokens += totalTokens(usage)
}
