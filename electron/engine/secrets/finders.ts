import { JUDGED_CHARS, valueAt, type Span, type Value } from './values.ts'

/**
 * The two ways in which a rule finds a secret. Both take linear time, as long as a pattern bounds every repetition
 * that can fail: one without a bound may only end the match, so that the search goes on after it.
 */

export interface Scan {
  text: string
  /** The same without carriage returns, and with each `\n`, `\r` and `\t` of a quoted string as the white space that it stands for. */
  unescaped: string
}

export type Finder = (scan: Scan) => Iterable<Span>
type Groups = Record<string, string>

/** What `cat -n`, `grep -n`, a diff, a quotation or a tool that reads files puts before a line. */
export const LINE_PREFIX = String.raw`(?:[ \t]{0,8}\d{1,7}(?:[\t:→-]| {0,2}[|│])|[^\s:]{1,120}?(?::\d{1,7}:|-\d{1,7}-)|[^\s:]{0,120}[./][\w-]{1,24}:|[+>-])`
export const QUOTE = String.raw`(?:\\?["'\x60])`
export const LINE_START = String.raw`^${LINE_PREFIX}?[ \t]{0,64}`
export const NEXT_LINE = String.raw`[ \t]{0,8}\n${LINE_PREFIX}?[ \t]{0,64}`

/** A pattern in pieces, which may span lines of source: line breaks and the indentation after them are dropped. */
export function pattern(flags = ''): (source: TemplateStringsArray, ...pieces: string[]) => RegExp {
  return (source, ...pieces) => new RegExp(String.raw(source, ...pieces).replace(/\n\s*/g, ''), `dgm${flags}`)
}

/** As `matchAll`, which copies the pattern at each call. For a short text, that takes longer than the search. */
export function matchesIn(text: string, search: RegExp): Iterable<RegExpExecArray> {
  return text.search(search) < 0 ? [] : text.matchAll(search)
}

/** The secret is the group `secret`, or else the whole match. */
export function matching(search: RegExp, accept?: (groups: Groups) => boolean): Finder {
  return function* ({ unescaped }) {
    for (const { groups = {}, indices } of matchesIn(unescaped, search)) {
      const [start, end] = indices!.groups?.secret ?? indices![0]!
      if (accept?.(groups) ?? true) yield { start, end }
    }
  }
}

/** The secret is the value that follows the match. `accept` also gets the rest of its line. */
export function following(lead: RegExp, accept: (value: Value, groups: Groups, rest: string) => boolean): Finder {
  return function* ({ text, unescaped }) {
    let takenTo = 0
    for (const { 0: match, index, groups = {} } of matchesIn(unescaped, lead)) {
      const at = index + match.length
      if (at < takenTo) continue
      const ahead = text.slice(at, at + JUDGED_CHARS)
      if (!accept(valueAt(ahead, 0), groups, /^.*/.exec(ahead)![0])) continue
      const { start, end } = valueAt(text, at)
      takenTo = end
      yield { start, end }
    }
  }
}

export function anyOf(...finders: Finder[]): Finder {
  return function* (scan) {
    for (const find of finders) yield* find(scan)
  }
}
