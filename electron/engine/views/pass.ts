import { delegates, type AttemptRow, type CallRow } from '#shared/rows.ts'
import type { Child, Pass } from '#shared/session.ts'
import type { Log } from '../log/log.ts'
import { elapsedMs } from '../log/model/session.ts'
import { hasEdited } from './changes.ts'

export const EDITS_SHOWN = 100

/** Whether a call handed work to a herdr task, or to a subagent whose log is not in the library. */
function isOutOfSight(call: CallRow, children: Child[] = []): boolean {
  const { outcome, childIds = [] } = call
  if (children.some(({ kind }) => kind === 'task') || children.length < childIds.length) return true
  return delegates(call) && children.length === 0 && outcome !== 'rejected' && outcome !== 'not-started'
}

/** As far as the session's own log tells. The viewer adds what its subagents changed. */
export function passOf(log: Log, row: AttemptRow, children: Map<number, Child[]>): Pass | undefined {
  const { rows } = log.session
  const pass = rows[row.passedAt ?? -1]
  if (!pass) return undefined
  const earlier = rows.slice(0, row.kind === 'call' ? pass.id : 0).filter((other) => other.kind === 'call')
  const edits = earlier.filter((call) => call.id > row.id && hasEdited(call))
  const wasAtWork = ({ id, outcome, time = 0, durationMs = 0 }: CallRow): boolean =>
    id > row.id || outcome === 'background' || time + durationMs > (row.time ?? 0)
  return {
    rowId: pass.id,
    afterMs: elapsedMs(row.time, pass.time),
    edits: edits.slice(0, EDITS_SHOWN).map((call) => ({ rowId: call.id, path: call.subject })),
    editCount: edits.length,
    hasUnseenWork: earlier.some((call) => wasAtWork(call) && isOutOfSight(call, children.get(call.id))),
  }
}
