import { isMap, isScalar, isSeq, parseDocument, visit, type Node, type YAMLSeq } from 'yaml'

/**
 * Our row in the text of DSH's `cordis.patch.yml`. The rest is the user's, so the text is cut and joined, never written
 * out anew: that would lose the comments that the parser has hung on our row.
 */

type List = YAMLSeq<Node>

const ROW_ID = 'dsh-companion'
const COMMENT = '# DSH Companion\'s tools. "dsh-companion plugin remove" takes this entry out.'

/** Undefined if there is nothing but comments. Throws if DSH could not read it either. `!!js` tags are only warnings. */
function parse(text: string): List | undefined {
  const { errors, contents } = parseDocument<Node, false>(text, { logLevel: 'error' })
  if (errors[0]) throw new Error(errors[0].message.split('\n')[0])
  if (!contents || (isScalar(contents) && contents.source === '')) return undefined
  if (!isSeq<Node>(contents)) throw new Error('it is not a list')
  return contents
}

/** Our row's module, and what to take out of which list: the row, or its whole entry if it is alone there. */
function findRow(text: string): { module: unknown; item: Node; list: List } | undefined {
  const patches = parse(text)
  for (const patch of patches?.items ?? []) {
    const rows = isMap(patch) && patch.get('insert')
    if (!isSeq<Node>(rows)) continue
    const row = rows.items.find((other) => isMap(other) && other.get('id') === ROW_ID)
    if (!isMap(row)) continue
    const module = row.get('name')
    return rows.items.length === 1 ? { module, item: patch, list: patches! } : { module, item: row, list: rows }
  }
  return undefined
}

function afterBom(text: string, change: (body: string) => string): string {
  const bom = text.startsWith('\uFEFF') ? '\uFEFF' : ''
  return bom + change(text.slice(bom.length))
}

/** At the end of the document, which a line of three dots may mark. */
function appended(text: string, lines: string[]): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n'
  const end = /^\.\.\.(?:\s|$)/m.exec(text)?.index ?? text.length
  const before = text.slice(0, end).replace(/(?<=[^\n])$/, newline)
  return before + lines.map((line) => line + newline).join('') + text.slice(end)
}

function added(text: string, module: string): string {
  const list = parse(text)
  const name = JSON.stringify(module)
  if (list?.flow && list.items.length > 0) {
    const end = list.items.at(-1)!.range![1]
    return `${text.slice(0, end)}, { insert: [{ id: ${ROW_ID}, name: ${name} }] }${text.slice(end)}`
  }
  const [start = 0, end = 0] = list?.range ?? []
  if (list?.flow)
    return added(
      text.slice(0, start) + (text.slice(start + 1, end - 1) + text.slice(end)).replace(/^\r?\n/, ''),
      module,
    )
  const indent = /^( *)-\s/m.exec(text)?.[1] ?? ''
  const lines = [COMMENT, '- insert:', `    - id: ${ROW_ID}`, `      name: ${name}`]
  return appended(
    text,
    lines.map((line) => indent + line),
  )
}

function cutFromBrackets(text: string, item: Node): string {
  const [before, after] = [text.slice(0, item.range![0]), text.slice(item.range![1])]
  return /, *$/.test(before) ? before.replace(/, *$/, '') + after : before + after.replace(/^\s*, */, '')
}

function cutLines(text: string, item: Node): string {
  const lineAt = (offset: number): number => text.slice(0, offset).split('\n').length - 1
  // The range of a block runs on over the comments after it.
  let end = 0
  visit(item, {
    Node(_key, node) {
      if (isScalar(node) || ('flow' in node && node.flow)) end = Math.max(end, node.range![1] - 1)
    },
  })
  const [first, last] = [lineAt(text.lastIndexOf('-', item.range![0])), lineAt(end)]
  return text
    .split(/(?<=\n)/)
    .filter((line, index) => index < first || index > last || /^\s*#/.test(line))
    .join('')
}

function removed(text: string): string {
  const found = findRow(text)
  if (!found) return text
  const rest = (found.list.flow ? cutFromBrackets : cutLines)(text, found.item)
    .split(/(?<=\n)/)
    .filter((line) => line.trim() !== COMMENT)
    .join('')
  // DSH refuses a file that has no list.
  return parse(rest) ? removed(rest) : appended(rest, ['[]'])
}

/** The module that our row names, if there is one. */
export function rowIn(text: string): unknown {
  return findRow(text.replace(/^\uFEFF/, ''))?.module
}

export function withRow(text: string, module: string): string {
  return rowIn(text) === module ? text : afterBom(text, (body) => added(removed(body), module))
}

export function withoutRow(text: string): string {
  return afterBom(text, removed)
}
