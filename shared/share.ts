import type { Row } from './rows.ts'
import type { Language } from './settings.ts'

export const SHARE_FORMATS = ['html', 'md'] as const
export type ShareFormat = (typeof SHARE_FORMATS)[number]

/** What of a session goes along with its summary, prompts and answers. */
export interface SessionSharing {
  what: 'session'
  format: ShareFormat
  calls: boolean
  /** Reasoning and injected context. */
  background: boolean
  /** Their own logs. Unless it is chosen, a page has them and Markdown does not. */
  subagents?: boolean
  /** Only a page can hold them. */
  images: boolean
}

export function hasSubagents({ subagents, format }: SessionSharing): boolean {
  return subagents ?? format === 'html'
}

/** A `group` is all the failures in the session that have this row's cause. */
export interface RowSharing {
  what: 'row' | 'group'
  rowId: number
}

export type Sharing = RowSharing | SessionSharing

export interface ShareOptions {
  redact: boolean
  /** Of the labels. */
  language: Language
}

/** What stands in a secret's place. */
export const MASK = '[redacted]'

export function masksIn(text: string): number {
  return text.split(MASK).length - 1
}

export interface Shared {
  text: string
  /** How many likely secrets were masked. */
  redacted: number
}

/** Names a row on any machine that has the session. A migration renumbers `seq` and keeps the time. */
export interface Reference {
  sessionId: string
  kind: string
  seq: number
  time: number
}

const REFERENCE = /dsh-row:([\w.%~-]+)\/([a-z]+)\/(\d{1,15})\/(\d{1,16})/

export function printReference(sessionId: string, { kind, seq, time = 0 }: Row): string {
  const id = encodeURIComponent(sessionId.toWellFormed()).replace(
    /[!'()*]/g,
    (char) => `%${char.charCodeAt(0).toString(16)}`,
  )
  return `dsh-row:${id}/${kind}/${Math.max(0, seq)}/${Math.trunc(time)}`
}

/** The first reference anywhere in a text. */
export function parseReference(text: string): Reference | undefined {
  const [, id, kind, seq, time] = REFERENCE.exec(text) ?? []
  const sessionId = id && decoded(id)
  return sessionId ? { sessionId, kind: kind!, seq: Number(seq), time: Number(time) } : undefined
}

function decoded(text: string): string | undefined {
  try {
    return decodeURIComponent(text)
  } catch {
    return undefined
  }
}
