import { addUsage, totalTokens, type Usage } from '#shared/usage.ts'
import type { Session } from './session.ts'
import { openTurn } from './turns.ts'

/** The tokens of one model in one quarter of an hour. Every time zone's day starts on such a quarter. */
export interface Charge extends Usage {
  from: number | undefined
  model: string | undefined
}

const QUARTER_MS = 15 * 60_000

/** Counts the tokens of a request, whether it answered, failed or wrote a summary. */
export function charge(session: Session, usage: Usage | undefined, time: number | undefined, named?: string): void {
  if (!usage) return
  const { totals, charges, settings } = session
  const from = time && time - (time % QUARTER_MS)
  const model = named ?? settings.model
  const last = charges.at(-1)
  if (last && last.from === from && last.model === model) addUsage(last, usage)
  else charges.push({ from, model, ...usage })
  addUsage(totals, usage)
  const turn = openTurn(session)
  if (turn) turn.tokens += totalTokens(usage)
}
