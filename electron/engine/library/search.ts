import type { SearchHit, SearchResult, SessionEntry } from '#shared/library.ts'
import { patternOf, searchTerms, type Role, type SearchFilter } from '#shared/search.ts'
import { withoutControls } from '#shared/text.ts'
import type { Catalog } from './catalog.ts'
import { isIn } from './copies.ts'
import { isInProject, isInScope } from './filters.ts'
import type { IndexFile } from './index-file.ts'
import { sieve } from './sketches.ts'
import { rowOfText, titleId } from './text-ids.ts'

interface StoredText {
  position: number
  seq: number
  time: number | null
  role: Role
  label: string
  body: string
}

export interface SearchOptions extends SearchFilter {
  limit: number
  /** Shares the limit among the sessions, so that no talkative one fills the results, and puts matching titles first. */
  shared?: boolean
}

const LEAST_PER_SESSION = 4
const BEFORE_CHARS = 40
const SNIPPET_CHARS = 160
/** Fewer characters of an id are more likely to be meant as text. */
const ID_CHARS = 8

/** The texts that hold every term, newest session first. It looks no further than its limit. */
export function search(index: IndexFile, catalog: Catalog, query: string, options: SearchOptions): SearchResult {
  return index.reading(() => hitsOf(index, catalog, query, options))
}

function hitsOf(
  index: IndexFile,
  catalog: Catalog,
  query: string,
  { limit, shared, ...filter }: SearchOptions,
): SearchResult {
  const terms = searchTerms(query)
  if (terms.length === 0) return { hits: [], more: false }
  const finder = new TextFinder(index, catalog, terms, filter)
  const { true: named = [], false: others = [] } = Object.groupBy(
    catalog.newest().filter((entry) => isInScope(entry, filter)),
    (entry) => `${finder.hasId(entry) || (shared === true && finder.holdsAll(entry.title ?? ''))}` as const,
  )

  // One hit past the limit shows that there are more.
  const sessions: { hits: SearchHit[]; rest: Generator<SearchHit> }[] = []
  let count = 0
  const take = ({ hits, rest }: (typeof sessions)[number], most: number): boolean => {
    const before = count
    while (count - before < most && count <= limit) {
      const next = rest.next()
      if (next.done) break
      if (count++ < limit) hits.push(next.value)
    }
    return count > before
  }
  for (const entry of [...named, ...others]) {
    if (count > limit) break
    const session = { hits: [], rest: finder.hitsIn(entry) }
    if (take(session, shared ? LEAST_PER_SESSION : Infinity)) sessions.push(session)
  }
  while (sessions.filter((session) => take(session, 1)).length > 0);
  return { hits: sessions.flatMap(({ hits }) => hits), more: count > limit }
}

export function searchedTools(index: IndexFile): string[] {
  return index.all<{ name: string }>('SELECT DISTINCT name FROM tools ORDER BY name').map(({ name }) => name)
}

/** One search. Sketches narrow it, and each text that is left is checked for the terms. */
class TextFinder {
  readonly #index: IndexFile
  readonly #catalog: Catalog
  readonly #terms: string[]
  readonly #filter: SearchFilter
  readonly #patterns: RegExp[]
  readonly #phrase: RegExp
  readonly #sieve: (session: number) => number[]
  readonly #events = new Map<string, Set<string>>()
  readonly #inherited = new Set<string>()

  constructor(index: IndexFile, catalog: Catalog, terms: string[], filter: SearchFilter) {
    this.#index = index
    this.#catalog = catalog
    this.#terms = terms
    this.#filter = filter
    this.#patterns = terms.map((term) => patternOf([term]))
    this.#phrase = patternOf([terms.join(' ')])
    this.#sieve = sieve(index, terms)
  }

  holdsAll(text: string): boolean {
    return this.#patterns.every((pattern) => pattern.test(text))
  }

  /** DSH's own page shows an id without the word before it. */
  hasId({ id = '' }: SessionEntry): boolean {
    const [term = '', ...more] = this.#terms
    const bare = (text: string): string => text.replace(/^session-/, '')
    return more.length === 0 && (id === term || (bare(term).length >= ID_CHARS && bare(id).startsWith(bare(term))))
  }

