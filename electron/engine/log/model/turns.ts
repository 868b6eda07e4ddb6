import type { TurnRow } from '#shared/rows.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { Body } from '../events/event.ts'
import { closeCalls } from './calls.ts'
import { confirmClaims } from './deeds.ts'
import { endLoops } from './loops.ts'
import { dropRequest, failTurn } from './requests.ts'
import { addRow, elapsedMs, openTurn, setOutcome, type Place, type Session } from './session.ts'

export interface Turns {
  rowIds: number[]
  /** The row of the turn that has not ended. */
  open: number | undefined
  /** The latest turn's number. Messages carry none, so they belong to a turn by their position. */
  number: number | undefined
  /** At the latest end of a turn, the agent said that it still waited for work in the background. */
  leftWork?: boolean
}

/** The turn that a row is in, or the last one before it. */
export function turnOf({ rows, turns }: Session, rowId: number): TurnRow | undefined {
  return rows[turns.rowIds[partitionPoint(turns.rowIds, (id) => id <= rowId) - 1] ?? -1] as TurnRow | undefined
}

function addTurn(session: Session, at: Place, number: number | undefined): TurnRow {
  const { turns } = session
  turns.number = number
  const row = addRow<TurnRow>(session, at, { kind: 'turn', calls: 0, tokens: 0 })
  turns.rowIds.push(row.id)
  turns.open = row.id
  return row
}

export function startTurn(session: Session, at: Place, number: number | undefined): void {
  dropRequest(session)
  closeCalls(session, false)
  addTurn(session, at, number ?? (session.turns.number ?? 0) + 1)
  session.totals.turns++
}

/** A turn's start can be lost with a damaged frame. Its other events show that it happened. */
export function ensureTurn(session: Session, at: Place, number: number | undefined): void {
  const { turns } = session
  if (turns.open === undefined && number !== undefined && number !== turns.number) startTurn(session, at, number)
}

/** Takes up, in another branch, the turn that was open where the branches part. */
export function continueTurn(session: Session, at: Place, rowId: number | undefined): void {
  if (rowId === undefined) session.turns.open = undefined
  else addTurn(session, at, session.rows[rowId]!.turn).continued = true
}

const USERS_OWN_ABORTS = new Set([undefined, 'user', 'parent', 'legacy'])

export function wasStoppedOnPurpose({ ending, cause }: { ending?: string; cause?: string }): boolean {
  return ending === 'aborted' && USERS_OWN_ABORTS.has(cause)
}

export function endTurn(session: Session, at: Place, end: Extract<Body, { kind: 'turn-end' }>): void {
  ensureTurn(session, at, end.turn)
  if (end.failure) failTurn(session, at, end.failure)
  dropRequest(session)
  closeCalls(session, wasStoppedOnPurpose(end))
  const row = openTurn(session)
  session.turns.open = undefined
  session.turns.leftWork = end.leavesWork
  if (!row) return
  row.ending = end.ending
  row.endSeq = at.seq
  row.endPosition = at.position
  row.cause = end.cause
  confirmClaims(session, row)
  endLoops(session)
  // Recovery closes a turn with a made-up time.
  if (end.ending !== 'interrupted' && end.ending !== 'forked') row.durationMs = elapsedMs(row.time, at.time)
}

/** Takes back the end of a turn whose error is the last thing that happened. */
export function resumeTurn(session: Session): void {
  const error = session.rows.at(-1)
  const turn = turnOf(session, session.rows.length - 1)
  if (error?.kind !== 'error' || turn?.ending !== 'error') return
  setOutcome(session, error, 'retry')
  reopen(session, turn)
}

/** Takes back the end of the last turn, unless something stopped it. Returns whether it did. */
export function takeUpTurn(session: Session): boolean {
  const turn = turnOf(session, session.rows.length - 1)
  const hasRunOut = turn?.ending === 'completed' || turn?.ending === 'max-tokens'
  if (!hasRunOut || turn.id < session.lineage.ownFrom) return false
  reopen(session, turn)
  return true
}

function reopen(session: Session, turn: TurnRow): void {
  Object.assign(turn, { ending: undefined, endSeq: undefined, endPosition: undefined, durationMs: undefined })
  session.turns.open = turn.id
  session.tally.turnEnds--
}
