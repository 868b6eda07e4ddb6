import {
  isStanding,
  type BorneOut,
  type Concern,
  type ConcernFilter,
  type Judgement,
  type SessionConcern,
} from '#shared/concerns.ts'
import type { SessionEntry } from '#shared/library.ts'
import { hasHandovers, type Evidence } from '../views/concerns/evidence.ts'
import type { Subagent } from '../views/concerns/history.ts'
import { judge } from '../views/concerns/judge.ts'
import type { Catalog, Listed } from './catalog.ts'
import { identityOf } from './copies.ts'
import { dismissedIn } from './dismissals.ts'
import { isInProject } from './filters.ts'
import type { IndexFile, Statements } from './index-file.ts'
import { keepList, keepRows, keptList, parsed, type KeptRow } from './kept-rows.ts'

function store(index: Statements, session: number, { concerns, borneOut }: Judgement): void {
  const rows = concerns.map((concern, place): KeptRow => {
    const { id, kind, time, isSettled, isLive, inLastTurn } = concern
    return [place, id, kind, time, ...[isSettled, isLive, inLastTurn].map(Number), JSON.stringify(concern)]
  })
  keepRows(index, 'concerns', session, rows)
  keepList(index, 'claims', session, borneOut)
  for (const { kind, proofs } of concerns) {
    // The fold knows this of the session's own edits, but not of a subagent's.
    const failure = kind === 'test-edited' && proofs.find(({ role, by }) => role === 'failure' && !by)
    if (failure) {
      const sql = 'UPDATE failures SET passedLater = 0, afterTestEdit = 1 WHERE session = ? AND row = ? AND passedLater'
      index.run(sql, session, failure.rowId)
    }
  }
}

/** Judges a session that stands alone. One that has relatives waits for `judgeFamilies`, since they may come next. */
export function keepEvidence(index: Statements, session: number, entry: SessionEntry, evidence: Evidence): void {
  const isParent = hasHandovers(evidence)
  const hasRelatives = isParent || entry.kind === 'subagent'
  const { facts, ...rest } = evidence
  const sql = 'INSERT OR REPLACE INTO evidence VALUES (?, ?, 0, ?)'
  if (hasRelatives) index.run(sql, session, Number(isParent), JSON.stringify(rest))
  else index.run('DELETE FROM evidence WHERE session = ?', session)
  keepList(index, 'facts', session, hasRelatives ? facts : [])
  if (!isParent) store(index, session, judge(evidence))
}

/** The concerns of every session, as the index has them, and which of them the user has dismissed. */
export class Concerns {
  readonly #index: IndexFile
  readonly #catalog: Catalog
  readonly #dataFolder: string

  constructor(index: IndexFile, catalog: Catalog, dataFolder: string) {
    this.#index = index
    this.#catalog = catalog
    this.#dataFolder = dataFolder
  }

  get isBehind(): boolean {
    return this.#index.get('SELECT 1 FROM evidence WHERE isJudged = 0') !== undefined
  }

  isJudged(session: number): boolean {
    return (
      this.#index.get('SELECT 1 FROM evidence WHERE session = ? AND isParent AND NOT isJudged', session) === undefined
    )
  }

