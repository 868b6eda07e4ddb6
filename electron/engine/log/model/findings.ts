import type { FindingFacts, FindingKind, PlacedFinding } from '#shared/findings.ts'
import type { FindingRow } from '#shared/rows.ts'
import { lineageFindings } from './lineage.ts'
import { addRow, type Place, type Session } from './session.ts'

/** Past this many rows of one kind, further faults only raise the count of the last. */
const ROWS_PER_KIND = 50

export function addFinding(session: Session, at: Place, kind: FindingKind, facts: FindingFacts = {}): void {
  const { rows, findings } = session
  const latest = findings.latest.get(kind)
  const same = kind === 'unknown-event' ? findings.latest.get(`${kind} ${facts.type}`) : undefined
  const follows = latest?.rowId === rows.length - 1 && kind !== 'unknown-event'
  const shared = same ?? (latest && (follows || latest.rows >= ROWS_PER_KIND) ? latest : undefined)
  if (shared) {
    ;(rows[shared.rowId] as FindingRow).finding.times++
    return
  }
  const { id } = addRow<FindingRow>(session, at, { kind: 'finding', finding: { kind, times: 1, ...facts } })
  const entry = { rowId: id, rows: (latest?.rows ?? 0) + 1 }
  findings.rowIds.push(id)
  findings.latest.set(kind, entry)
  if (kind === 'unknown-event') findings.latest.set(`${kind} ${facts.type}`, entry)
}

export function findingsOf(session: Session): PlacedFinding[] {
  const placed = session.findings.rowIds.map((rowId) => ({ ...(session.rows[rowId] as FindingRow).finding, rowId }))
  return [...placed, ...lineageFindings(session)]
}

export function isUnverified({ unverified }: Session, position: number | undefined): boolean {
  return position !== undefined && unverified.some(({ from, to }) => position >= from && position < to)
}
