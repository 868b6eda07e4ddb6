import type { CallRow } from '#shared/rows.ts'
import type { Child, SpawnedTask } from '#shared/session.ts'
import type { Session } from '../log/model/session.ts'

/**
 * The subagents and tasks of each call, and the sender of each report, by row. No field ties a subagent to its call, so where the log names none, it is the
 * latest call before the child's start whose description is the child's label.
 */
export function linkChildren(session: Session, children: Child[]): Map<number, Child[]> {
  const linked = new Map<number, Child[]>()
  if (children.length === 0) return linked
  const unlinked = new Map(children.flatMap((child) => (child.kind === 'subagent' ? [[child.id, child]] : [])))
  const calls = session.rows
    .slice(session.lineage.ownFrom)
    .filter((row): row is CallRow => row.kind === 'call' && (row.does === 'delegate' || row.childIds !== undefined))

  const link = (row: CallRow | undefined, child: Child | undefined): void => {
    if (!row || !child) return
    linked.set(row.id, [...(linked.get(row.id) ?? []), child])
    if (child.kind !== 'task') unlinked.delete(child.id)
  }
  for (const child of children) if (child.kind === 'task') link(spawningCall(session, child), child)
  for (const row of calls) for (const id of row.childIds ?? []) link(row, unlinked.get(id))
  for (const child of [...unlinked.values()].toSorted((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))) {
    const free = calls.filter((row) => !linked.has(row.id) && row.subject === child.title)
    link(free.findLast(({ time = 0 }) => time <= (child.startedAt ?? 0)) ?? free[0], child)
  }
  const senders = new Map(children.flatMap((child) => (child.kind === 'task' ? [] : [[child.id, child]])))
  for (const row of session.rows) {
    const sender = row.kind === 'report' && row.senderId !== undefined ? senders.get(row.senderId) : undefined
    if (sender) linked.set(row.id, [sender])
  }
  return linked
}

/** Of the rows that a child is linked to, the first call: later ones, and its reports, did not start it. */
export function startingRow({ rows }: Session, linked: Map<number, Child[]>, childKey: string): number | undefined {
  return rows.find(({ id, kind }) => kind === 'call' && linked.get(id)?.some(({ key }) => key === childKey))?.id
}

/** Some models use one call id again and again. */
function spawningCall({ rows }: Session, { callId, startedAt }: SpawnedTask): CallRow | undefined {
  return rows.findLast(
    (row): row is CallRow => row.kind === 'call' && row.callId === callId && (row.time ?? 0) <= startedAt,
  )
}