  *hitsIn(entry: SessionEntry): Generator<SearchHit> {
    const { id: session } = this.#catalog.get(entry.key)!
    const ids = this.#sieve(session)
    // A title is stored last, and is the best of a session's hits.
    if (ids.at(-1) === titleId(session)) ids.unshift(ids.pop()!)
    if (this.hasId(entry)) yield hitOf(entry, undefined, { position: 0, seq: 0, label: 'id' }, entry.id!)
    if (ids.length === 0) return

    const parent = this.#catalog.family.parents.get(entry.key)
    const copies = this.#catalog.copiesOf(entry, true)
    const { share } = copies.find((copy) => copy.entry.key === entry.key)!
    const hasOwnTitle =
      (share === 'all' || copies.find((copy) => copy.entry.title === entry.title)!.entry.key === entry.key) &&
      (parent === undefined || parent.title !== entry.title)
    let lastRowId
    for (const id of ids) {
      const rowId = rowOfText(id)
      if (rowId === undefined ? !hasOwnTitle : rowId === lastRowId || !isIn(share, rowId)) continue
      const text = this.#index.get<StoredText>('SELECT * FROM texts WHERE id = ?', id)
      if (!text || !this.holdsAll(text.body) || !this.#passes(session, rowId, text)) continue
      if (rowId !== undefined && rowId < entry.ownFrom && this.#isFoundElsewhere(entry, parent, text)) continue
      lastRowId = rowId
      const { index } = (this.#phrase.exec(text.body) ?? this.#patterns[0]!.exec(text.body))!
      yield hitOf(entry, rowId, text, snippetOf(text.body, index))
    }
  }

  #passes(session: number, rowId: number | undefined, text: StoredText): boolean {
    const { from = -Infinity, to = Infinity, role = text.role, tool, failed } = this.#filter
    // A title has no time, and belongs to all of its session's.
    if (text.time !== null && (text.time < from || text.time >= to)) return false
    const isOfTool = (role === 'call' || role === 'output') && text.label === tool
    if (role !== text.role || (tool !== undefined && !isOfTool)) return false
    const sql = 'SELECT 1 FROM failures WHERE session = ? AND row = ? AND runningIn IS NULL'
    return !failed || this.#index.get(sql, session, rowId) !== undefined
  }

  /** Whether a text that a fork inherited is a hit in the session that it came from, or in another fork. */
  #isFoundElsewhere(entry: SessionEntry, parent: SessionEntry | undefined, text: StoredText): boolean {
    // From DSH 0.2.2 a fork names no parent, which may then be any earlier session in its folder.
    const mayBeParent = (other: SessionEntry): boolean =>
      (other.startedAt ?? 0) < (entry.startedAt ?? 0) && isInProject(other, entry.project ?? '')
    const isOrphan = entry.kind === 'fork' && entry.parentId === undefined
    const sources = (): SessionEntry[] =>
      parent ? [parent] : isOrphan ? this.#catalog.entries().filter(mayBeParent) : []
    if (!this.#events.has(entry.key)) {
      const ids = sources().flatMap(({ key }) => this.#sieve(this.#catalog.get(key)!.id))
      const sql = 'SELECT seq, time, label FROM texts WHERE id IN (SELECT value FROM json_each(?))'
      this.#events.set(entry.key, new Set(this.#index.all<StoredText>(sql, JSON.stringify(ids)).map(eventOf)))
    }
    // Forks of a parent that is gone, or that has lost the text, each hold a copy of it.
    const copy = `${entry.parentId} ${text.time} ${text.body}`
    if (this.#events.get(entry.key)!.has(eventOf(text)) || this.#inherited.has(copy)) return true
    this.#inherited.add(copy)
    return false
  }
}

/** Names an event in a parent and in its forks alike. A migration changes `seq`, and never the time. */
function eventOf({ time, seq, label }: StoredText): string {
  return `${time ?? seq} ${label}`
}

function snippetOf(body: string, at: number): string {
  const start = Math.max(0, at - BEFORE_CHARS)
  const excerpt = withoutControls(body.slice(start, start + SNIPPET_CHARS).replace(/\p{Surrogate}/gu, ''))
    .replace(/\s+/g, ' ')
    .trim()
  return `${start > 0 ? '…' : ''}${excerpt}${start + SNIPPET_CHARS < body.length ? '…' : ''}`
}

function hitOf(
  { key, id, path, title, origin, lastAt }: SessionEntry,
  rowId: number | undefined,
  { position, seq, time, label }: Pick<StoredText, 'position' | 'seq' | 'label'> & Partial<StoredText>,
  snippet: string,
): SearchHit {
  return { key, sessionId: id, path, title, origin, rowId, position, seq, time: time ?? lastAt, label, snippet }
}
