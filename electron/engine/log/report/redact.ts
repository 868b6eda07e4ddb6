import { head, withoutControls, withoutEscapes } from '#shared/text.ts'
import { fields, isObject, string } from '../events/json.ts'

export const VALUE_LIMITS = { valueNodes: 128, valueDepth: 6, valueChars: 4096, textChars: 1024 } as const

const REDACTED = '[redacted]'
const OVER_LIMIT = '[omitted: value limit]'
/** Text is checked this far past the cut, so that a credential which starts before the cut is seen whole. */
const CHECKED_CHARS = 64 * 1024
/** More than the longest start of a credential that no pattern knows yet. */
const CUT_MARGIN_CHARS = 4096

const SECRET_NAME =
  '(?:secret|(?:api|access|private)[-_ ]?key|passw(?:or)?d|passphrase|credential|token|authorization|cookie|[-_](?:pass|pwd|auth))(?:s|key)?'
const SECRET_KEY = new RegExp(`${SECRET_NAME}|^(?:pwd|pass|auth)$`, 'i')
/** A quoted value, or a bare one that is not a variable or a placeholder. */
const VALUE = `\\\\?(?:'[^']{3}|"[^"$]{3}|[^\\s"'$<{=,;)]{4})`
/** A line or an object that names a secret whose value stands beside it, as in Kubernetes manifests. */
const NAMES_SECRET = new RegExp(`\\b(?:name|key)["']?\\s{0,8}:\\s{0,8}["']?[\\w.-]{0,64}${SECRET_NAME}`, 'i')
/** A name whose value follows on the next line, as in YAML. */
const ENDS_IN_SECRET = new RegExp(`^[\\s-]{0,64}["']?[\\w.-]{0,64}${SECRET_NAME}["']?:(?: [|>]-?)?$`, 'i')
const CONVERSATION_KEY =
  /reasoning|thinking|analysis|prompt|message|instruction|system|assistant|chain[-_ ]?of[-_ ]?thought/i
const CONVERSATION_TEXT =
  /<\/?(?:think(?:ing)?|reasoning|analysis|compacted-summary)>|"role"\s*:\s*"(?:user|assistant|system|developer)"|"(?:type"\s*:\s*"reasoning|reasoning_content)"/i
const KEY_START = /-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----/
const PRIVATE_KEY = new RegExp(`${KEY_START.source}.*?(?:-----END [A-Z ]{0,60}-----|$)`, 'gs')

