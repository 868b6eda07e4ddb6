import { fail } from '#shared/errors.ts'
import { masksIn, type Shared, type ShareOptions } from '#shared/share.ts'
import { fill, withoutControls, withoutEscapes } from '#shared/text.ts'
import { maskExcerpt, maskSecrets, withoutCutWord } from '../secrets/mask.ts'

/** All of it goes to the window, to be seen before it leaves. */
const MAX_CHARS = 32_000_000

const FENCE = /^\s*(`{3,64}|~{3,64}) ?([\w+#.-]{0,32})[^`~]*$/
/** Code between backticks, after a space. Straight after a web address, they would be read as a part of that. */
const CODE_SPAN = /((?<=(?:^|\s)[(*"']{0,3})`[^`|]+`(?!`))/

function backticksAround(text: string, least: number): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0)
  return '`'.repeat(Math.max(least, longest + 1))
}

function fenced(lines: string[], language: string): string {
  const text = lines.join('\n')
  const fence = backticksAround(text, 3)
  return `${fence}${/^[\w+#.-]*$/.test(language) ? language : ''}\n${text}\n${fence}`
}

/** No HTML, image, link or fence can be made of what is left. */
function inert(text: string): string {
  return text
    .replace(/[\\`[~]/g, '\\$&')
    .replace(/&(?=#?\w+;)/g, '&amp;')
    .replaceAll('<', '&lt;')
}

function maskCutLines(text: string): string {
  return maskSecrets(text).split('\n').map(withoutCutWord).join('\n')
}

/** Markdown under construction. Whatever comes from a log goes through one of these methods, and so stays text. */
export class MarkdownDocument {
  readonly #options: ShareOptions
  readonly #blocks: string[] = []
  #chars = 0
  #redacted = 0

  constructor(options: ShareOptions) {
    this.#options = options
  }

  get shared(): Shared {
    return { markdown: `${this.#blocks.join('\n\n')}\n`, redacted: this.#redacted }
  }

  /** One of the window's labels. DSH's word for something that the window has no label for is shown as it is. */
  word(key: string, values: Record<string, unknown> = {}): string {
    const { words } = this.#options
    return Object.hasOwn(words, key) ? fill(words[key]!, values) : this.text(key.slice(key.indexOf('.') + 1))
  }

  /** A log's text, for the inside of a line. A preview comes with the `sources` that it was taken from. */
  text(text: string, sources: string[] = []): string {
    return inert(this.#excerpt(text, sources)).replace(/[*_#|]/g, '\\$&')
  }

  code(text: string, sources: string[] = []): string {
    const line = this.#excerpt(text, sources)
    const ticks = backticksAround(line, 1)
    return line.trim() && (ticks.length > 1 ? `${ticks} ${line} ${ticks}` : `\`${line}\``)
  }

  /** Adds what is already Markdown. */
  add(markdown: string): void {
    if ((this.#chars += markdown.length) > MAX_CHARS) fail('too-long-to-share', { max: MAX_CHARS })
    if (markdown !== '') this.#blocks.push(markdown)
  }

  /** `signs` go before the lines once those have been checked, as in a diff. */
  addCode(text: string, language: string, signs: string[] = []): void {
    this.add(
      fenced(
        this.#lines(text, signs.length > 0 ? maskCutLines : maskSecrets).map(
          (line, index) => (signs[index] ?? '') + line,
        ),
        language,
      ),
    )
  }

  /** The model's own Markdown, quoted. It keeps its emphasis, lists, tables and code. */
  addProse(text: string): void {
    const blocks: string[] = []
    let code: { fence: string; language: string; lines: string[] } | undefined
    for (const line of this.#lines(text.trim(), maskSecrets)) {
      const [, fence = '', language = ''] = FENCE.exec(line) ?? []
      if (code && fence.startsWith(code.fence) && language === '') {
        blocks.push(fenced(code.lines, code.language))
        code = undefined
      } else if (code) code.lines.push(line)
      else if (fence) code = { fence, language, lines: [] }
      else
        blocks.push(
          line
            .split(CODE_SPAN)
            .map((piece, index) => (index % 2 === 1 ? piece : inert(piece)))
            .join(''),
        )
    }
    if (code) blocks.push(fenced(code.lines, code.language))
    this.add(blocks.join('\n').replace(/^/gm, '> ').replace(/^> $/gm, '>'))
  }

  #excerpt(text: string, sources: string[]): string {
    return this.#lines(text, (plain) => maskExcerpt(plain, sources)).join(' ')
  }

  #lines(text: string, mask: (plain: string) => string): string[] {
    const plain = withoutEscapes(text)
      .replaceAll('\r\n', '\n')
      .replace(/[^\t\n]+/g, withoutControls)
    const safe = this.#options.redact ? mask(plain) : plain
    this.#redacted += Math.max(0, masksIn(safe) - masksIn(plain))
    return safe.split('\n')
  }
}

/** The reader may be in any time zone. */
export function utc(time: number | undefined): string {
  return time === undefined ? '' : new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC')
}

export function joined(...parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join(' · ')
}
