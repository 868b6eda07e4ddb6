import { diffWordsWithSpace } from 'diff'
import type { Token } from '../text/tokens.ts'
import type { Line } from './patch.ts'

/** How the text of one line is drawn. */

export interface Piece {
  token: Token
  /** It is among the words that differ from the other line's. */
  isChanged: boolean
}

const COMPARED = { chars: 1000, edits: 40 }

/** Where a line differs from the one that it is paired with. Nowhere, if most of it does. */
function changedSpans(line: Line, other: Line | undefined): [from: number, to: number][] {
  if (!other || other === line || line.text.length + other.text.length > COMPARED.chars) return []
  const [before, after] = line.sign === '-' ? [line, other] : [other, line]
  const parts = diffWordsWithSpace(before.text, after.text, { maxEditLength: COMPARED.edits }) ?? []
  const same = parts.reduce((sum, { added, removed, value }) => sum + (added || removed ? 0 : value.trim().length), 0)
  if (same * 2 < Math.max(before.text.trim().length, after.text.trim().length)) return []
  const spans: [number, number][] = []
  let at = 0
  for (const { added, removed, value } of parts) {
    if (line.sign === '-' ? added : removed) continue
    if (added || removed) spans.push([at, at + value.length])
    at += value.length
  }
  return spans
}

/** A character that shows as nothing, or reorders what is around it, could hide a change. Emoji and scripts need joiners. */
export function spelledOut(text: string): string {
  return text.replace(
    /(?![\t\u200c\u200d])[\p{Cc}\p{Cf}\u2028\u2029]/gu,
    (char) => `‹U+${char.codePointAt(0)!.toString(16).toUpperCase().padStart(4, '0')}›`,
  )
}

export function withoutReturn(text: string): string {
  return text.endsWith('\r') ? text.slice(0, -1) : text
}

export function piecesOf(line: Line, other: Line | undefined, tokens: Token[] = [[withoutReturn(line.text)]]): Piece[] {
  const spans = changedSpans(line, other)
  const pieces: Piece[] = []
  let start = 0
  for (const [text, ...colours] of tokens) {
    const end = start + text.length
    const cuts = [...new Set([start, ...spans.flat().filter((at) => at > start && at < end), end])]
    for (const [nth, from] of cuts.slice(0, -1).entries())
      pieces.push({
        token: [spelledOut(text.slice(from - start, cuts[nth + 1]! - start)), ...colours],
        isChanged: spans.some(([first, last]) => from >= first && from < last),
      })
    start = end
  }
  // A carriage return shows only where it is what has changed.
  if (line.text.endsWith('\r') && other?.text.endsWith('\r') === false) pieces.push({ token: ['␍'], isChanged: true })
  return pieces
}
