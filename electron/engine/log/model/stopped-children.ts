import type { SessionFacts } from '#shared/library.ts'
import type { CallRow } from '#shared/rows.ts'
import { setOutcome, type Session } from './session.ts'
import { settle } from './settle.ts'

/**
 * A subagent that is stopped from outside while a message waits for it stays loaded, and DSH tells its parent nothing.
 * So only its own log has that end, and no fold of the parent's can know of it.
 */

type Child = Pick<SessionFacts, 'id' | 'ending' | 'lastAt' | 'inBackground'>

export function hasStopped({ ending, inBackground }: Child): boolean {
  return ending === 'aborted' && inBackground === 0
}

/** The ids of the subagents whose end the log does not have. */
export function awaitedChildren({ background: { started, open, childIds } }: Session): string[] {
  return Array.from(started).flatMap(([id, { rowId }]) => (open.has(rowId) && childIds.has(id) ? [id] : []))
}

/** Ends the call of such a subagent, until it goes on or a notice says otherwise. Not for a model that is stored. */
export function learnOfChild(session: Session, child: Child): void {
  const { started, open } = session.background
  const work = started.get(child.id ?? '')
  if (!work || work.hasEnded) return
  const row = session.rows[work.rowId] as CallRow
  // An earlier stop says nothing of work that was given to it since.
  if (open.has(row.id) && hasStopped(child) && (child.lastAt ?? 0) > (row.time ?? 0)) {
    open.delete(row.id)
    settle(session, row, { outcome: 'stopped', time: child.lastAt, output: '', attemptKey: undefined })
  } else if (row.outcome === 'stopped' && child.ending === 'open' && row.work?.endPosition === undefined) {
    open.set(row.id, work)
    setOutcome(session, row, 'background')
    row.durationMs = undefined
  }
}
