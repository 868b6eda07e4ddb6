import { headlineOf, remarkOf } from '#shared/concern-words.ts'
import type { Concern } from '#shared/concerns.ts'
import { costText, isPriced, type Cost, type Decimals } from '#shared/cost.ts'
import { roundedDuration } from '#shared/figures.ts'
import { catalogueOf, type Catalogue } from '#shared/locales/catalogue.ts'
import { SEVERITY, type Outcome } from '#shared/outcomes.ts'
import type { Row } from '#shared/rows.ts'
import type { DiffLine } from '#shared/session.ts'
import { MASK, masksIn, printReference, type ShareOptions } from '#shared/share.ts'
import { fill, withoutControls, withoutEscapes } from '#shared/text.ts'
import { maskExcerpt, maskSecrets, withoutCutWord } from '../secrets/mask.ts'
import {
  checkLength,
  type Block,
  type Cleared,
  type Group,
  type SharedDocument,
  type Span,
  type Target,
  type Tone,
} from './document.ts'
import { labelsOf, type Label, type Labels } from './labels.ts'

const TONES = { fine: undefined, failed: 'failed', unsure: 'unsure', benign: 'quiet' } as const

/** A span, or nothing where a line has no such part. */
export type Part = Span | false | undefined

export function spansOf(...parts: Part[]): Span[] {
  return parts.filter((part): part is Span => Boolean(part && part.text))
}

export function toned(part: Span, tone: Tone | undefined): Span {
  return { ...part, tone }
}

export function linked(part: Part, to: Target | undefined): Part {
  return part && { ...part, to }
}

function span(kind: Span['kind'], text: string): Span {
  return { kind, text: text as Cleared }
}

function maskCutLines(text: string): string {
  return maskSecrets(text).split('\n').map(withoutCutWord).join('\n')
}

type GroupStart = Pick<Group, 'role' | 'id' | 'tone'> & { heading: Part[]; gist?: Part; aside?: Part[] }

/** A document under construction. Whatever comes from a log goes through one of these methods, and is redacted there. */
export class DocumentBuilder {
  readonly document: SharedDocument
  readonly #redact: boolean
  readonly #catalogue: Catalogue
  readonly #labels: Labels
  /** Of the group that is being filled. */
  #blocks: Block[] = []
  #chars = 0

  static async start(options: ShareOptions): Promise<DocumentBuilder> {
    return new DocumentBuilder(options, await catalogueOf(options.language))
  }

  private constructor({ redact, language }: ShareOptions, catalogue: Catalogue) {
    this.#redact = redact
    this.#catalogue = catalogue
    this.#labels = labelsOf(catalogue)
    const controls = catalogue.share.controls as SharedDocument['controls']
    this.document = { language, blocks: this.#blocks, controls, redacted: 0 }
  }

  /** A `count` picks the singular or the plural. */
  label(name: Label, values: Record<string, number | Span | undefined> = {}): Span {
    const words: Record<string, string> = this.#labels.general
    const template = (values.count === 1 && words[`${name}_one`]) || (words[`${name}_other`] ?? words[name]!)
    const texts = Object.entries(values).map(([slot, value]) => [
      slot,
      typeof value === 'number' ? value.toLocaleString('en') : value?.text,
    ])
    return span('text', fill(template, Object.fromEntries(texts)))
  }

  /** Nothing, where there are none. */
  some(name: Label, count: number, tone?: Tone): Part {
    return count > 0 && toned(this.label(name, { count }), tone)
  }

  /** The label of a value. One that a plugin or a newer DSH has added is shown as it is. */
  word(group: Exclude<keyof Labels, 'general'>, value: string): Span {
    const words: Record<string, string> = this.#labels[group]
    return Object.hasOwn(words, value) ? span('text', words[value]!) : this.text(value)
  }

  outcome(outcome: Outcome, detail?: string): Span {
    const { text } = this.word('outcomes', outcome)
    return toned(span('text', detail ? `${text} (${this.text(detail).text})` : text), TONES[SEVERITY[outcome]])
  }

  ending(ending = 'open'): Span {
    const tones: Record<string, Tone> = { completed: 'quiet', aborted: 'quiet', forked: 'quiet', error: 'failed' }
    return toned(this.word('endings', ending), Object.hasOwn(tones, ending) ? tones[ending] : 'unsure')
  }

  duration(ms: number | undefined): Part {
    if (ms === undefined) return undefined
    const { unit, value } = roundedDuration(ms)
    return span('text', fill(this.#catalogue.units[unit], { value }))
  }

  cost(cost: Cost, decimals?: Decimals): Part {
    return isPriced(cost) && span('text', costText(cost, decimals))
  }

  headline(concern: Concern): Span {
    return span('text', headlineOf(concern, this.#catalogue.concerns))
  }

  /** It may quote a sentence of the `sources`. */
  remark(concern: Concern, sources: string[]): Span {
    const quoted = 'quote' in concern ? { ...concern, quote: this.#excerpt(concern.quote, sources) } : concern
    return this.text(remarkOf(quoted, this.#catalogue.concerns) ?? '')
  }

  /** In UTC, since the reader may be in any time zone. */
  time(time: number | undefined): Part {
    return time !== undefined && span('text', new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC'))
  }

  /** The day is named only where it is not that of the time `before`. */
  clock(time: number, before = time): Span {
    const [day, clock] = new Date(time).toISOString().split('T') as [string, string]
    const isSameDay = new Date(before).toISOString().startsWith(day)
    return span('text', isSameDay ? clock.slice(0, 8) : `${day.slice(-5)} ${clock.slice(0, 5)}`)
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
    this.#blocks.push(block)
  }

  /** What `addBlocks` adds goes into the group. */
  async addGroup({ heading, gist, aside = [], ...start }: GroupStart, addBlocks?: () => unknown): Promise<void> {
    const [outer, blocks] = [this.#blocks, [] as Block[]]
    const spans = { heading: spansOf(...heading), gist: gist || undefined, aside: spansOf(...aside) }
    outer.push({ kind: 'group', ...start, ...spans, blocks })
    this.#blocks = blocks
    try {
      await addBlocks?.()
    } finally {
      this.#blocks = outer
    }
  }

  addHeading(level: 1 | 2 | 3, ...parts: Part[]): void {
    this.add({ kind: 'heading', level, spans: spansOf(...parts) })
  }

  addLine(...parts: Part[]): void {
    const spans = spansOf(...parts)
    if (spans.length > 0) this.add({ kind: 'line', spans })
  }

  addOmission(what: Label, count?: number): void {
    this.add({ kind: 'omission', span: this.label(what, { count }) })
  }

  addImage(url: string, name: string | undefined): void {
    checkLength((this.#chars += url.length))
    this.add({ kind: 'image', url, name: name ? this.text(name) : this.label('attached') })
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
