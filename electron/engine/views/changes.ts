import { structuredPatch } from 'diff'
import type { CallRow } from '#shared/rows.ts'
import type { DiffLine } from '#shared/session.ts'
import type { Edit } from '../log/events/event.ts'
import type { Log } from '../log/log.ts'
import { callOf, resultOf } from './texts.ts'

export interface Change {
  path: string
  /** The first of its lines. The counts are of them all. */
  lines: DiffLine[]
  length: number
  added: number
  removed: number
}

export const DIFF_LINES = 2000
const GAP: DiffLine = { sign: 'gap', text: '' }

/** A diff costs time by the square of its size. Past this many edits, all old lines go and all new ones come. */
const MAX_EDITS = 1000
/** The same goes for texts with more lines than this, since each line costs memory. */
const MAX_COMPARED_LINES = 500_000
/** Where lines repeat, each edit can mean another pass over all of them. */
const MAX_COMPARISONS = 20_000_000

/** A patch that stopped part of the way has failed without an error, and has changed files too. */
export function hasEdited({ does, outcome, isError }: CallRow): boolean {
  return does === 'edit' && (outcome === 'ok' || (outcome === 'tool-error' && !isError))
}

/** How an edit took its file away, if it did. No line of its diff shows that. */
export function goneBy({ kind }: Pick<Edit, 'kind'>): 'deleted' | 'moved' | undefined {
  return kind === 'deleted' || kind === 'moved' ? kind : undefined
}

/** What a call did to files, hunk by hunk. */
export function changesOf(log: Log, row: CallRow): (Change & Pick<Edit, 'kind'>)[] {
  const call = callOf(log, row)
  const edits = call ? log.format.tools.editsOf(call, resultOf(log, row)) : []
  return edits.map(({ path, kind, before, after, patch }) => ({
    ...(patch === undefined ? change(path, before, after, edits.length) : writtenChange(path, patch)),
    kind,
  }))
}

function writtenChange(path: string, body: string): Change {
  const written: Change = { path, lines: [], length: 0, added: 0, removed: 0 }
  for (const { 1: sign, 2: text = '' } of body.matchAll(/\n([ +-]|@@|(?=\r?\n))(.*)/g)) {
    if (sign === '@@' && written.length === 0) continue
    if (sign === '+') written.added++
    if (sign === '-') written.removed++
    if (written.length++ < DIFF_LINES)
      written.lines.push(sign === '@@' ? GAP : { sign: (sign || ' ') as DiffLine['sign'], text })
  }
  return written
}

/** The `hunks` of one call share what a diff may cost. */
function change(path: string, before = '', after = '', hunks = 1): Change {
  const [old, now] = [before, after].map((text) => (text === '' || text.endsWith('\n') ? text : `${text}\n`)) as [
    string,
    string,
  ]
  const [removed, added] = [countLines(old), countLines(now)]
  const isWorthIt = removed > 0 && added > 0 && removed + added <= MAX_COMPARED_LINES
  const maxEditLength = Math.floor(Math.min(MAX_EDITS / Math.sqrt(hunks), MAX_COMPARISONS / hunks / (removed + added)))
  const patch = isWorthIt && structuredPatch('', '', old, now, '', '', { context: 3, maxEditLength })
  if (!patch) {
    const lines = [...firstLines('-', old), ...firstLines('+', now)].slice(0, DIFF_LINES)
    return { path, lines, length: removed + added, added, removed }
  }
  const lines = patch.hunks.flatMap((hunk, index): DiffLine[] => [
    ...(index > 0 ? [GAP] : []),
    ...hunk.lines.map((line) => ({ sign: line[0] as DiffLine['sign'], text: line.slice(1) })),
  ])
  const count = (wanted: string): number => lines.filter(({ sign }) => sign === wanted).length
  return { path, lines: lines.slice(0, DIFF_LINES), length: lines.length, added: count('+'), removed: count('-') }
}

function countLines(text: string): number {
  let count = 0
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) count++
  return count
}

function firstLines(sign: '+' | '-', text: string): DiffLine[] {
  return text
    .split('\n', DIFF_LINES + 1)
    .slice(0, -1)
    .map((line) => ({ sign, text: line }))
}

/** The changes to one file as one, with a gap after each but the last. */
export function joinChanges(path: string, hunks: Change[]): Change {
  const lines = hunks.values().flatMap((hunk, index) => (index > 0 ? [GAP, ...hunk.lines] : hunk.lines))
  const length = hunks.reduce((sum, hunk) => sum + hunk.length + 1, -1)
  return { path, lines: lines.take(DIFF_LINES).toArray(), length, ...countChanges(hunks) }
}

export function countChanges(changes: Change[]): { added: number; removed: number } {
  return {
    added: changes.reduce((sum, { added }) => sum + added, 0),
    removed: changes.reduce((sum, { removed }) => sum + removed, 0),
  }
}
