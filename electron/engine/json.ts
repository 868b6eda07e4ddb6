import { checkLimit } from '#shared/errors.ts'
import { LIMITS } from '#shared/limits.ts'

/** Logs are untrusted, so every field is read through one of these. */
export type Json = Readonly<Record<string, unknown>>

const NO_FIELDS: Json = Object.freeze({})
const NO_ITEMS: readonly unknown[] = Object.freeze([])

export function isObject(value: unknown): value is Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

export function fields(value: unknown): Json {
  return isObject(value) ? value : NO_FIELDS
}

export function items(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : NO_ITEMS
}

export function string(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined
}

export function number(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isFinite(value) ? value : undefined
}

export function integer(value: unknown): number | undefined {
  return Number.isSafeInteger(value) ? (value as number) : undefined
}

const LAST_DATE_MS = 8.64e15

/** Test recordings and some migrations write 0 for a time that they do not have. */
export function timestamp(value: unknown): number | undefined {
  return typeof value === 'number' && value > 0 && value < LAST_DATE_MS ? value : undefined
}

/** The parsed value, or undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  // A value takes at least two characters, so most texts are too short to need counting.
  if (text.length > 2 * LIMITS.lineValues) checkLimit('lineValues', countValues(text))
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}

function countValues(text: string): number {
  let count = 0
  let inString = false
  for (let index = 0; index < text.length; index++) {
    const char = text[index]
    if (inString) {
      if (char === '\\') index++
      else if (char === '"') inString = false
    } else if (char === '"') inString = true
    else if (char === ',' || char === '[' || char === '{') count++
  }
  return count
}

/** Indented JSON, or undefined for a value nested too deeply to print. */
export function prettyJson(value: unknown): string | undefined {
  return isWithinDepth(value, 64) ? JSON.stringify(value, null, 2) : undefined
}

function isWithinDepth(value: unknown, depth: number): boolean {
  if (typeof value !== 'object' || value === null) return true
  return depth > 0 && Object.values(value).every((child) => isWithinDepth(child, depth - 1))
}
