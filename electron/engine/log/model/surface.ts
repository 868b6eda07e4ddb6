import type { LogEvent } from '../events/event.ts'
import type { Place, Session } from './session.ts'

/** Messages in the model's order. An answer with two rows has two entries. */
export interface Entries {
  seqs: number[]
  positions: number[]
  rowIds: number[]
}

/** What the message at `position` took the place of. */
export interface Replacement {
  position: number
  index: number
  /** How many entries that message has. */
  added: number
  removed: Entries
}

/** What the model sees now, and enough of how that came about to go back to any earlier step. */
export interface Surface extends Entries {
  replacements: Replacement[]
  /** The positions of the events that say which model, system prompt and tools the requests after them have. */
  headers: number[]
}

/** For a message without a row of its own, such as an answer that only calls tools. */
export const NO_ROW = -1

export function newSurface(): Surface {
  return { seqs: [], positions: [], rowIds: [], replacements: [], headers: [] }
}

/** Puts a message on the surface, and marks the rows that it takes the place of. */
export function putOnSurface(session: Session, at: Place, replaces: LogEvent['replaces'], shown: number[]): void {
  const { seqs, positions, rowIds, replacements } = session.surface
  const { seq, position } = at
  const added = shown.length > 0 ? shown : [NO_ROW]
  // The ends are places in the list, not a range of numbers: after one replacement the list is out of order.
  const start = replaces ? seqs.indexOf(replaces.startSeq) : -1
  const end = replaces ? seqs.lastIndexOf(replaces.endSeq) : -1
  if (start < 0 || end < start) {
    for (const rowId of added) {
      seqs.push(seq)
      positions.push(position)
      rowIds.push(rowId)
    }
    return
  }
  const count = end + 1 - start
  const removed = {
    seqs: seqs.splice(start, count, ...added.map(() => seq)),
    positions: positions.splice(start, count, ...added.map(() => position)),
    rowIds: rowIds.splice(start, count, ...added),
  }
  replacements.push({ position, index: start, added: added.length, removed })
  for (const rowId of removed.rowIds) {
    if (rowId !== NO_ROW && !added.includes(rowId)) session.rows[rowId]!.replaced = true
  }
}
