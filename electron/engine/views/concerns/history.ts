import type { Proof } from '#shared/concerns.ts'
import type { Deed } from '../../log/model/deeds.ts'
import { UNENDED, type Evidence, type Fact } from './evidence.ts'

/** A subagent, at any depth. */
export interface Subagent {
  by: NonNullable<Proof['by']>
  evidence: Evidence
}

/** A fact of the session or of one of its subagents. */
export type Entry<Kind extends Deed['kind'] = Deed['kind']> = Fact<Kind> & { by?: Proof['by'] }

/** Whether the logs show all that came of a handover. */
function isSeen({ childIds = [], anchor, endedAt = Infinity, outcome }: Fact, subagents: Subagent[]): boolean {
  if (outcome === 'rejected' || outcome === 'not-started') return true
  const theirs = subagents.filter(({ evidence: { sessionId = '', startedAt = -1 } }) =>
    childIds.length > 0 ? childIds.includes(sessionId) : startedAt >= (anchor.time ?? Infinity) && startedAt <= endedAt,
  )
  // One that is still at work when its parent has heard of its end has not been read that far.
  const isBehind = endedAt !== Infinity && theirs.some(({ evidence }) => evidence.isAtWork)
  return theirs.length >= Math.max(1, childIds.length) && !isBehind
}

/**
 * What a session and its subagents did, in the order in which it ended. Within one log the file's order is right, even
 * where its clock is not. A handover stays only if its work cannot be seen, and is then placed where that work ended.
 */
export function historyOf(own: Evidence, subagents: Subagent[]): Entry[] {
  const byId = Map.groupBy(subagents, ({ evidence }) => evidence.sessionId)
  const logs = [{ by: undefined, evidence: own }, ...subagents]
  const timed = logs.flatMap(({ by, evidence }) => {
    let latest = 0
    return evidence.facts.flatMap((fact) => {
      if (by && (fact.isInherited || fact.kind === 'claim' || fact.kind === 'failure')) return []
      const entry: Entry = by ? { ...fact, by } : fact
      if (fact.position === UNENDED) return { entry, at: Infinity }
      const at = (latest = Math.max(latest, fact.time ?? 0))
      if (fact.kind !== 'handover') return { entry, at }
      const candidates = fact.childIds?.flatMap((id) => byId.get(id) ?? []) ?? subagents
      if (isSeen(fact, candidates)) return []
      return [at, Math.max(at, fact.endedAt ?? Infinity)].map((time) => ({ entry, at: time }))
    })
  })
  return timed.toSorted((a, b) => (a.at === b.at ? 0 : a.at - b.at)).map(({ entry }) => entry)
}

/** Whether one thing was begun after another was. Calls that are made together start in the order of their rows. */
export function beganAfter(later: Entry, earlier: Entry): boolean {
  if (later.by !== earlier.by) return (later.anchor.time ?? 0) > (earlier.anchor.time ?? 0)
  return later.rowId === earlier.rowId ? later.kind === 'edit' && later.isAfterCheck : later.rowId > earlier.rowId
}

export function proofOf(role: Proof['role'], entry: Entry): Proof {
  const { rowId, by, line } = entry
  return { role, rowId, text: entry.kind === 'edit' ? entry.path : entry.text, ...(role === 'failure' && { line }), by }
}

export function isOwn({ by, isInherited }: Entry): boolean {
  return !by && !isInherited
}
