import type { Dates } from './library.ts'
import type { Content } from './session.ts'
import { withoutControls } from './text.ts'

/** Whose words a text is. A call's are its arguments, and its output stands apart. */
export const ROLES = ['prompt', 'answer', 'call', 'output', 'report', 'error', 'title'] as const
export type Role = (typeof ROLES)[number]

export interface SearchFilter extends Dates {
  project?: string
  tool?: string
  role?: Role
  /** Only calls and requests that failed. */
  failed?: boolean
}

const MAX_TERMS = 32
const TERM = /(?<!\S)["“]([^"“”]*[^"“”\s][^"“”]*)["”](?!\S)|\S+/g

/** The parts of a search, each of which a text must hold: words, and phrases in quotes. Any other quote is text. */
export function searchTerms(query: string): string[] {
  const found = withoutControls(query).matchAll(TERM)
  return Array.from(found.take(MAX_TERMS), ([word, phrase]) => phrase?.trim() ?? word)
}

const NOT_ASCII = /[^\0-\x7f]/
const ACCENT = '[\\u0300-\\u036f]'
const ACCENTS = new RegExp(`(?<=\\p{L})${ACCENT}+`, 'gu')

/** A text as searching compares it: without case or accents, and in one of Unicode's spellings. */
export function folded(text: string): string {
  if (!NOT_ASCII.test(text)) return text.toLowerCase()
  return text.normalize('NFD').replace(ACCENTS, '').normalize().toLowerCase().replaceAll('ς', 'σ')
}

/** Latin, Greek and Cyrillic letters. */
const ACCENTED = [
  [0xc0, 0x4ff],
  [0x1e00, 0x1fff],
] as const
let accented: Map<string, string[]> | undefined

function escaped(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')
}

function patternOfLetter(letter: string): string {
  accented ??= Map.groupBy(
    ACCENTED.flatMap(([from, to]) => Array.from({ length: to + 1 - from }, (_, at) => String.fromCharCode(from + at))),
    folded,
  )
  const others = /\p{L}/u.test(letter) && accented.get(letter)
  if (others) return `[${letter}${others.join('')}]${ACCENT}*`
  const apart = letter.normalize('NFD')
  return apart === letter ? escaped(letter) : `(?:${letter}|${escaped(apart)})`
}

/** Finds any of some terms in a text as it was written. A phrase's words may have any white space between them. */
export function patternOf(terms: string[], flags = 'i'): RegExp {
  const ofWord = (word: string): string => Array.from(word, patternOfLetter).join('')
  const ofTerm = (term: string): string => folded(term).split(/\s+/).map(ofWord).join('\\s+')
  // A term always finds itself, also in the rare letters whose other spellings are not known here.
  const all = terms.flatMap((term) => (NOT_ASCII.test(term) ? [ofTerm(term), escaped(term)] : ofTerm(term)))
  return new RegExp(all.join('|'), flags)
}

function shownText(content: Content): string {
  switch (content.kind) {
    case 'diff':
      return [content.path, ...content.lines.map(({ text }) => text)].join('\n')
    case 'fields':
      return content.fields.flat().join('\n')
    case 'todos':
      return content.todos.map(({ text }) => text).join('\n')
    case 'image':
      return content.name ?? ''
    default:
      return content.text
  }
}

/** How often a pattern with the flag `g` matches in what some parts show. */
export function matchCount(parts: { content: Content }[], pattern: RegExp): number {
  return parts.reduce((sum, { content }) => sum + (shownText(content).match(pattern)?.length ?? 0), 0)
}
