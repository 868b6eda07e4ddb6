import type { Progress } from '#shared/messaging.ts'
import type { TurnRow } from '#shared/rows.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { Session } from '../log/model/session.ts'

/** What a session's events prove of a message. `rowId` is its answer, or else the message. */
export function progressOf(session: Session, requestId: string): (Progress & { rowId?: number }) | undefined {
  const { rows, turns, queues } = session
  const delivery = queues.deliveries.get(requestId)
  if (!delivery || !('rowId' in delivery)) return delivery
  const { state, rowId } = delivery
  const next = partitionPoint(turns.rowIds, (id) => id <= (rowId ?? -1))
  const turn = rows[turns.rowIds[next - 1] ?? -1] as TurnRow | undefined
  if (!turn) return { state: state === 'read' ? 'read' : 'accepted', rowId }

  // A turn that was never closed has ended too, if another follows it.
  const ending = turn.ending ?? (next < turns.rowIds.length ? 'interrupted' : undefined)
  if (ending === undefined) return state === 'read' ? { state, turn: turn.turn, rowId } : { state: 'accepted' }

  const after = rows.slice(rowId, turns.rowIds[next])
  const error = ending === 'error' ? after.findLast((row) => row.kind === 'error')?.tellingLine : undefined
  if (state === 'taken') return { state: 'failed', ending, error, rowId }
  const facts = { turn: turn.turn, ending, rowId }
  if (ending === 'error') return { ...facts, state: 'failed', error }
  const answer = ending === 'completed' ? after.findLast(({ kind }) => kind === 'answer') : undefined
  return answer ? { ...facts, state: 'answered', rowId: answer.id } : { ...facts, state: 'read' }
}
