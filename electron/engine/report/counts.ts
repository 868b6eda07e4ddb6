import type { CallRow, TurnRow } from '#shared/rows.ts'
import type { Session } from '../log/model/session.ts'
import { isFailedTool, isProcessFailure } from '../views/facts.ts'
import { identifier } from './samples.ts'

const STATES = new Map([
  ['completed', 'completed'],
  ['error', 'failed'],
  ['failed', 'failed'],
  ['aborted', 'cancelled'],
  ['cancelled', 'cancelled'],
])

/** It has no result, or the job or subagent that it started has no end. */
function isPending({ resultPosition, work }: CallRow): boolean {
  return resultPosition === undefined || (work !== undefined && work.endPosition === undefined)
}

/** dsh-developer's counts. They cover the whole file, inherited events included, and leave out nested calls unless they failed. */
export function countsOf(session: Session, allCalls: CallRow[]) {
  const { tally } = session
  const calls = allCalls.filter(({ origin }) => origin !== 'nested')
  const count = (test: (row: CallRow) => unknown): number => calls.filter(test).length
  const byModel = calls.filter(({ origin }) => origin === 'model')
  const made = (test: (row: CallRow) => unknown): number => byModel.filter(test).length
  return {
    toolCalls: byModel.length,
    toolResults: count((row) => row.resultPosition !== undefined),
    failedTools: allCalls.filter(isFailedTool).length,
    processFailures: allCalls.filter(isProcessFailure).length,
    turnEnds: tally.turnEnds,
    pendingCalls: made(isPending),
    unmatchedResults: count((row) => row.origin === 'result-only'),
    duplicateCalls: session.calls.duplicates,
    duplicateResults: count((row) => row.origin === 'repeat'),
    unknownEvents: tally.uninterpreted,
    ignoredEvents: tally.ignored,
    unsupportedEnvelopes: tally.unsupported,
    invalidArguments: made((row) => row.invalidArguments),
    ambiguousCalls: made((row) => row.ambiguous),
  }
}

export function completionOf({ tally: { lastEnd, wentOn } }: Session) {
  if (!lastEnd) return { state: 'unknown', turn: null, reason: null, evidence: null }
  const state = (wentOn ? undefined : STATES.get(lastEnd.ending)) ?? 'unknown'
  return { state, turn: lastEnd.turn ?? null, reason: identifier(lastEnd.ending), evidence: 'turn/end' }
}

/** What dsh-developer does not count, also over the whole file. */
export function activityOf(session: Session, calls: CallRow[]) {
  const { rows, lineage } = session
  const turns = session.turns.rowIds.map((rowId) => rows[rowId] as TurnRow)
  const nested = calls.filter(({ origin }) => origin === 'nested')
  const errors = rows.filter((row) => row.kind === 'error')
  const last = turns.at(-1)
  return {
    turns: turns.filter(({ continued }) => !continued).length,
    lastTurn: last ? identifier(last.ending ?? 'open') : null,
    inheritedEvents: lineage.cutSeq ?? 0,
    nestedCalls: nested.length,
    nestedFailures: calls.reduce((sum, { nestedFailures = 0 }) => sum + nestedFailures, 0),
    callsWithoutResult: calls.filter((row) => row.origin === 'model' && row.resultPosition === undefined).length,
    unendedWork: calls.filter(({ work }) => work && work.endPosition === undefined).length,
    failedSubagents: calls.filter(({ outcome }) => outcome === 'subagent-failed').length,
    searchesWithoutMatch: calls.filter((row) => isProcessFailure(row) && row.outcome === 'no-match').length,
    modelErrors: errors.filter(({ outcome }) => outcome === 'model-error').length,
    retries: errors.filter(({ outcome }) => outcome === 'retry').length,
  }
}
