import type { SessionEntry } from '#shared/library.ts'
import { importOf } from './imports.ts'
import { Damaged, type IndexFile } from './index-file.ts'

export interface Listed {
  /** The session's number in the index. */
  id: number
  /** The state of its file when it was read. */
  stamp: string | undefined
  entry: SessionEntry
}

export interface Family {
  /** Newest first. A session whose parent is not in the library is a root. */
  roots: SessionEntry[]
  parents: Map<string, SessionEntry>
  /** Oldest first, by the parent's key. */
  children: Map<string, SessionEntry[]>
}

/** Deeper than any real delegation. It also ends a chain of parents that leads in a circle. */
const MAX_DEPTH = 32

/** The sessions in the index, held in memory, with who descends from whom. */
export class Catalog {
  readonly #byKey = new Map<string, Listed>()
  readonly #byId = new Map<number, Listed>()
  #family: Family | undefined

  load(index: IndexFile): void {
    this.#byKey.clear()
    this.#byId.clear()
    this.#family = undefined
    const rows = index.all<{ id: number; stamp: string | null; entry: string }>(
      'SELECT id, stamp, entry FROM sessions WHERE entry IS NOT NULL',
    )
    try {
      for (const { id, stamp, entry } of rows)
        this.set({ id, stamp: stamp ?? undefined, entry: JSON.parse(entry) as SessionEntry })
    } catch (cause) {
      throw new Damaged('an entry is not JSON', { cause })
    }
  }

  get size(): number {
    return this.#byKey.size
  }

  get(key: string): Listed | undefined {
    return this.#byKey.get(key)
  }

  withId(id: number): SessionEntry | undefined {
    return this.#byId.get(id)?.entry
  }

  entries(): SessionEntry[] {
    return Array.from(this.#byKey.values(), ({ entry }) => entry)
  }

  set(listed: Listed): void {
    this.#byKey.set(listed.entry.key, listed)
    this.#byId.set(listed.id, listed)
    this.#family = undefined
  }

  delete(key: string): void {
    this.#byId.delete(this.#byKey.get(key)?.id ?? -1)
    this.#byKey.delete(key)
    this.#family = undefined
  }

  get family(): Family {
    return (this.#family ??= familyOf(this.entries()))
  }
}

export function newestFirst(a: SessionEntry, b: SessionEntry): number {
  return (b.lastAt ?? 0) - (a.lastAt ?? 0) || (a.key < b.key ? -1 : 1)
}

function sharedLength(a: string, b: string): number {
  let length = 0
  while (length < a.length && a[length] === b[length]) length++
  return length
}

/** An import is never taken for a live session. Among copies of a parent, the nearest one is meant. */
function parentOf(child: SessionEntry, byId: Map<string | undefined, SessionEntry[]>): SessionEntry | undefined {
  const candidates = (child.parentId === undefined ? [] : (byId.get(child.parentId) ?? [])).filter(
    ({ key }) => key !== child.key && !importOf(key) === !importOf(child.key),
  )
  return candidates.toSorted((a, b) => sharedLength(b.key, child.key) - sharedLength(a.key, child.key))[0]
}

function familyOf(entries: SessionEntry[]): Family {
  const sorted = entries.toSorted(newestFirst)
  const byId = Map.groupBy(sorted, ({ id }) => id)
  const parents = new Map<string, SessionEntry>()
  for (const entry of sorted) {
    const parent = parentOf(entry, byId)
    if (parent) parents.set(entry.key, parent)
  }
  for (const key of parents.keys()) {
    let depth = 0
    for (let above = parents.get(key); above && depth <= MAX_DEPTH; above = parents.get(above.key)) depth++
    if (depth > MAX_DEPTH) parents.delete(key)
  }
  const oldestFirst = sorted
    .filter(({ key }) => parents.has(key))
    .toSorted((a, b) => (a.startedAt ?? 0) - (b.startedAt ?? 0))
  return {
    roots: sorted.filter(({ key }) => !parents.has(key)),
    parents,
    children: Map.groupBy(oldestFirst, ({ key }) => parents.get(key)!.key),
  }
}