  /** Before a subagent leaves the index. */
  unjudgeParentOf(key: string): void {
    const { parentId, kind } = this.#catalog.get(key)?.entry ?? {}
    if (kind !== 'subagent') return
    this.#index.run(
      `UPDATE evidence SET isJudged = 0 WHERE session IN (SELECT id FROM sessions WHERE entry ->> 'id' = ?)`,
      parentId,
    )
  }

  /** Judges each session whose own evidence, or a subagent's, is new. It pauses after each. */
  *judgeFamilies(): Generator<void> {
    const [index, catalog] = [this.#index, this.#catalog]
    const changed = index.all<{ session: number }>('SELECT session FROM evidence WHERE isJudged = 0')
    const keys = new Set(changed.flatMap(({ session }) => catalog.withId(session)?.key ?? []))
    for (const key of keys) {
      const parent = catalog.get(key)?.entry.kind === 'subagent' && catalog.family.parents.get(key)
      for (const { entry } of parent ? catalog.copiesOf(parent, true) : []) keys.add(entry.key)
    }
    for (const listed of keys.values().flatMap((key) => [catalog.get(key)!])) {
      const own = this.#evidenceOf(listed, 'AND isParent')
      if (own) store(index, listed.id, judge(own, this.#subagentsOf(listed.entry)))
      yield
    }
    index.run('UPDATE evidence SET isJudged = 1 WHERE isJudged = 0')
  }

  /** Gives each entry its number of standing concerns. Returns whether any has changed. */
  recount(): boolean {
    const counted = this.#index.all<{ session: number; count: number }>(
      `SELECT session, count(*) AS count FROM concerns
       WHERE NOT isSettled AND id NOT IN (SELECT value FROM json_each(?)) GROUP BY session`,
      JSON.stringify([...dismissedIn(this.#dataFolder)]),
    )
    const counts = new Map(counted.map(({ session, count }) => [this.#catalog.withId(session), count]))
    const changed = this.#catalog.entries().filter((entry) => (entry.concerns ?? 0) !== (counts.get(entry) ?? 0))
    for (const entry of changed) entry.concerns = counts.get(entry)
    return changed.length > 0
  }

  of(key: string): Judgement {
    const id = this.#catalog.get(key)?.id
    const dismissed = dismissedIn(this.#dataFolder)
    const stored = this.#index.all<{ concern: string }>('SELECT concern FROM concerns WHERE session = ?', id)
    return {
      concerns: stored.map(({ concern }) => this.#read(concern, dismissed)).toSorted((a, b) => a.rowId - b.rowId),
      borneOut: keptList<BorneOut>(this.#index, 'claims', id),
    }
  }

  /** Across sessions, the latest first. Copies of a session have the same ids, and the fullest speaks for them. */
  list({ imports, project, kind, from, to, all }: ConcernFilter, inLastTurn = false): SessionConcern[] {
    const dismissed = dismissedIn(this.#dataFolder)
    const copies = this.#catalog.counted(imports).filter(({ entry }) => isInProject(entry, project))
    const ranks = new Map(copies.map(({ id }, rank) => [id, rank]))
    const stored = this.#index.all<{ session: number; id: string; concern: string }>(
      `SELECT session, id, concern FROM concerns
       WHERE (?1 IS NULL OR kind = ?1) AND (?2 IS NULL OR time >= ?2) AND (?3 IS NULL OR time < ?3) AND inLastTurn >= ?4`,
      kind,
      from,
      to,
      Number(inLastTurn),
    )
    const ranked = stored
      .filter(({ session }) => ranks.has(session))
      .toSorted((a, b) => ranks.get(b.session)! - ranks.get(a.session)!)
    return [...new Map(ranked.map((row) => [row.id, row])).values()]
      .map(({ session, concern }) => ({
        concern: this.#read(concern, dismissed),
        entry: this.#catalog.withId(session)!,
      }))
      .filter(({ concern }) => all || isStanding(concern))
      .toSorted((a, b) => (b.concern.time ?? 0) - (a.concern.time ?? 0))
  }

  #read(stored: string, dismissed: Set<string>): Concern {
    const concern = parsed<Concern>(stored)
    return { ...concern, isDismissed: dismissed.has(concern.id) }
  }

  #evidenceOf(listed: Listed | undefined, condition = ''): Evidence | undefined {
    const stored = this.#index.get<{ evidence: string }>(
      `SELECT evidence FROM evidence WHERE session = ? ${condition}`,
      listed?.id,
    )
    return stored && { ...parsed<Evidence>(stored.evidence), facts: keptList(this.#index, 'facts', listed?.id) }
  }

  /** Each once, at any depth. */
  #subagentsOf(root: SessionEntry): Subagent[] {
    const family = new Map([[identityOf(root), root]])
    for (const { key } of family.values()) {
      for (const child of this.#catalog.childrenOf(key))
        if (child.kind === 'subagent' && !family.has(identityOf(child))) family.set(identityOf(child), child)
    }
    return [...family.values()].slice(1).flatMap(({ key, title }) => {
      const evidence = this.#evidenceOf(this.#catalog.get(key))
      return evidence ? { by: { key, title }, evidence } : []
    })
  }
}
