import type { CallRow, NoteRow } from '#shared/rows.ts'
import type { Body } from '../events/event.ts'
import { addNote, previewOf, type Place, type Session } from './session.ts'

export function askApproval(session: Session, at: Place, asked: Extract<Body, { kind: 'approval-asked' }>): void {
  const { calls, rows } = session
  const running = calls.running.keys().map((rowId) => rows[rowId] as CallRow)
  const call = running.find(
    ({ callId, tool, approval }) => !approval && (asked.callId ? callId === asked.callId : tool === asked.tool),
  )
  const row = call ?? addNote(session, at, 'approval', asked.tool)
  row.approval = { reason: asked.reason && previewOf(asked.reason), askedAt: at.time }
  calls.approvals.set(asked.id, row.id)
  calls.waitingForUser.add(row.id)
}

export function decideApproval(
  session: Session,
  at: Place,
  { id, decision }: Extract<Body, { kind: 'approval-decided' }>,
): void {
  const { calls, rows, settings } = session
  const row = rows[calls.approvals.get(id) ?? -1] as CallRow | NoteRow | undefined
  if (!row?.approval) return
  // Under the policy `never`, DSH rejects without asking anyone.
  row.approval.decision = decision === 'rejected' && settings['approval-policy'] === 'never' ? 'policy' : decision
  row.approval.decidedAt = at.time
  calls.waitingForUser.delete(row.id)
}
