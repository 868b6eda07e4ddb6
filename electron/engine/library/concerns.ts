import {
  isStanding,
  type BorneOut,
  type Concern,
  type ConcernFilter,
  type Judgement,
  type SessionConcern,
} from '#shared/concerns.ts'
import type { Catalog } from './catalog.ts'
import { dismissedIn } from './dismissals.ts'
import { isInProject } from './filters.ts'
import type { IndexFile } from './index-file.ts'
import { keptList, parsed } from './kept-rows.ts'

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
}
