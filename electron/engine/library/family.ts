import type { SessionEntry } from '#shared/library.ts'
import { identityOf } from './copies.ts'

/** Who descends from whom. Each copy of a session has a place of its own. */
export interface Family {
  /** Newest first. A session whose parent is not in the library is a root. */
  roots: SessionEntry[]
  parents: Map<string, SessionEntry>
  /** Oldest first, by the parent's key. */
  children: Map<string, SessionEntry[]>
}

/** A backup stands after the session that it is a copy of. */
export function newestFirst(a: SessionEntry, b: SessionEntry): number {
  return (
    (b.lastAt ?? 0) - (a.lastAt ?? 0) ||
    Number(a.origin.kind === 'backup') - Number(b.origin.kind === 'backup') ||
    (a.key < b.key ? -1 : 1)
  )
}

export function oldestFirst(a: SessionEntry, b: SessionEntry): number {
  return (a.startedAt ?? 0) - (b.startedAt ?? 0)
}

/** An import is never taken for a relative of a session on disk. */
export function mayBeRelated(a: SessionEntry, b: SessionEntry): boolean {
  return a.key !== b.key && (a.origin.kind === 'import') === (b.origin.kind === 'import')
}

function foldersOf({ origin, path }: SessionEntry): string[] {
  return ((origin.kind === 'import' && origin.path) || path).split(/[/\\]/).slice(0, -1)
}

/** How many folders deep two logs were together, before any import. Those of one ZIP are nearest of all. */
function nearness(a: SessionEntry, b: SessionEntry): number {
  if (a.path === b.path) return Number.MAX_SAFE_INTEGER
  const theirs = foldersOf(b)
  const ours = foldersOf(a)
  const apart = ours.findIndex((name, depth) => name !== theirs[depth])
  return apart < 0 ? ours.length : apart
}

/** Among copies of a parent the nearest is meant, or else one that does not have this child yet. */
function parentsOf(entries: readonly SessionEntry[]): Family['parents'] {
  const named = new Set(entries.map(({ parentId }) => parentId))
  const byId = Map.groupBy(
    entries.filter(({ id }) => named.has(id)),
    ({ id }) => id,
  )
  const parents: Family['parents'] = new Map()
  const taken = new Set<string>()
  for (const child of entries) {
    if (child.parentId === undefined) continue
    const pair = ({ key }: SessionEntry): string => `${key} ${identityOf(child)}`
    const [parent] = (byId.get(child.parentId) ?? [])
      .filter((candidate) => mayBeRelated(candidate, child))
      .toSorted(
        (a, b) => nearness(b, child) - nearness(a, child) || Number(taken.has(pair(a))) - Number(taken.has(pair(b))),
      )
    if (!parent) continue
    parents.set(child.key, parent)
    taken.add(pair(parent))
  }
  return parents
}

/** Headers that were edited can name each other. One of each circle loses its parent. */
function breakCircles(parents: Family['parents']): void {
  const reachedFrom = new Map<string, string>()
  for (const start of parents.keys()) {
    let key: string | undefined = start
    for (; key !== undefined && !reachedFrom.has(key); key = parents.get(key)?.key) reachedFrom.set(key, start)
    if (key !== undefined && reachedFrom.get(key) === start) parents.delete(key)
  }
}

/** Of sessions that come newest first. */
export function familyOf(sorted: readonly SessionEntry[]): Family {
  const parents = parentsOf(sorted)
  breakCircles(parents)
  const descendants = sorted.filter(({ key }) => parents.has(key)).toSorted(oldestFirst)
  return {
    roots: sorted.filter(({ key }) => !parents.has(key)),
    parents,
    children: Map.groupBy(descendants, ({ key }) => parents.get(key)!.key),
  }
}
