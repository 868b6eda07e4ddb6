import type { SessionEntry } from '#shared/library.ts'
import { can } from '#shared/origin.ts'
import { comparablePath } from '#shared/paths.ts'
import { fullestFirst, identityOf, shareOut, type Fingerprints, type Share } from './copies.ts'
import { familyOf, mayBeRelated, newestFirst, oldestFirst, type Family } from './family.ts'
import { Damaged, type IndexFile } from './index-file.ts'

export interface Listed {
  /** The session's number in the index. */
  id: number
  /** The state of its file when all of it was indexed. */
  stamp: string | undefined
  /** The same, if only its totals were. */
  totalsStamp?: string
  entry: SessionEntry
}

/** A copy of a session, and what of it counts. */
export interface Counted extends Pick<Listed, 'id' | 'entry'> {
  share: Share
  /** The copy that stands for the session. */
  fullest: Listed
}

/** What is worked out from all sessions when it is first wanted, and goes when any of them changes. */
interface Worked {
  entries?: readonly SessionEntry[]
  newest?: readonly SessionEntry[]
  family?: Family
  spellings?: Map<string, string>
  withImports?: readonly Counted[]
  without?: readonly Counted[]
}

function spellingsIn(entries: readonly SessionEntry[]): Map<string, string> {
  const names = new Set(entries.toSorted(oldestFirst).flatMap(({ project }) => project ?? []))
  const byFolder = Map.groupBy(names, comparablePath)
  return new Map(byFolder.values().flatMap((alike) => alike.map((name) => [name, alike[0]!] as const)))
}

/** The sessions in the index, held in memory, with which are copies of one another and who descends from whom. */
export class Catalog {
  readonly #index: IndexFile
  readonly #isInHome: (path: string) => boolean
  readonly #byKey = new Map<string, Listed>()
  readonly #byId = new Map<number, Listed>()
  /** By identity, fullest first. A list is replaced when any of its copies changes. */
  readonly #copies = new Map<string, Listed[]>()
  readonly #shares = { withImports: new WeakMap<Listed[], Share[]>(), without: new WeakMap<Listed[], Share[]>() }
  /** The labels of workflows' members, by the member's id. */
  readonly #labels = new Map<string | undefined, string>()
  #worked: Worked = {}

  constructor(index: IndexFile, isInHome: (path: string) => boolean) {
    this.#index = index
    this.#isInHome = isInHome
  }

