import type { LogEvent } from '../events/event.ts'
import type { Session } from './session.ts'

/** The messages that the model sees, in its order. An answer with two rows has two entries. */
export interface Surface {
  seqs: number[]
  rowIds: number[]
}

const NO_ROW = -1

/** Puts a message on the surface, and marks the rows that it takes the place of. */
export function putOnSurface(session: Session, seq: number, replaces: LogEvent['replaces'], shown: number[]): void {
  const { seqs, rowIds } = session.surface
  const added = shown.length > 0 ? shown : [NO_ROW]
  // The ends are places in the list, not a range of numbers: after one replacement the list is out of order.
  const start = replaces ? seqs.indexOf(replaces.startSeq) : -1
  const end = replaces ? seqs.lastIndexOf(replaces.endSeq) : -1
  if (start < 0 || end < start) {
    for (const rowId of added) {
      seqs.push(seq)
      rowIds.push(rowId)
    }
    return
  }
  seqs.splice(start, end + 1 - start, ...added.map(() => seq))
  for (const rowId of rowIds.splice(start, end + 1 - start, ...added)) {
    if (rowId !== NO_ROW && !added.includes(rowId)) session.rows[rowId]!.replaced = true
  }
}
