import MarkdownIt, { type StateBlock, type StateInline, type Token } from 'markdown-it'
import cjkFriendly from 'markdown-it-cjk-friendly'

/**
 * Markdown as plain data, within bounds that hold for every shape of text: on the time that parsing takes, and on
 * how much there is to draw. It is parsed at once, so that a row has its height from the start and never flickers.
 */

export type MarkdownNode =
  | string
  | { kind: 'element'; tag: string; children: MarkdownNode[]; start?: number; align?: 'left' | 'center' | 'right' }
  | { kind: 'link'; href: string; children: MarkdownNode[] }
  | { kind: 'image'; src: string; alt: string }
  | { kind: 'code'; text: string; language: string }

export const BOUNDS = {
  chars: 200_000,
  /** Many times what the longest ordinary answer takes, so that a busy computer still shows that as Markdown. */
  parsingMs: 250,
  /** No step takes longer, so the rest was a pause: the computer slept, swapped or ran something else. */
  stepMs: 25,
  /** A paragraph or a line of code is laid out in one go, at a cost that can grow by the square of its length. */
  paragraphChars: 20_000,
  depth: 32,
  elements: 10_000,
  /** Short rows are padded and references are repeated, so a little text can stand for a great deal. */
  elementsPerChar: 1,
  addressCharsPerChar: 8,
}

/** A block of code is a component that asks for its colours, and draws its first lines at once. */
const CODE_BLOCK = { elements: 4, lines: 100 }
/** Enough for any text of a few characters. */
const LEAST_ELEMENTS = 20
/** An opening, a content and a closing. */
const TOKENS_PER_ELEMENT = 3
const ADDRESS = /^\S{0,2048}(?!\S)/
const TASK = /^\[([ xX])\] /

class PastBound extends Error {}

interface Budget {
  leftMs: number
  checkedAt: number
  elements: number
  addressChars: number
}

/** The parser tries this before each of its steps, none of which does more than pass over the text once. */
function checkBudget({ env, tokens, level }: StateBlock | StateInline): false {
  const budget = env.budget as Budget
  const now = performance.now()
  budget.leftMs -= Math.min(now - budget.checkedAt, BOUNDS.stepMs)
  budget.checkedAt = now
  if (level > BOUNDS.depth || tokens.length > TOKENS_PER_ELEMENT * budget.elements || budget.leftMs < 0)
    throw new PastBound()
  return false
}

// By the standard, `**注意：**这是` is no emphasis, since no space follows the punctuation.
const parser = new MarkdownIt({ html: false, linkify: true }).use(cjkFriendly)
// The `alt` chains are those that ask at each line of a table, list, quotation or paragraph whether it ends there.
parser.block.ruler.before('table', 'budget', checkBudget, { alt: ['paragraph', 'reference', 'blockquote', 'list'] })
parser.inline.ruler.before('text', 'budget', checkBudget)
// A footnote of one word, as any in Chinese is, would pass for the address of a link, and not be shown.
const paragraph = parser.block.ruler.getRules('').at(-1)!
parser.block.ruler.before(
  'reference',
  'footnote',
  (state, line, ...rest) =>
    state.src.startsWith('[^', state.bMarks[line]! + state.tShift[line]!) && paragraph(state, line, ...rest),
)
// The search for addresses without a scheme is one long step, and so is matching an endless one.
parser.core.ruler.disable('linkify')
const matchAddress = parser.linkify.matchAtStart.bind(parser.linkify)
parser.linkify.matchAtStart = (text) => matchAddress(ADDRESS.exec(text)?.[0] ?? '')
// Whether a link can be followed is decided where it is shown.
parser.validateLink = () => true

function spend(budget: Budget, elements: number, address = ''): string {
  budget.elements -= elements
  budget.addressChars -= address.length
  if (budget.elements < 0 || budget.addressChars < 0) throw new PastBound()
  return address
}

function attribute(token: Token, name: string): string {
  return String(token.attrGet(name) ?? '')
}

function leafOf(token: Token, budget: Budget): MarkdownNode {
  const { type, tag, content, info } = token
  if (type === 'text') return content
  if (type === 'softbreak') return '\n'
  if (type === 'image') return { kind: 'image', src: spend(budget, 1, attribute(token, 'src')), alt: content }
  if (type === 'fence' || type === 'code_block') {
    spend(budget, CODE_BLOCK.elements + content.split('\n', CODE_BLOCK.lines).length)
    return { kind: 'code', text: content.trimEnd(), language: /\S+/.exec(info)?.[0] ?? '' }
  }
  spend(budget, 1)
  return { kind: 'element', tag, children: content === '' ? [] : [content] }
}

