import type { SessionEntry } from '#shared/library.ts'
import type { CallRow } from '#shared/rows.ts'
import type { Session } from '../model/session.ts'
import { startsSubagent } from '../tools.ts'

/**
 * The subagents of each call, by row. No field ties a child to its call, so where the log names none, it is the
 * latest call before the child's start whose description is the child's label.
 */
export function linkChildren(session: Session, children: SessionEntry[]): Map<number, SessionEntry[]> {
  const linked = new Map<number, SessionEntry[]>()
  if (children.length === 0) return linked
  const unlinked = new Map(children.filter(({ kind }) => kind === 'subagent').map((child) => [child.id, child]))
  const calls = session.rows
    .slice(session.lineage.ownFrom)
    .filter((row): row is CallRow => row.kind === 'call' && (startsSubagent(row.tool) || row.childIds !== undefined))

  const link = (row: CallRow, child: SessionEntry | undefined): void => {
    if (!child) return
    linked.set(row.id, [...(linked.get(row.id) ?? []), child])
    unlinked.delete(child.id)
  }
  for (const row of calls) for (const id of row.childIds ?? []) link(row, unlinked.get(id))
  for (const child of [...unlinked.values()].toSorted((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))) {
    const free = calls.filter((row) => !linked.has(row.id) && row.subject === child.title)
    const row = free.findLast(({ time = 0 }) => time <= (child.startedAt ?? 0)) ?? free[0]
    if (row) link(row, child)
  }
  return linked
}
