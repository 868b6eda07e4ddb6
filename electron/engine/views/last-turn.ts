import type { LastTurn } from '#shared/inbox.ts'
import { isOfTheModel, type CallRow, type Row, type TextRow, type TurnRow } from '#shared/rows.ts'
import { onBranch } from '../log/model/branches.ts'
import type { Session } from '../log/model/session.ts'
import { wasStoppedOnPurpose } from '../log/model/turns.ts'

/** The session's own turns on its active branch. */
export function ownTurns(session: Session): TurnRow[] {
  return session.turns.rowIds
    .filter((rowId) => rowId >= session.lineage.ownFrom)
    .map((rowId) => session.rows[rowId] as TurnRow)
    .filter(onBranch(session))
}

function rowsOf(session: Session, turn: TurnRow): Row[] {
  const next = session.turns.rowIds.find((rowId) => rowId > turn.id)
  return session.rows.slice(turn.id, next).filter(onBranch(session))
}

/** What a restarted DSH adds to a turn that was cut off is no news, so such a turn ends with its last step. */
function endOf(session: Session, turn: TurnRow): number {
  if (turn.durationMs !== undefined) return turn.time! + turn.durationMs
  const isStep = (row: Row): boolean => (row.kind === 'call' ? row.origin === 'model' : isOfTheModel(row))
  return (rowsOf(session, turn).findLast(isStep) ?? turn).time ?? 0
}

function isUnanswered(row: Row): row is CallRow {
  if (row.kind !== 'call') return false
  if (row.does === 'ask') return row.outcome !== 'ok'
  return row.approval !== undefined && (row.approval.decision ?? 'cancelled') === 'cancelled'
}

export function lastTurnOf(session: Session, turn: TurnRow): LastTurn {
  const rows = rowsOf(session, turn)
  const said = rows.findLast((row): row is TextRow => row.kind === 'answer' || row.kind === 'thinking')
  const answer = rows.findLast((row): row is TextRow => row.kind === 'answer')
  const lastCall = rows.findLast((row) => row.kind === 'call')
  const ask = rows.filter((row) => row.id > (said?.id ?? 0)).findLast(isUnanswered)
  const isLatest = ask && (turn.ending !== undefined || session.calls.waitingForUser.has(ask.id))
  return {
    rowId: turn.id,
    turn: turn.turn,
    startedAt: turn.time,
    endedAt: endOf(session, turn),
    wasStopped: wasStoppedOnPurpose(turn) || undefined,
    answer: answer?.preview,
    pending: lastCall?.outcome === 'no-result' ? lastCall.subject || lastCall.tool : undefined,
    ask: isLatest
      ? { kind: ask.does === 'ask' ? 'question' : 'approval', rowId: ask.id, subject: ask.subject }
      : undefined,
  }
}

/** The row of the first turn that ended after a time. */
export function firstTurnAfter(session: Session, time: number): number | undefined {
  const turns = ownTurns(session)
  return turns[turns.findLastIndex((turn) => endOf(session, turn) <= time) + 1]?.id
}