const CREDENTIALS = [
  /\b(?:sk|dsk|rk)[-_][\w-]{16}/,
  /\bdeepseek[-_][A-Za-z0-9]{20}/i,
  /\b(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_)\w{16}/,
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}/,
  /\bxox[a-z]-[\w-]{10}/,
  /\bAIza[\w-]{30}/,
  /\beyJ[\w-]{8,2048}\.[\w-]{8}/,
  /\bbearer\s{1,8}(?=[\w.~+/-]{0,256}[\d_=.])[\w.~+/=-]{8}/i,
  /\bauthorization["']?\s{0,8}[:=]\s{0,8}["']?(?:basic|bearer|token)\s+\S/i,
  /:\/\/[^\s/:@]{0,256}:(?!\d+\/)[^\s@]{1,256}@/,
  new RegExp(
    `(?<!unexpected |invalid )${SECRET_NAME}(?:[-_]\\w{1,32})?\\\\?["']?\\s{0,64}(?:[:：]|=>?)\\s{0,64}${VALUE}`,
    'i',
  ),
  new RegExp(`\\s--?[\\w-]{0,24}${SECRET_NAME}\\s{1,8}(?!-)${VALUE}`, 'i'),
  new RegExp(`<[\\w:.-]{0,32}${SECRET_NAME}>[^<]`, 'i'),
  /\b(?:password|identified by)\s{1,8}\\?['"][^'"]|\blogin\s+\S{1,128}\s+password\s+\S|^\s*password\s+\S+\s*$|_secret_access_key\s+[^\s$=]/i,
  /(?:密码|口令|密钥|秘钥|令牌)\s{0,8}[:：=是为]{1,2}\s{0,8}[“「]?(?![$<{])[!-~]{4}/,
  /\bpass(?:word|phrase) is:? (?:["'`]\S|[a-z]{0,64}[\d!@#%^&*_])/i,
  /\bcurl\b.{0,1024}\s(?:(?:-u|--user)[\s=]{0,8}["']?[^\s:]{1,128}:[^\s$]|(?:-b|--cookie)\s{0,8}["']?\S{1,128}=)/,
  /\b(?:mysql\w{0,8}\b.{0,512}\s-p|(?:sshpass|login\b.{0,512})\s-p\s{0,8}|redis-cli\b.{0,512}\s-a\s{1,8})[^\s$]/,
  /\|\s{0,8}(?:sudo\s{1,8}-\w{0,4}S|chpasswd|.{0,256}--password-stdin)/,
]

const TOKEN = /[\w+/=-]{24,}/g
const HARMLESS_TOKEN = /^(?:[0-9a-f-]+|sha(?:1|256|384|512)-.*|call_.*)$/i
const CHARACTER_CLASSES = [/[a-z]/, /[A-Z]/, /\d/]
const RANDOM_BITS_PER_CHAR = 4.25

function bitsPerChar(token: string): number {
  const counts = Map.groupBy(token, (char) => char).values()
  return counts.reduce((bits, { length }) => bits - (length / token.length) * Math.log2(length / token.length), 0)
}

function looksRandom(token: string): boolean {
  if (token.length > 256 || HARMLESS_TOKEN.test(token)) return false
  return CHARACTER_CLASSES.every((kind) => kind.test(token)) && bitsPerChar(token) >= RANDOM_BITS_PER_CHAR
}

export function isSecretName(name: string): boolean {
  return SECRET_KEY.test(name)
}

function holdsCredential(text: string, before: string): boolean {
  // In JSON, the letter of an escaped line break would join the word after it.
  const line = text.replace(/\\[nrt](?=\w)/g, '$& ')
  if (/^\s+[^\s:$<{[]{4,}$/.test(line) && ENDS_IN_SECRET.test(before)) return true
  if (/\bvalue["']?\s{0,8}:/i.test(line) && NAMES_SECRET.test(`${before} ${line}`)) return true
  return CREDENTIALS.some((pattern) => pattern.test(line)) || (line.match(TOKEN) ?? []).some(looksRandom)
}

/** The lines of a text of any length, with each that is likely to hold a credential replaced. */
export function withoutCredentials(lines: string[]): string[] {
  let isInKey = false
  return lines.map((line, index) => {
    const isKey = isInKey || KEY_START.test(line)
    isInKey = isKey && !line.slice(Math.max(0, line.lastIndexOf('-----BEGIN '))).includes('-----END ')
    if (isKey) return '[redacted: private key]'
    return holdsCredential(line, lines[index - 1] ?? '') ? '[redacted: possible credential]' : line
  })
}

/** A preview or a long line ends in `…`, after what may be the start of a credential that no pattern would still know. */
export function withoutCutWord(line: string): string {
  return line.endsWith('…') ? line.replace(/(?<![!-~])[!-~]+…$/, '…') : line
}

/** The start of a text, without the lines that are likely to hold a credential. */
export function redactLines(text: string): string {
  const checked = withoutEscapes(head(text, CHECKED_CHARS))
  if (CONVERSATION_TEXT.test(checked)) return REDACTED
  const lines = checked.replace(PRIVATE_KEY, '[redacted: private key]').split('\n')
  // A line that was cut for checking may have lost what shows it to be a credential.
  const isCut = text.length > CHECKED_CHARS
  if (isCut && lines.length > 1) lines.pop()
  else if (isCut && !holdsCredential(lines[0]!, ''))
    return head(lines[0]!, Math.max(0, lines[0]!.length - CUT_MARGIN_CHARS))
  return lines
    .map((line, index) => (holdsCredential(line, lines[index - 1] ?? '') ? '[redacted: possible credential]' : line))
    .join('\n')
}

interface Clipped {
  text: string
  truncated: boolean
}

export function clip(text: string, maxChars: number = VALUE_LIMITS.textChars, isCut = false): Clipped {
  const truncated = isCut || text.length > maxChars
  return { text: truncated ? `${head(text, maxChars)}…[omitted]` : text, truncated }
}

/** A text on one line, with likely credentials taken out first and the cut made after. */
export function redactText(text: string, maxChars?: number): Clipped {
  return clip(withoutControls(redactLines(text)), maxChars, text.length > CHECKED_CHARS)
}

/** A value without credentials or conversation, within the report's limits. */
export function redactValue(root: unknown): { value: unknown; truncated: boolean } {
  const left = { nodes: VALUE_LIMITS.valueNodes as number, chars: VALUE_LIMITS.valueChars as number }
  let truncated = false
  const omit = (): string => {
    truncated = true
    return OVER_LIMIT
  }
  const visitText = (text: string): string => {
    const safe = redactText(text, Math.max(0, Math.min(left.chars, VALUE_LIMITS.textChars)))
    left.chars -= safe.text.length
    truncated ||= safe.truncated
    return safe.text
  }
  const visit = (value: unknown, depth: number): unknown => {
    if (left.nodes-- <= 0 || left.chars <= 0 || depth > VALUE_LIMITS.valueDepth) return omit()
    if (typeof value === 'string') return visitText(value)
    if (typeof value !== 'object' || value === null) return value
    if (isObject(value) && (('role' in value && 'content' in value) || value.type === 'reasoning')) return REDACTED
    const entries: [string, unknown][] = []
    for (const [key, child] of Object.entries(value)) {
      if (left.nodes <= 0 || left.chars <= 0) {
        entries.push(['…', omit()])
        break
      }
      const isNamedBeside =
        /^value$/i.test(key) && SECRET_KEY.test(string(fields(value).name ?? fields(value).key) ?? '')
      const isHidden = SECRET_KEY.test(key) || CONVERSATION_KEY.test(key) || isNamedBeside
      entries.push([visitText(key), visit(isHidden ? REDACTED : child, depth + 1)])
    }
    return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries)
  }
  const value = visit(root, 0)
  return { value, truncated }
}
