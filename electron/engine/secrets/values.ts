import { isSecretName } from './names.ts'

/** Where a value ends, and whether it is one at all or only stands for one. */

export interface Span {
  start: number
  end: number
}

export interface Value extends Span {
  /** Its start, which is all that it is judged by. */
  text: string
  isQuoted: boolean
}

/** A value that is turned down costs no more than this, however long it is. */
export const JUDGED_CHARS = 256

const OPENING = /\\?(?:"""|["'`])|[“「‘]/y
const CLOSING: Record<string, string> = { '“': '”', '「': '」', '‘': '’' }
/** A password may hold any of these signs, so only what follows shows that one ends it. */
const BARE_END = /[\s，。；、）]|\\[nrt]|[;&,](?=["']?[\w.-]{1,40}(?:=|\\?["']:))|\\?["'][,>\]})]|<\/|$/g
const TRAILING = '.,;"\'`)]}\\*'

function quotedEnd(text: string, start: number, closing: string): number {
  let at = start
  for (; at < text.length && text[at] !== '\n' && !text.startsWith(closing, at); at++) if (text[at] === '\\') at++
  return Math.min(at, text.length)
}

function bareEnd(text: string, start: number): number {
  BARE_END.lastIndex = start
  let end = BARE_END.exec(text)!.index
  while (end > start && TRAILING.includes(text[end - 1]!)) end--
  return end
}

/** The value that starts at a place, without its quotes. One whose quote is not closed goes to the end of its line. */
export function valueAt(text: string, at: number): Value {
  OPENING.lastIndex = at
  const opening = OPENING.exec(text)?.[0] ?? ''
  const start = at + opening.length
  const end = opening ? quotedEnd(text, start, CLOSING[opening] ?? opening) : bareEnd(text, start)
  return { start, end, text: text.slice(start, Math.min(end, start + JUDGED_CHARS)), isQuoted: opening !== '' }
}

const KEYWORD =
  /^(?:true|false|yes|no|null|nil|none|undefined|str|string|int|number|bool|boolean|any|unknown|include|omit|inherit|same-origin|read|write|required|optional|n\/a)(?:[[)|>]|$)/i
/** The version of a package such as `jsonwebtoken`, or the way in which a password is stored. */
const TECHNICAL = /^(?:[~^]?\d{1,3}\.\d{1,3}\.\d{1,3}|[bs]crypt|(?:sha|md|aes|argon|base|pbkdf)-?\d{1,3}(?:id)?)$/i
const PLACEHOLDER = /^(?:your[-_ ]|\\?\[redacted|(?:sk-)?(?:[*x•.…-]{3,}|…)$)/i
/** `$TOKEN`, `${db_password}`, `{{ vault.key }}`, `<your key>`, `%PASS%` and `$(cat file)`, but not `$Wint3rAb9x`. */
const REFERENCE =
  /^(?:\$\(|(?:\$?\{+|[$<%])[ .]?(?:(?:[A-Z_]+\d?[A-Z_]*|[A-Z]?[a-z_]{2,}(?:[A-Z][a-z_]+)*\d?|[a-z\d]|\p{Script=Han}+)(?:[-:.}>%/ [(|$]|$)|$))/u

/** Whether it is a secret, given that its place says so. */
export function isLiteral({ text }: Pick<Value, 'text'>): boolean {
  return text.trim().length >= 3 && ![KEYWORD, TECHNICAL, PLACEHOLDER, REFERENCE].some((other) => other.test(text))
}

const NOT_A_PASSWORD =
  /^(?:[-/~(]|\.\.?\/|\w+:\/\/|[a-z]:\\|[a-z_.]+\(\)|n?(?:var)?char2?\(|v?\d+(?:[.:-]\d+)+$|\d{1,3}[a-z]{0,5}$|[\w/-]+\.[a-z]{1,4}(?::|$))/i
const UNLIKE_A_WORD = /\d|[!#%^&*+$@].|[a-z][A-Z]{2}/

/** Whether it is a secret, in a place where an ordinary word could stand as well. */
export function looksChosen(value: Pick<Value, 'text'>): boolean {
  const { text } = value
  return /^[!-~]{4,}$/.test(text) && isLiteral(value) && UNLIKE_A_WORD.test(text) && !NOT_A_PASSWORD.test(text)
}

/** Only its first word may show it: in `password: tulip is wrong` the password still stands first. */
const COMPLAINT = new RegExp(
  '^(?:access|authentication|bad|cannot|connection|context|could|error|exit|expected|failed|invalid|is|missing|must|not|' +
    'operation|parameter|permission|request|should|signature|this|too|unable|unbound|unexpected|unknown|user) [a-z]{2}',
  'i',
)

/** Whether what follows a colon is the next link of an error's chain, as in `read token: permission denied`. */
export function isComplaint(name: string, rest: string): boolean {
  return !/phrase|mnemonic/i.test(name) && COMPLAINT.test(rest)
}

const LOOKUP = /^(?:process|os|env|self|this|config|settings|req|request|args|options|props|var|secrets)\.[A-Za-z_]/
const CALL =
  /^(?:await |new |typeof |(?:[a-z_]\w*\.\w+|[a-z_][a-z_.?:]*)(?:[([<](?!\d\d)|;$| \?\? | \|\| )|[a-z_][a-z_.?]*\.[a-z_]+[,)])/i
const TYPE = /^(?:Buffer|(?:[A-Z][a-z]+){2,})(?:[,);]| \|)/

/** Whether the rest of a line of source code works a value out, or hands one on. Without a space it may be `.env`. */
export function isExpression(rest: string, isSpaced: boolean): boolean {
  if (LOOKUP.test(rest) || /^(?:[{([]\s|[{([]+$|\(\)|[{([]["'}\]])/.test(rest)) return true
  const [, name = '', after] = /^([a-z_][a-z_.?]*)([,)]|$)/i.exec(rest) ?? []
  if (isSecretName(name) && (after !== '' || (isSpaced && name.includes('.')))) return true
  return isSpaced && (CALL.test(rest) || TYPE.test(rest))
}
