import type { Occurrence, Page } from '#shared/library.ts'
import { isFailure, SEVERITY } from '#shared/outcomes.ts'
import { isAttempt, type AttemptRow } from '#shared/rows.ts'
import type { SessionFailure } from '#shared/session.ts'
import { causeOf } from '../log/failures/cause.ts'
import type { Session } from '../log/model/session.ts'
import { troubledRows } from './facts.ts'

const GROUPS = 2000
const OCCURRENCES = 200
const RANK = { failed: 0, unsure: 1, benign: 2, fine: 3 }

export function failureRows(session: Session, withBenign: boolean): AttemptRow[] {
  return troubledRows(session)
    .filter(isAttempt)
    .filter((row) => withBenign || isFailure(row.outcome))
}

/** Whether a call is running, if DSH has the session loaded. */
export function isUnderWay({ calls, background }: Session, rowId: number): boolean {
  return calls.running.has(rowId) || background.open.has(rowId)
}

/** A failure that went away with an edit to the test is still open. */
export function hasPassed(row: AttemptRow): boolean {
  return row.passedAt !== undefined && !row.afterTestEdit
}

export function occurrenceOf(row: AttemptRow): Occurrence {
  const { id, turn, time, tellingLine, detail } = row
  const afterTestEdit = row.passedAt !== undefined && !hasPassed(row)
  const subject = row.kind === 'call' ? row.subject : ''
  return { rowId: id, turn, time, subject, tellingLine, detail, passedLater: hasPassed(row), afterTestEdit }
}

/** The session's own failures by cause. Those that never passed are what the user is looking for, so they lead. */
export function groupFailures(session: Session, withBenign: boolean, isLoaded = false): Page<SessionFailure> {
  const ended = failureRows(session, withBenign).filter(({ id }) => !isLoaded || !isUnderWay(session, id))
  const byCause = Map.groupBy(ended, (row) => JSON.stringify(causeOf(row)))
  const groups = [...byCause.values()].map((rows): SessionFailure => {
    const open = rows.filter((row) => !hasPassed(row))
    const ordered = [...open, ...rows.filter(hasPassed)]
    const occurrences = ordered.slice(0, OCCURRENCES).map(occurrenceOf)
    return {
      ...causeOf(rows[0]!),
      count: rows.length,
      neverPassed: open.length,
      afterTestEdit: open.filter((row) => row.passedAt !== undefined).length,
      occurrences,
    }
  })
  groups.sort(
    (a, b) =>
      Number(!isFailure(a.kind)) - Number(!isFailure(b.kind)) ||
      Number(a.neverPassed === 0) - Number(b.neverPassed === 0) ||
      RANK[SEVERITY[a.kind]] - RANK[SEVERITY[b.kind]] ||
      b.count - a.count,
  )
  return { total: groups.length, items: groups.slice(0, GROUPS) }
}
