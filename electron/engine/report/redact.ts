import { MASK } from '#shared/share.ts'
import { head, withoutControls } from '#shared/text.ts'
import { maskSecrets } from '../secrets/mask.ts'
import { isSecretMember } from '../secrets/mask-value.ts'
import { isObject } from '../json.ts'

export const VALUE_LIMITS = { valueNodes: 128, valueDepth: 6, valueChars: 4096, textChars: 1024 } as const

const OVER_LIMIT = '[omitted: value limit]'
/** Text is checked this far past the cut, so that a secret which starts before the cut is seen whole. */
const CHECKED_CHARS = 64 * 1024
/** More than the longest start of a secret that no rule knows yet. */
const CUT_MARGIN_CHARS = 4096

const CONVERSATION_KEY =
  /reasoning|thinking|analysis|prompt|message|instruction|system|assistant|chain[-_ ]?of[-_ ]?thought/i
const CONVERSATION_TEXT =
  /<\/?(?:think(?:ing)?|reasoning|analysis|compacted-summary)>|"role"\s*:\s*"(?:user|assistant|system|developer)"|"(?:type"\s*:\s*"reasoning|reasoning_content)"/i

export function holdsConversation(text: string): boolean {
  return CONVERSATION_TEXT.test(head(text, CHECKED_CHARS))
}

/** The start of a text, with its likely secrets masked. */
function maskedStart(text: string): string {
  if (holdsConversation(text)) return MASK
  const masked = maskSecrets(head(text, CHECKED_CHARS))
  return text.length > CHECKED_CHARS ? head(masked, Math.max(MASK.length, masked.length - CUT_MARGIN_CHARS)) : masked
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
  return clip(withoutControls(maskedStart(text)), maxChars, text.length > CHECKED_CHARS)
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
    if (isObject(value) && (('role' in value && 'content' in value) || value.type === 'reasoning')) return MASK
    const entries: [string, unknown][] = []
    for (const [key, child] of Object.entries(value)) {
      if (left.nodes <= 0 || left.chars <= 0) {
        entries.push(['…', omit()])
        break
      }
      const isHidden = isSecretMember(value, key) || CONVERSATION_KEY.test(key)
      entries.push([visitText(key), visit(isHidden ? MASK : child, depth + 1)])
    }
    return Array.isArray(value) ? entries.map(([, child]) => child) : Object.fromEntries(entries)
  }
  const value = visit(root, 0)
  return { value, truncated }
}
