import { fail } from '#shared/errors.ts'
import type { DiffLine } from '#shared/session.ts'

/** What is shared, as plain data in no format's syntax. It is all that a writer is given. */
export interface SharedDocument {
  blocks: Block[]
  /** How many likely secrets were masked. */
  redacted: number
}

declare const cleared: unique symbol
/** A text that may leave: one of our labels, or a log's text after redaction. Only `DocumentBuilder` makes one. */
export type Cleared = string & { [cleared]: true }

/** A part of a line. A writer sets the parts apart. */
export interface Span {
  kind: 'text' | 'code'
  text: Cleared
}

export type Block =
  | { kind: 'heading'; level: 1 | 2 | 3; spans: Span[] }
  | { kind: 'line'; spans: Span[] }
  /** Says that something is left out. */
  | { kind: 'omission'; span: Span }
  | { kind: 'code'; language: Cleared; lines: Cleared[] }
  | { kind: 'diff'; lines: { sign: DiffLine['sign']; text: Cleared }[] }
  /** What a user or a model wrote. Any Markdown in it is theirs, and untrusted. */
  | { kind: 'prose'; lines: Cleared[] }
  | { kind: 'todos'; items: { isDone: boolean; span: Span }[] }
  | { kind: 'list'; items: { spans: Span[]; details: Span[] }[] }

/** All of it goes to the window, to be seen before it leaves. */
const MAX_CHARS = 32_000_000

export function checkLength(chars: number): void {
  if (chars > MAX_CHARS) fail('too-long-to-share', { max: MAX_CHARS })
}
