import { hash } from 'node:crypto'
import { parseMarkdown, type MarkdownNode } from '#shared/markdown-tree.ts'
import { MASK, type Shared } from '#shared/share.ts'
import { withoutControls } from '#shared/text.ts'
import { Pacer } from '../log/pacer.ts'
import { checkLength, type Block, type Group, type SharedDocument, type Span } from './document.ts'
import { chart } from './html-chart.ts'
import { STYLE } from './html-style.ts'
import { element, type Child, type Markup } from './markup.ts'

/** The page has no script, and nothing that it may load. Its one style sheet is known by its checksum. */
const POLICY = [
  "default-src 'none'",
  `style-src 'sha256-${hash('sha256', STYLE, 'base64')}'`,
  'img-src data:',
  "base-uri 'none'",
  "form-action 'none'",
].join('; ')

const DIFF_CLASSES = { '+': 'added', '-': 'removed', ' ': undefined, gap: 'gap' }

function marked(text: string): Child {
  return text.split(MASK).map((piece, index) => [index > 0 && element('mark', {}, MASK), piece])
}

function inline({ kind, text, tone, to }: Span): Markup {
  const content = kind === 'code' ? element('code', {}, marked(text)) : marked(text)
  return element(to ? 'a' : 'span', { href: to && `#${to}`, class: tone }, content)
}

function parts(tag: string, className: string, spans: Span[]): Child {
  const content = spans.map((span, index) => [index > 0 && element('i', { class: 'dot' }, ' · '), inline(span)])
  return spans.length > 0 && element(tag, { class: className }, content)
}

function code(text: string, className?: string): Markup {
  return element('pre', { class: className }, element('code', {}, marked(text)))
}

/** An entity can spell a character that turns the text around it. */
function plain(text: string): string {
  return text.replace(/[^\t\n]+/g, withoutControls)
}

function textOf(node: MarkdownNode): string {
  return typeof node === 'string' ? node : 'children' in node ? node.children.map(textOf).join('') : ''
}

/** An address is shown for what it is, and leads nowhere. */
function drawn(node: MarkdownNode): Child {
  const address = (text: string): Markup => element('span', { class: 'quiet' }, ' (', marked(plain(text)), ')')
  if (typeof node === 'string') return marked(plain(node))
  switch (node.kind) {
    case 'code':
      return code(node.text)
    case 'image':
      return [drawn(node.alt), address(node.src)]
    case 'link':
      return [node.children.map(drawn), textOf(node) !== node.href && address(node.href)]
    case 'element':
      // The page's own outline is of its sections and turns.
      if (/^h\d$/.test(node.tag)) return element('h4', {}, node.children.map(drawn))
      return element(node.tag, { start: node.start, class: node.align }, node.children.map(drawn))
  }
}

function leaf(block: Exclude<Block, Group>): Child {
  switch (block.kind) {
    case 'heading':
      return parts(`h${block.level}`, 'title', block.spans)
    case 'line':
      return parts('p', 'line', block.spans)
    case 'omission':
      return element('p', { class: 'omission' }, block.span.text)
    case 'figures': {
      const items = block.items.map(({ label, value, notes }) =>
        element(
          'div',
          {},
          element('dt', {}, label.text),
          parts('dd', 'value', [value]),
          notes.map((note) => parts('dd', 'note', [note])),
        ),
      )
      return element('dl', { class: 'figures' }, items)
    }
    case 'timeline':
      return chart(block)
    case 'code':
      return code(block.lines.join('\n'), block.language === 'text' ? 'output' : undefined)
    case 'diff': {
      const lines = block.lines.map(({ sign, text }) =>
        element('span', { class: DIFF_CLASSES[sign] }, sign === 'gap' ? '⋯' : [`${sign} `, marked(text)], '\n'),
      )
      return element('pre', { class: 'diff' }, element('code', {}, lines))
    }
    case 'prose': {
      const text = block.lines.join('\n')
      return element('div', { class: 'prose' }, parseMarkdown(text).nodes?.map(drawn) ?? code(text, 'output'))
    }
    case 'image':
      return element('img', { src: block.url, alt: block.name.text })
    case 'todos': {
      const items = block.items.map(({ isDone, span }) => element('li', {}, isDone ? '☑ ' : '☐ ', inline(span)))
      return element('ul', { class: 'todos' }, items)
    }
    case 'list': {
      const items = block.items.map(({ spans, details }) =>
        element(
          'li',
          {},
          parts('p', 'head', spans),
          details.map((span) => parts('p', 'line', [span])),
        ),
      )
      return element('ul', { class: 'list' }, items)
    }
  }
}

function grouped({ role, id, tone, heading, gist, aside }: Group, content: Child, linkWord: string): Markup {
  const className = [role, tone && `is-${tone}`].filter(Boolean).join(' ')
  const link = id && role !== 'section' && element('a', { class: 'link', href: `#${id}`, 'aria-label': linkWord }, '#')
  const level = role === 'section' ? 'h2' : role === 'turn' ? 'h3' : 'span'
  const head = [parts(level, 'head', heading), gist && parts('span', 'gist', [gist]), parts('span', 'aside', aside)]
  if (role !== 'steps' && role !== 'step' && role !== 'file' && role !== 'subagent')
    return element('section', { class: className, id }, element('header', {}, head, link), content)
  // A browser unfolds what holds a link's target, so the target is the content.
  const body = element('div', { class: 'body', id }, link, content)
  return element('details', { class: className }, element('summary', {}, head), body)
}

function navigation({ blocks, controls }: SharedDocument, title: string): Markup {
  const sections = blocks.flatMap((block) => (block.kind === 'group' ? { ...block.heading[0]!, to: block.id } : []))
  const toggle = (id: 'unfold' | 'theme'): Markup =>
    element('label', {}, element('input', { type: 'checkbox', id }), element('span', {}, controls[id]))
  return element(
    'nav',
    {},
    element('a', { href: '#top', class: 'home' }, title),
    element('div', {}, sections.map(inline)),
    toggle('unfold'),
    toggle('theme'),
  )
}

/** Writes a document as one page that needs nothing else, and in which its texts stay text. */
export async function htmlOf(document: SharedDocument): Promise<Shared> {
  const { language, blocks, controls, redacted } = document
  const pacer = new Pacer()
  async function write(block: Block): Promise<Child> {
    if (pacer.isDue) await pacer.pause()
    if (block.kind !== 'group') return leaf(block)
    const group = grouped(block, await Array.fromAsync(block.blocks, write), controls.link)
    checkLength(group.html.length)
    return [group, '\n']
  }

  const title = blocks.find((block) => block.kind === 'heading')?.spans[0]?.text ?? ''
  const head = [
    element('meta', { charset: 'utf-8' }),
    element('meta', { 'http-equiv': 'Content-Security-Policy', content: POLICY }),
    element('meta', { name: 'viewport', content: 'width=device-width, initial-scale=1' }),
    element('title', {}, title),
    element('style', {}, { html: STYLE }),
  ]
  const body = [navigation(document, title), element('main', {}, await Array.fromAsync(blocks, write))]
  const { html } = element('html', { lang: language }, element('head', {}, head), element('body', {}, body))
  checkLength(html.length)
  return { text: `<!doctype html>\n${html}\n`, redacted }
}
