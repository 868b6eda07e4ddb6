import { catalogueOf, type Catalogue } from '#shared/locales/catalogue.ts'
import type { Outcome } from '#shared/outcomes.ts'
import type { Row } from '#shared/rows.ts'
import type { DiffLine } from '#shared/session.ts'
import { MASK, masksIn, printReference, type ShareOptions } from '#shared/share.ts'
import { fill, withoutControls, withoutEscapes } from '#shared/text.ts'
import { maskExcerpt, maskSecrets, withoutCutWord } from '../secrets/mask.ts'
import { checkLength, type Block, type Cleared, type SharedDocument, type Span } from './document.ts'

/** The window's own words, in groups. */
function labelsOf({ share, ledger, inspector, outcomes, endings, findings, untitled }: Catalogue) {
  const { turn, passedLater, unfinished, replaced, unverified, topics, from } = ledger
  const titles = Object.fromEntries(Object.entries(findings).map(([kind, { title }]) => [kind, title]))
  const general = { ...share.words, turn, passedLater, unfinished, replaced, unverified, untitled }
  return { general, outcomes, endings, topics, from, kinds: inspector.kinds, findings: titles }
}

type Labels = ReturnType<typeof labelsOf>

/** A span, or nothing where a line has no such part. */
export type Part = Span | false | undefined

export function spansOf(...parts: Part[]): Span[] {
  return parts.filter((part): part is Span => Boolean(part && part.text))
}

function span(kind: Span['kind'], text: string): Span {
  return { kind, text: text as Cleared }
}

function maskCutLines(text: string): string {
  return maskSecrets(text).split('\n').map(withoutCutWord).join('\n')
}

/** A document under construction. Whatever comes from a log goes through one of these methods, and is redacted there. */
export class DocumentBuilder {
  readonly document: SharedDocument = { blocks: [], redacted: 0 }
  readonly #redact: boolean
  readonly #labels: Labels
  #chars = 0

  static async start({ redact, language }: ShareOptions): Promise<DocumentBuilder> {
    return new DocumentBuilder(redact, labelsOf(await catalogueOf(language)))
  }

  private constructor(redact: boolean, labels: Labels) {
    this.#redact = redact
    this.#labels = labels
  }

  label(name: keyof Labels['general'], values: Record<string, number | undefined> = {}): Span {
    return span('text', fill(this.#labels.general[name], values))
  }

  /** The label of a value. One that a plugin or a newer DSH has added is shown as it is. */
  word(group: Exclude<keyof Labels, 'general'>, value: string): Span {
    const words: Record<string, string> = this.#labels[group]
    return Object.hasOwn(words, value) ? span('text', words[value]!) : this.text(value)
  }

  outcome(outcome: Outcome, detail?: string): Span {
    const { text } = this.word('outcomes', outcome)
    return span('text', detail ? `${text} (${this.text(detail).text})` : text)
  }

  /** In UTC, since the reader may be in any time zone. */
  time(time: number | undefined): Part {
    return time !== undefined && span('text', new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC'))
  }

  /** A reference spells out the session's id, so there is none where that is masked. */
  reference(sessionId: string, row: Row): Part {
    return !this.#excerpt(sessionId, []).includes(MASK) && span('code', printReference(sessionId, row))
  }

  /** A log's text, for the inside of a line. A preview comes with the `sources` that it was taken from. */
  text(text: string, sources: string[] = []): Span {
    return span('text', this.#excerpt(text, sources))
  }

  code(text: string, sources: string[] = []): Part {
    const line = this.#excerpt(text, sources)
    return line.trim() !== '' && span('code', line)
  }

  add(block: Block): void {
    this.document.blocks.push(block)
  }

  addHeading(level: 1 | 2 | 3, ...parts: Part[]): void {
    this.add({ kind: 'heading', level, spans: spansOf(...parts) })
  }

  addLine(...parts: Part[]): void {
    this.add({ kind: 'line', spans: spansOf(...parts) })
  }

  addOmission(what: 'image' | 'shortened' | 'inherited'): void {
    this.add({ kind: 'omission', span: this.label(what) })
  }

  /** The language may be the ending of a file's name, which is a log's text too. */
  addCode(text: string, language: string): void {
    this.add({ kind: 'code', language: this.text(language).text, lines: this.#lines(text, maskSecrets) })
  }

  /** The lines are checked as one text without their signs, since a secret can span several. */
  addDiff(diff: DiffLine[]): void {
    const texts = diff.map(({ text }) => text.replaceAll('\r', ''))
    const lines = texts.length > 0 ? this.#lines(texts.join('\n'), maskCutLines) : []
    this.add({ kind: 'diff', lines: lines.map((text, index) => ({ sign: diff[index]?.sign ?? ' ', text })) })
  }

  addProse(text: string): void {
    this.add({ kind: 'prose', lines: this.#lines(text.trim(), maskSecrets) })
  }

  #excerpt(text: string, sources: string[]): string {
    return this.#lines(text, (plain) => maskExcerpt(plain, sources)).join(' ')
  }

  #lines(text: string, mask: (plain: string) => string): Cleared[] {
    const plain = withoutEscapes(text)
      .replaceAll('\r\n', '\n')
      .replace(/[^\t\n]+/g, withoutControls)
    const safe = this.#redact ? mask(plain) : plain
    this.document.redacted += Math.max(0, masksIn(safe) - masksIn(plain))
    checkLength((this.#chars += safe.length))
    return safe.split('\n') as Cleared[]
  }
}
