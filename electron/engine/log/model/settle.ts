import { isFailure, isOpen } from '#shared/outcomes.ts'
import type { CallRow } from '#shared/rows.ts'
import type { Verdict } from '../failures/classify.ts'
import { tellingLine } from '../failures/telling-line.ts'
import { awaitPass, markPassed } from './passes.ts'
import { detached, elapsedMs, previewOf, setOutcome, type Session } from './session.ts'

export interface Ending extends Verdict {
  /** Absent where the log does not say when it ended. */
  time: number | undefined
  /** Where to look for the line that says what went wrong. */
  output: string
  /** What makes another call the same attempt. Absent for a result whose call is lost. */
  attemptKey: string | undefined
}

/** Ends a call, be it by its result, its job or its subagent. All that follows from an ending follows here. */
export function settle(session: Session, row: CallRow, { outcome, detail, time, output, attemptKey }: Ending): void {
  // An end that was given up for lost can still come, from a second host.
  const wasFailure = isFailure(row.outcome) && !isOpen(row.outcome)
  setOutcome(session, row, outcome)
  row.durationMs = elapsedMs(row.time, time)
  const program = session.rows[row.parentRowId ?? -1] as CallRow | undefined
  if (program)
    program.nestedFailures =
      (program.nestedFailures ?? 0) + Number(isFailure(outcome)) - Number(wasFailure) || undefined
  if (outcome !== 'ok') {
    row.tellingLine = lineOf(output)
    row.detail = detail && detached(previewOf(detail))
  }
  if (attemptKey === undefined) return
  if (outcome === 'ok') markPassed(session, attemptKey, row.id)
  else if (isFailure(outcome) && !wasFailure) awaitPass(session, attemptKey, row.id)
}

export function lineOf(output: string): string | undefined {
  const line = tellingLine(output)
  return line && detached(previewOf(line))
}
