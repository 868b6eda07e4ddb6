import type { SearchHit, SearchResult, SessionEntry } from '#shared/library.ts'
import { literalPattern, searchTerms, withoutControls } from '#shared/text.ts'
import type { Catalog } from './catalog.ts'
import { isIn } from './copies.ts'
import { newestFirst } from './family.ts'
import { isInProject, isInScope, type Scope } from './filters.ts'
import type { IndexFile } from './index-file.ts'
import { placeOf, spaced, titleId } from './words.ts'

interface StoredText {
  position: number
  seq: number
  time: number | null
  label: string
  body: string
}

/** A session, and those of its texts that have the words. */
interface Candidate {
  entry: SessionEntry
  ids: number[]
  hasTitle: boolean
}

export interface SearchOptions extends Scope {
  limit: number
  /** Shares the limit among the sessions, so that no talkative one fills the results, and puts matching titles first. */
  shared?: boolean
}

const LEAST_PER_SESSION = 4
const BEFORE_CHARS = 40
const SNIPPET_CHARS = 160
const HAS_WORD = /[\p{L}\p{N}]/u

/**
 * The texts that hold every term, newest session first. The index narrows by words, and each candidate is then
 * checked for the terms as typed, so punctuation counts and nothing in a query is an operator.
 */
export function search(
  index: IndexFile,
  catalog: Catalog,
  query: string,
  { limit, shared, ...scope }: SearchOptions,
): SearchResult {
  const terms = searchTerms(query)
  if (terms.length === 0) return { hits: [], more: false }
  const patterns = terms.map((term) => literalPattern([term]))
  const phrase = literalPattern([terms.join(' ')])
  const hits: SearchHit[] = []
  const inheritedSeen = new Set<string>()

  const found = candidates(index, catalog, terms)
  const { from = -Infinity, to = Infinity } = scope
  const sessions = found
    .filter(({ entry }) => isInScope(entry, scope))
    .flatMap((candidate) => countedPart(catalog, candidate) ?? [])
  if (shared) sessions.sort((a, b) => Number(b.hasTitle) - Number(a.hasTitle))
  const perSession = shared ? Math.max(LEAST_PER_SESSION, Math.floor(limit / sessions.length)) : Infinity
  let more = false
  const idsByKey = new Map(found.map(({ entry, ids }) => [entry.key, ids]))
  const events = new Map<string, Set<string>>()
  const eventsFoundIn = (key: string): Set<string> => {
    const sql = 'SELECT seq, time, label FROM texts WHERE id IN (SELECT value FROM json_each(?))'
    if (!events.has(key))
      events.set(key, new Set(index.all<StoredText>(sql, JSON.stringify(idsByKey.get(key) ?? [])).map(eventOf)))
    return events.get(key)!
  }

  for (const { entry, ids } of sessions) {
    const parent = catalog.family.parents.get(entry.key)
    // From DSH 0.2.2 a fork names no parent, which may then be any earlier session in its folder.
    const sources = parent
      ? [parent]
      : entry.kind === 'fork' && entry.parentId === undefined
        ? found
            .map((other) => other.entry)
            .filter(
              (other) => isInProject(other, entry.project ?? '') && (other.startedAt ?? 0) < (entry.startedAt ?? 0),
            )
        : []
    const rowsSeen = new Set<number | undefined>()
    for (const id of ids) {
      const { rowId } = placeOf(id)
      const isInherited = rowId === undefined ? entry.title === parent?.title : rowId < entry.ownFrom
      if (rowsSeen.has(rowId) || (isInherited && rowId === undefined)) continue
      const text = index.get<StoredText>('SELECT position, seq, time, label, body FROM texts WHERE id = ?', id)
      if (!text || !patterns.every((pattern) => pattern.test(text.body))) continue
      // A title belongs to all of its session's time.
      if (rowId !== undefined && text.time !== null && (text.time < from || text.time >= to)) continue
      if (isInherited && sources.some(({ key }) => eventsFoundIn(key).has(eventOf(text)))) continue
      // Forks of a parent that is gone, or that has lost the text, each hold a copy of it.
      const copy = `${entry.parentId} ${text.time} ${text.body}`
      if (isInherited && inheritedSeen.has(copy)) continue
      if (isInherited) inheritedSeen.add(copy)
      if (hits.length === limit) return { hits, more: true }
      more ||= rowsSeen.size === perSession
      if (rowsSeen.size === perSession) break
      hits.push(hitOf(entry, rowId, text, (phrase.exec(text.body) ?? patterns[0]!.exec(text.body))!.index))
      rowsSeen.add(rowId)
    }
  }
  return { hits, more }
}

/** Leaves out the texts that are found in another copy of the session. */
function countedPart(catalog: Catalog, { entry, ids, hasTitle }: Candidate): Candidate | undefined {
  const copies = catalog.copiesOf(entry, true)
  const { share } = copies.find((copy) => copy.entry.key === entry.key)!
  if (share === 'all') return { entry, ids, hasTitle }
  const ownsTitle = copies.find((copy) => copy.entry.title === entry.title)!.entry.key === entry.key
  const counted = ids.filter((id) => {
    const { rowId } = placeOf(id)
    return rowId === undefined ? ownsTitle : isIn(share, rowId)
  })
  return counted.length > 0 ? { entry, ids: counted, hasTitle: hasTitle && ownsTitle } : undefined
}

/** Names an event in a parent and in its forks alike. A migration changes `seq`, and never the time. */
function eventOf({ time, seq, label }: StoredText): string {
  return `${time ?? seq} ${label}`
}

function candidates(index: IndexFile, catalog: Catalog, terms: string[]): Candidate[] {
  const phrases = terms.filter((term) => HAS_WORD.test(term)).map((term) => `"${spaced(term).replaceAll('"', '""')}"*`)
  const { json } =
    phrases.length > 0
      ? index.get<{ json: string }>(
          'SELECT json_group_array(rowid) AS json FROM words WHERE words MATCH ?',
          phrases.join(' '),
        )!
      : index.get<{ json: string }>('SELECT json_group_array(id) AS json FROM texts WHERE instr(body, ?)', terms[0])!
  // They come in order, so each session's are together.
  const all = JSON.parse(json) as number[]
  const sessions = []
  for (let start = 0, end = 0; start < all.length; start = end) {
    const { session } = placeOf(all[start]!)
    while (end < all.length && all[end]! <= titleId(session)) end++
    const ids = all.slice(start, end)
    // A title is stored last, and is the best of a session's hits.
    const hasTitle = ids.at(-1) === titleId(session)
    if (hasTitle) ids.unshift(ids.pop()!)
    const entry = catalog.withId(session)
    if (entry) sessions.push({ entry, ids, hasTitle })
  }
  return sessions.toSorted((a, b) => newestFirst(a.entry, b.entry))
}

function hitOf(
  entry: SessionEntry,
  rowId: number | undefined,
  { position, seq, time, label, body }: StoredText,
  at: number,
): SearchHit {
  const start = Math.max(0, at - BEFORE_CHARS)
  const excerpt = withoutControls(body.slice(start, start + SNIPPET_CHARS).replace(/\p{Surrogate}/gu, ''))
    .replace(/\s+/g, ' ')
    .trim()
  const snippet = `${start > 0 ? '…' : ''}${excerpt}${start + SNIPPET_CHARS < body.length ? '…' : ''}`
  const { key, id, path, title, origin } = entry
  return {
    key,
    sessionId: id,
    path,
    title,
    origin,
    rowId,
    position,
    seq,
    time: time ?? undefined,
    label,
    snippet,
  }
}
