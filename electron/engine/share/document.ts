import { fail } from '#shared/errors.ts'
import type { DiffLine, Lane } from '#shared/session.ts'
import type { Language } from '#shared/settings.ts'

/** What is shared, as plain data in no format's syntax. It is all that a writer is given. */
export interface SharedDocument {
  /** Of the labels. */
  language: Language
  blocks: Block[]
  /** The words for what a page lets its reader do. */
  controls: Record<'unfold' | 'theme' | 'link', Cleared>
  /** How many likely secrets were masked. */
  redacted: number
}

declare const cleared: unique symbol
/** A text that may leave: one of our labels, or a log's text after redaction. Only `DocumentBuilder` makes one. */
export type Cleared = string & { [cleared]: true }

/** Names a part of the document. No log has a say in it. */
export type Target =
  | 'timeline'
  | 'concerns'
  | 'failures'
  | 'files'
  | 'conversation'
  | 'subagents'
  | `row-${number}`
  | `subagent-${number}`
  | `subagent-${number}-row-${number}`

export type Tone = 'ok' | 'failed' | 'unsure' | 'quiet'

/** A part of a line. A writer sets the parts apart. */
export interface Span {
  kind: 'text' | 'code'
  text: Cleared
  tone?: Tone | undefined
  to?: Target | undefined
}

/** Blocks under a heading. A page folds the last four kinds. */
export interface Group {
  kind: 'group'
  role: 'section' | 'turn' | 'prompt' | 'answer' | 'event' | 'concern' | 'steps' | 'step' | 'file' | 'subagent'
  id?: Target | undefined
  tone?: Tone | undefined
  heading: Span[]
  /** What stands for its blocks while they are folded. */
  gist?: Span | undefined
  /** Its time, its cost and the like. */
  aside: Span[]
  blocks: Block[]
}

/** Places are shares of the timeline's width, and a `height` is a share of its lane's. */
export interface Chart {
  kind: 'timeline'
  lanes: {
    lane: Lane
    label: Span
    tracks: number
    bars: { from: number; to: number; track: number; height: number; tone?: Tone; row?: Target; label: Span[] }[]
  }[]
  gaps: { from: number; to: number; label: Span }[]
  flags: { at: number; row?: Target; label: Span }[]
  ticks: { at: number; label: Span }[]
}

export type Block =
  | Group
  | Chart
  | { kind: 'heading'; level: 1 | 2 | 3; spans: Span[] }
  | { kind: 'line'; spans: Span[] }
  /** Says that something is left out. */
  | { kind: 'omission'; span: Span }
  | { kind: 'figures'; items: { label: Span; value: Span; notes: Span[] }[] }
  | { kind: 'code'; language: Cleared; lines: Cleared[] }
  | { kind: 'diff'; lines: { sign: DiffLine['sign']; text: Cleared }[] }
  /** What a user or a model wrote. Any Markdown in it is theirs, and untrusted. */
  | { kind: 'prose'; lines: Cleared[] }
  /** Its `url` holds its bytes, which nothing can redact. */
  | { kind: 'image'; url: string; name: Span }
  | { kind: 'todos'; items: { isDone: boolean; span: Span }[] }
  | { kind: 'list'; items: { spans: Span[]; details: Span[] }[] }

/** All of it goes to the window, to be seen before it leaves. */
const MAX_CHARS = 32_000_000

export function checkLength(chars: number): void {
  if (chars > MAX_CHARS) fail('too-long-to-share', { max: MAX_CHARS })
}
