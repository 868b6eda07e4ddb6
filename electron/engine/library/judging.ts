/** Writes the index's concerns: of one session from its evidence, and of a family from all of theirs. */
import type { Judgement } from '#shared/concerns.ts'
import type { SessionEntry } from '#shared/library.ts'
import { hasHandovers, type Evidence } from '../views/concerns/evidence.ts'
import type { Subagent } from '../views/concerns/history.ts'
import { judge } from '../views/concerns/judge.ts'
import type { Catalog, Listed } from './catalog.ts'
import { identityOf } from './copies.ts'
import type { Statements } from './index-file.ts'
import { keepList, keepRows, keptList, parsed, type KeptRow } from './kept-rows.ts'

interface Parts {
  index: Statements
  catalog: Catalog
}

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

/** Before a subagent leaves the index. */
export function unjudgeParentOf({ index, catalog }: Parts, key: string): void {
  const { parentId, kind } = catalog.get(key)?.entry ?? {}
  if (kind !== 'subagent') return
  index.run(
    `UPDATE evidence SET isJudged = 0 WHERE session IN (SELECT id FROM sessions WHERE entry ->> 'id' = ?)`,
    parentId,
  )
}

/** Judges each session whose own evidence, or a subagent's, is new. It pauses after each. */
export function* judgeFamilies({ index, catalog }: Parts): Generator<void> {
  const changed = index.all<{ session: number }>('SELECT session FROM evidence WHERE isJudged = 0')
  const keys = new Set(changed.flatMap(({ session }) => catalog.withId(session)?.key ?? []))
  for (const key of keys) {
    const parent = catalog.get(key)?.entry.kind === 'subagent' && catalog.family.parents.get(key)
    for (const { entry } of parent ? catalog.copiesOf(parent, true) : []) keys.add(entry.key)
  }
  for (const listed of keys.values().flatMap((key) => [catalog.get(key)!])) {
    const own = storedEvidence(index, listed, 'AND isParent')
    if (own) store(index, listed.id, judge(own, subagentsOf({ index, catalog }, listed.entry)))
    yield
  }
  index.run('UPDATE evidence SET isJudged = 1 WHERE isJudged = 0')
}

function storedEvidence(index: Statements, listed: Listed | undefined, condition = ''): Evidence | undefined {
  const stored = index.get<{ evidence: string }>(
    `SELECT evidence FROM evidence WHERE session = ? ${condition}`,
    listed?.id,
  )
  return stored && { ...parsed<Evidence>(stored.evidence), facts: keptList(index, 'facts', listed?.id) }
}

/** Each once, at any depth. */
function subagentsOf({ index, catalog }: Parts, root: SessionEntry): Subagent[] {
  const family = new Map([[identityOf(root), root]])
  for (const { key } of family.values()) {
    for (const child of catalog.childrenOf(key))
      if (child.kind === 'subagent' && !family.has(identityOf(child))) family.set(identityOf(child), child)
  }
  return [...family.values()].slice(1).flatMap(({ key, title }) => {
    const evidence = storedEvidence(index, catalog.get(key))
    return evidence ? { by: { key, title }, evidence } : []
  })
}
