import { head, withoutControls, withoutEscapes } from '#shared/text.ts'
import { fields, isObject, string } from '../events/json.ts'
import { holdsCredential, SECRET_NAME } from './credentials.ts'

export const VALUE_LIMITS = { valueNodes: 128, valueDepth: 6, valueChars: 4096, textChars: 1024 } as const

const REDACTED = '[redacted]'
const OVER_LIMIT = '[omitted: value limit]'
/** Text is checked this far past the cut, so that a credential which starts before the cut is seen whole. */
const CHECKED_CHARS = 64 * 1024
/** More than the longest start of a credential that no pattern knows yet. */
const CUT_MARGIN_CHARS = 4096

const SECRET_KEY = new RegExp(`${SECRET_NAME}|^(?:pwd|pass|auth)$`, 'i')
const CONVERSATION_KEY =
  /reasoning|thinking|analysis|prompt|message|instruction|system|assistant|chain[-_ ]?of[-_ ]?thought/i
const CONVERSATION_TEXT =
  /<\/?(?:think(?:ing)?|reasoning|analysis|compacted-summary)>|"role"\s*:\s*"(?:user|assistant|system|developer)"|"(?:type"\s*:\s*"reasoning|reasoning_content)"/i
const KEY_START = /-----BEGIN [A-Z ]{0,40}PRIVATE KEY[A-Z ]{0,10}-----/
const PRIVATE_KEY = new RegExp(`${KEY_START.source}.*?(?:-----END [A-Z ]{0,60}-----|$)`, 'gs')

export function isSecretName(name: string): boolean {
  return SECRET_KEY.test(name)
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
