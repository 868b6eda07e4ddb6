import { quoteOf, type LineComment } from '#shared/review.ts'
import type { Entry, Gap, Line } from './patch.ts'

/** How a file's lines are laid out, and where its comments go. */

export type Row =
  | { kind: 'gap'; gap: Gap }
  /** `other` is the line that it replaces, or is replaced by. */
  | { kind: 'line'; line: Line; other?: Line }
  | { kind: 'pair'; left?: Line; right?: Line }

export function rowsOf(entries: Entry[], isSplit: boolean): Row[] {
  const rows: Row[] = []
  for (let at = 0; at < entries.length;) {
    const entry = entries[at]!
    if (entry.sign === 'gap' || entry.sign === ' ') {
      at++
      if (entry.sign === 'gap') rows.push({ kind: 'gap', gap: entry })
      else rows.push(isSplit ? { kind: 'pair', left: entry, right: entry } : { kind: 'line', line: entry })
      continue
    }
    const [removed, added] = (['-', '+'] as const).map((sign) => {
      const from = at
      while (entries[at]?.sign === sign) at++
      return entries.slice(from, at)
    }) as [Line[], Line[]]
    if (isSplit)
      for (let nth = 0; nth < Math.max(removed.length, added.length); nth++)
        rows.push({ kind: 'pair', left: removed[nth], right: added[nth] })
    else {
      removed.forEach((line, nth) => rows.push({ kind: 'line', line, other: added[nth] }))
      added.forEach((line, nth) => rows.push({ kind: 'line', line, other: removed[nth] }))
    }
  }
  return rows
}

/** The old one first. */
export function linesOf(row: Row | undefined): Line[] {
  if (!row || row.kind === 'gap') return []
  return row.kind === 'line' ? [row.line] : [...new Set([row.left, row.right])].filter((line) => line !== undefined)
}

function isChange(row: Row | undefined): boolean {
  return linesOf(row).some(({ sign }) => sign !== ' ')
}

/** The first row of the next run of changed lines, or of the one before. */
export function nextChange(rows: Row[], from: number, step: 1 | -1): number | undefined {
  for (let at = from + step; at >= 0 && at < rows.length; at += step)
    if (isChange(rows[at]) && !isChange(rows[at - 1])) return at
  return undefined
}

export function commentOn(path: string, line: Line): LineComment {
  const side = line.new === undefined ? 'old' : 'new'
  return { id: crypto.randomUUID(), path, side, line: line[side]!, quote: quoteOf(line.text), text: '' }
}

/** A line this short, such as a closing brace, is too common to be told by its text alone. */
const TELLING_CHARS = 8

/**
 * The line that a comment is about: the nearest with its text. A comment whose line is gone is on none, and never on
 * another that has taken its number. Since a review, the lines that it was about are the old ones.
 */
export function lineFor(entries: Entry[], comment: LineComment, side = comment.side): Line | undefined {
  const distance = (line: Line): number => Math.abs(line[side]! - comment.line)
  let nearest: Line | undefined
  for (const entry of entries) {
    if (entry.sign === 'gap' || entry[side] === undefined || (nearest && distance(entry) >= distance(nearest))) continue
    if (quoteOf(entry.text) === comment.quote) nearest = entry
  }
  if (!nearest || distance(nearest) === 0) return nearest
  const isFolded = entries.some(
    (entry) =>
      entry.sign === 'gap' && comment.line >= entry[side] && comment.line < entry[side] + (entry.count ?? Infinity),
  )
  return isFolded || comment.quote.length < TELLING_CHARS ? undefined : nearest
}
