import type { Shared } from '#shared/share.ts'
import { Pacer } from '../log/pacer.ts'
import { checkLength, type Block, type Group, type SharedDocument, type Span } from './document.ts'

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

function inline({ kind, text }: Span): string {
  if (kind === 'text') return inert(text).replace(/[*_#|]/g, '\\$&')
  const ticks = backticksAround(text, 1)
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``
}

function joined(spans: Span[]): string {
  return spans.map(inline).join(' · ')
}

/** The model's own Markdown keeps its emphasis, lists, tables and code. */
function quoted(lines: string[]): string {
  const blocks: string[] = []
  let code: { fence: string; language: string; lines: string[] } | undefined
  for (const line of lines) {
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
  return blocks.join('\n').replace(/^/gm, '> ').replace(/^> $/gm, '>')
}

/** Nothing folds here, so the line that stands for some steps is not needed. */
function headingOf({ role, heading, aside }: Group): string {
  const line = joined([...heading, ...aside])
  if (role === 'steps') return ''
  if (role === 'concern') return `**${line}**`
  return `${role === 'subagent' ? '#' : role === 'section' || role === 'turn' ? '##' : '###'} ${line}`
}

function* flattened(blocks: Block[]): Generator<Block> {
  for (const block of blocks) {
    yield block
    if (block.kind === 'group') yield* flattened(block.blocks)
  }
}

function written(block: Block): string {
  switch (block.kind) {
    case 'group':
      return headingOf(block)
    case 'figures':
      return block.items
        .map(({ label, value, notes }) => `- **${inline(label)}** ${joined([value, ...notes])}`)
        .join('\n')
    case 'timeline':
    case 'image':
      return ''
    case 'heading':
      return `${'#'.repeat(block.level)} ${joined(block.spans)}`
    case 'line':
      return joined(block.spans)
    case 'omission':
      return `_${inline(block.span)}_`
    case 'code':
      return fenced(block.lines, block.language.replace('shellscript', 'sh'))
    case 'diff':
      return fenced(
        block.lines.map(({ sign, text }) => (sign === 'gap' ? '@@' : sign) + text),
        'diff',
      )
    case 'prose':
      return quoted(block.lines)
    case 'todos':
      return block.items.map(({ isDone, span }) => `- [${isDone ? 'x' : ' '}] ${inline(span)}`).join('\n')
    case 'list':
      return block.items
        .flatMap(({ spans, details }) => [`- ${joined(spans)}`, ...details.map((span) => `  - ${inline(span)}`)])
        .join('\n')
  }
}

/** Writes a document so that its texts stay text. */
export async function markdownOf({ blocks, redacted }: SharedDocument): Promise<Shared> {
  const pacer = new Pacer()
  const pieces: string[] = []
  let chars = 0
  for (const block of flattened(blocks)) {
    const piece = written(block)
    checkLength((chars += piece.length))
    if (piece !== '') pieces.push(piece)
    if (pacer.isDue) await pacer.pause()
  }
  return { text: `${pieces.join('\n\n')}\n`, redacted }
}