function branchOf(token: Token, budget: Budget): Extract<MarkdownNode, { children: unknown }> {
  if (token.type === 'link_open')
    return { kind: 'link', href: spend(budget, 1, attribute(token, 'href')), children: [] }
  spend(budget, 1)
  const start = token.attrGet('start') === null ? undefined : Number(token.attrGet('start'))
  const align = /left|center|right/.exec(attribute(token, 'style'))?.[0] as 'left' | 'center' | 'right' | undefined
  return { kind: 'element', tag: token.tag, children: [], start, align }
}

/** Neighbouring texts are one, so that their number is bound by that of the elements. */
function append(nodes: MarkdownNode[], node: MarkdownNode): void {
  const last = nodes.at(-1)
  if (typeof node === 'string' && typeof last === 'string') nodes[nodes.length - 1] = last + node
  else if (node !== '') nodes.push(node)
}

function treeOf(blocks: Token[], budget: Budget): MarkdownNode[] {
  const open: MarkdownNode[][] = [[]]
  for (const [index, block] of blocks.entries()) {
    const paragraphs = block.children ? [block.content] : block.content.split('\n')
    if (paragraphs.some(({ length }) => length > BOUNDS.paragraphChars)) throw new PastBound()
    const first = blocks[index - 2]?.type === 'list_item_open' ? block.children?.[0] : undefined
    if (first?.type === 'text')
      first.content = first.content.replace(TASK, (_box, mark) => (mark === ' ' ? '☐ ' : '☑ '))
    // The paragraphs of a tight list are hidden.
    for (const token of block.children ?? (block.hidden ? [] : [block])) {
      if (token.nesting < 0) open.pop()
      else if (token.nesting === 0) append(open.at(-1)!, leafOf(token, budget))
      else {
        const branch = branchOf(token, budget)
        open.at(-1)!.push(branch)
        if (open.push(branch.children) > BOUNDS.depth) throw new PastBound()
      }
    }
  }
  return open[0]!
}

/** The blocks at the start of a text that nothing which follows them can change. */
interface Settled {
  nodes: MarkdownNode[]
  chars: number
  /** What they took of the budget. */
  elements: number
  addressChars: number
}

export interface Parsed {
  text: string
  /** Undefined for a text that is past a bound. */
  nodes: MarkdownNode[] | undefined
  settled: Settled
}

const NOTHING_SETTLED: Settled = { nodes: [], chars: 0, elements: 0, addressChars: 0 }
/** An unfinished last line can turn out to belong to the block before it. */
const OPEN_BLOCKS = 2

/** Given an `earlier` state of a text that has grown, it parses only the last blocks, and the others keep their nodes. */
export function parseMarkdown(text: string, earlier?: Parsed, parsingMs = BOUNDS.parsingMs): Parsed {
  const settled = earlier && text.startsWith(earlier.text) ? earlier.settled : NOTHING_SETTLED
  if (text.length > BOUNDS.chars) return { text, nodes: undefined, settled }
  const elements = Math.min(BOUNDS.elements, LEAST_ELEMENTS + BOUNDS.elementsPerChar * text.length)
  const addressChars = BOUNDS.addressCharsPerChar * text.length
  const budget: Budget = {
    leftMs: parsingMs,
    checkedAt: performance.now(),
    elements: elements - settled.elements,
    addressChars: addressChars - settled.addressChars,
  }
  const rest = text.slice(settled.chars)
  try {
    const env: { budget: Budget; references?: never } = { budget }
    const tokens = parser.parse(rest, env)
    // The definition of a link changes the blocks before it too.
    if (env.references && settled.chars > 0) return parseMarkdown(text, undefined, parsingMs)
    const open = env.references ? undefined : tokens.filter(({ level, map }) => level === 0 && map).at(-OPEN_BLOCKS)
    const cut = open ? tokens.indexOf(open) : 0
    const nodes = [...settled.nodes, ...treeOf(tokens.slice(0, cut), budget)]
    const now: Settled = {
      nodes,
      chars: settled.chars + startOfLine(rest, open?.map![0] ?? 0),
      elements: elements - budget.elements,
      addressChars: addressChars - budget.addressChars,
    }
    return { text, nodes: [...nodes, ...treeOf(tokens.slice(cut), budget)], settled: now }
  } catch (error) {
    if (error instanceof PastBound) return { text, nodes: undefined, settled }
    throw error
  }
}

function startOfLine(text: string, line: number): number {
  const [ending] = line > 0 ? text.matchAll(/\r\n?|\n/g).drop(line - 1) : []
  return ending ? ending.index + ending[0].length : 0
}