  load(): void {
    this.#byKey.clear()
    this.#byId.clear()
    this.#copies.clear()
    this.#labels.clear()
    this.#worked = {}
    const rows = this.#index.all<{ id: number; stamp: string | null; totalsStamp: string | null; entry: string }>(
      'SELECT * FROM sessions',
    )
    try {
      for (const { id, stamp, totalsStamp, entry } of rows)
        this.set({
          id,
          stamp: stamp ?? undefined,
          totalsStamp: totalsStamp ?? undefined,
          entry: JSON.parse(entry) as SessionEntry,
        })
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

  entries(): readonly SessionEntry[] {
    return (this.#worked.entries ??= [...this.#byKey.values()].map(({ entry }) => entry))
  }

  newest(): readonly SessionEntry[] {
    return (this.#worked.newest ??= this.entries().toSorted(newestFirst))
  }

  set(listed: Listed): void {
    this.delete(listed.entry.key)
    this.#byKey.set(listed.entry.key, listed)
    this.#byId.set(listed.id, listed)
    this.#label(listed)
    this.#rank(identityOf(listed.entry), [...this.#copiesOf(listed.entry), listed])
  }

  delete(key: string): void {
    const listed = this.#byKey.get(key)
    if (!listed) return
    this.#byId.delete(listed.id)
    this.#byKey.delete(key)
    const others = this.#copiesOf(listed.entry).filter((copy) => copy !== listed)
    this.#rank(identityOf(listed.entry), others)
  }

  get family(): Family {
    return (this.#worked.family ??= familyOf(this.newest()))
  }

  /** A session's project, in the one spelling that stands for all: that of its first session. */
  projectOf({ project }: SessionEntry): string | undefined {
    return project && (this.#worked.spellings ??= spellingsIn(this.entries())).get(project)
  }

  /** Every copy in which something counts. */
  counted(withImports: boolean): readonly Counted[] {
    return (this.#worked[withImports ? 'withImports' : 'without'] ??= [...this.#copies.values()]
      .flatMap((copies) => this.#shareOut(copies, withImports))
      .filter(({ share }) => share !== 'none'))
  }

  /** All copies of a session, fullest first. */
  copiesOf(entry: SessionEntry, withImports: boolean): Counted[] {
    return this.#shareOut(this.#copiesOf(entry), withImports)
  }

  /** One copy of each of some sessions: the fullest among them. */
  distinct(entries: readonly SessionEntry[]): SessionEntry[] {
    return Array.from(
      Map.groupBy(entries, identityOf).values(),
      (copies) => copies.toSorted((a, b) => this.#compare(a, b))[0]!,
    )
  }

  /**
   * Each child of a session once, oldest first. One that stands only under another copy is this one's too, unless the
   * two copies went different ways or this one ended before the child began.
   */
  childrenOf(key: string): SessionEntry[] {
    const entry = this.get(key)?.entry
    if (!entry) return []
    const { children } = this.family
    const own = this.distinct(children.get(key) ?? [])
    const known = new Set(own.map(identityOf))
    const copies = this.copiesOf(entry, true)
    const hasDiverged = copies.some(({ share }, index) => index > 0 && share !== 'none')
    const endedAt = entry.lastAt ?? 0
    const borrowed = (hasDiverged ? [] : copies)
      .filter((copy) => mayBeRelated(copy.entry, entry))
      .flatMap(({ entry: { key: other, lastAt = 0 } }) =>
        (children.get(other) ?? []).filter(({ startedAt = 0 }) => Math.min(startedAt, lastAt) <= endedAt),
      )
      .filter((child) => !known.has(identityOf(child)) && identityOf(child) !== identityOf(entry))
    return [...own, ...this.distinct(borrowed)].toSorted(oldestFirst)
  }

  /** Only the parent's log has the label of a workflow's member, and either log can be read first. */
  #label(listed: Listed): void {
    const added = (listed.entry.memberLabels ?? []).filter(([id, label]) => this.#labels.get(id) !== label)
    for (const [id, label] of added) this.#labels.set(id, label)
    for (const member of added.length > 0 ? this.#byKey.values() : [listed]) {
      const title = this.#labels.get(member.entry.id)
      if (title !== undefined && member.entry.kind === 'subagent') member.entry.title = title
    }
  }

  #copiesOf(entry: SessionEntry): Listed[] {
    return this.#copies.get(identityOf(entry)) ?? []
  }

  /** Among copies that are alike, the one that DSH itself has, or a task's, comes first, and imports last. */
  #compare(a: SessionEntry, b: SessionEntry): number {
    const remoteness = ({ origin, path }: SessionEntry): number =>
      origin.kind === 'import' ? 2 : Number(origin.kind !== 'task' && !this.#isInHome(path))
    return fullestFirst(a, b) || remoteness(a) - remoteness(b) || (a.key < b.key ? -1 : 1)
  }

  /** Whether a log on disk is a backup depends on its copies, so the index does not say. */
  #rank(identity: string, copies: Listed[]): void {
    this.#worked = {}
    const ranked = copies.toSorted((a, b) => this.#compare(a.entry, b.entry))
    if (ranked.length > 0) this.#copies.set(identity, ranked)
    else this.#copies.delete(identity)
    let latestAt = -Infinity
    for (const copy of ranked) {
      const { origin, path, lastAt = 0 } = copy.entry
      if (origin.kind !== 'live' && origin.kind !== 'backup') continue
      const kind = lastAt <= latestAt && !this.#isInHome(path) ? 'backup' : 'live'
      if (kind !== origin.kind) copy.entry = { ...copy.entry, origin: { kind } }
      latestAt = Math.max(latestAt, lastAt)
    }
  }

  #shareOut(all: Listed[], withImports: boolean): Counted[] {
    const copies = all.filter(({ entry }) => withImports || can(entry, 'count'))
    const known = withImports ? this.#shares.withImports : this.#shares.without
    if (copies.length > 1 && !known.has(all)) known.set(all, shareOut(copies.map(({ id }) => this.#fingerprints(id))))
    const shares = known.get(all)
    return copies.map(({ id, entry }, index) => ({ id, entry, share: shares?.[index] ?? 'all', fullest: copies[0]! }))
  }

  #fingerprints(id: number): Fingerprints {
    const stored = this.#index.all<{ rows: Uint8Array }>(
      'SELECT rows FROM fingerprints WHERE session = ? ORDER BY place',
      id,
    )
    return new Uint32Array(new Uint8Array(Buffer.concat(stored.map(({ rows }) => rows))).buffer)
  }
}
