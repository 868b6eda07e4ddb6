import { MASK } from '#shared/share.ts'
import { withoutEscapes } from '#shared/text.ts'
import { BY_NAME } from './by-name.ts'
import { BY_PLACE } from './by-place.ts'
import { BY_SHAPE } from './by-shape.ts'
import type { Rule } from './rule.ts'
import type { Span } from './values.ts'

export const RULES: Record<string, Rule> = { ...BY_SHAPE, ...BY_NAME, ...BY_PLACE }

const UNESCAPED: Record<string, string> = { '\\n': ' \n', '\\r': '  ', '\\t': '\t ', '\r\n': ' \n', '\r': '\n' }
const CUT_WORD = /(?<![!-~])[!-~]+(?=…$|\n…\[truncated \d+ chars\]$)/
/** Less of a secret's start than this could as well be the start of any word. */
const TELLING_CHARS = 3
const LOCATING_CHARS = 24
const CONTEXT_CHARS = 4096

function merged(spans: Span[]): Span[] {
  const apart: Span[] = []
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1)
    if (last && start <= last.end) last.end = Math.max(last.end, end)
    else if (end > start) apart.push({ start, end })
  }
  return apart
}

/** Where the likely secrets of a text are, in order. */
export function findSecrets(text: string, rules: Rule[] = Object.values(RULES)): Span[] {
  const scan = { text, unescaped: text.replace(/\\[nrt]|\r\n?/g, (escape) => UNESCAPED[escape]!) }
  const spans: Span[] = []
  for (const { find } of rules) for (const span of find(scan)) spans.push(span)
  return merged(spans)
}

/** Replaces each line of each span, so that the text keeps its lines and their indentation. */
export function cover(text: string, spans: Span[], mask: (secret: string) => string = () => MASK): string {
  const pieces = spans.map(
    ({ start, end }, index) =>
      text.slice(spans[index - 1]?.end ?? 0, start) + text.slice(start, end).replace(/\S.*/g, mask),
  )
  return pieces.join('') + text.slice(spans.at(-1)?.end ?? 0)
}

/** A text with its likely secrets masked. A colour code could split one, so those go first. Cut it afterwards. */
export function maskSecrets(text: string, rules?: Rule[]): string {
  const plain = withoutEscapes(text)
  return cover(plain, findSecrets(plain, rules))
}

/** A text that was cut says so with `…`, after what may be the start of a secret that no rule would still know. */
export function withoutCutWord(text: string): string {
  if (!text.includes('…')) return text
  return text.replace(CUT_WORD, (word) => (word.endsWith(MASK) || /^[A-Z]?[a-z]{1,12}$/.test(word) ? word : ''))
}

/** The part of a long text that can bear on an excerpt: its start, which may head a table, and the excerpt's place. */
function around(excerpt: string, source: string): string {
  const found = source.indexOf(excerpt.slice(0, LOCATING_CHARS))
  const at = found < 0 ? source.length : found
  if (at <= 2 * CONTEXT_CHARS) return source.slice(0, 3 * CONTEXT_CHARS)
  return `${source.slice(0, CONTEXT_CHARS)}\n${source.slice(at - CONTEXT_CHARS, at + CONTEXT_CHARS)}`
}

/**
 * Masks a preview, a title or one line of an output. Its lines are joined, or those around it are gone, so what shows
 * a word to be a secret may be only in the texts that it was taken from.
 */
export function maskExcerpt(excerpt: string, sources: string[]): string {
  const plain = withoutEscapes(excerpt)
  if (plain === '') return plain
  const spans = findSecrets(plain)
  const words = sources
    .map((source) => around(plain, withoutEscapes(source)))
    .flatMap((source) => findSecrets(source).flatMap(({ start, end }) => source.slice(start, end).split(/\s+/)))
  for (const word of new Set(words.filter(({ length }) => length >= TELLING_CHARS))) {
    const opening = word.slice(0, TELLING_CHARS)
    for (let start = plain.indexOf(opening); start >= 0; start = plain.indexOf(opening, start + 1)) {
      const shown = plain.slice(start, start + word.length).replace(/…$/, '')
      if (word.startsWith(shown)) spans.push({ start, end: start + shown.length })
    }
  }
  return withoutCutWord(cover(plain, merged(spans)))
}
