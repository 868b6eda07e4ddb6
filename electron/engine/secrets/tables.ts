import { LINE_PREFIX, type Scan } from './finders.ts'
import { isSecretName } from './names.ts'
import { isLiteral, type Span } from './values.ts'

/** Tables in which a column's heading names a secret: CSV, Markdown, and what databases and shells print. */

interface Cell extends Span {
  text: string
}

interface Table {
  cell: RegExp
  width: number
  secretColumns: number[]
}

const PREFIX = new RegExp(`^${LINE_PREFIX}`)
/** A cell and the separator after it, for each way of separating them. */
const CELLS = ['|│', '\t', ',', ';']
  .map((signs) => new RegExp(`("[^"]{0,4096}"|[^${signs}]*)(?:[${signs}]|$)`, 'g'))
  .concat(/(\S+(?: \S+){0,32}) */g)
const MAY_NAME_SECRET = /pass|pw|secret|token|key|cred|密|口令|令牌/i
const HEADING = /^(?:[\p{L}_#][\p{L}\d_.#-]{0,39}(?: [\p{L}\d]{1,20}){0,2})?$/u
const HEADING_LINE_CHARS = 2000
const RULED = /^[\s|│+:=─┼├┤-]*$/
const WRAPPING = /[\s"'`*]/
/** A cut, or a note in the middle, does not end a table. */
const STRAY_LINES = 1

function cellsOf(line: string, cell: RegExp): Cell[] {
  const from = PREFIX.exec(line)?.[0].length ?? 0
  return Array.from(
    line
      .slice(from)
      .replace(/ {1,4}$/, '')
      .matchAll(cell),
    ({ 1: raw = '', index }) => {
      let [start, end] = [from + index, from + index + raw.length]
      while (start < end && WRAPPING.test(line[start]!)) start++
      while (end > start && WRAPPING.test(line[end - 1]!)) end--
      return { start, end, text: line.slice(start, end) }
    },
  )
}

function tableUnder(line: string): Table | undefined {
  // A list of arguments ends in a comma or a semicolon.
  if (line.length > HEADING_LINE_CHARS || !MAY_NAME_SECRET.test(line) || /[,;] {0,4}$/.test(line)) return undefined
  for (const cell of CELLS) {
    const headings = cellsOf(line, cell).map(({ text }) => text)
    if (headings.filter(Boolean).length < 2 || !headings.every((text) => HEADING.test(text))) continue
    // Beside failures, passes are counted, and tokens in the plural are a model's.
    const isCount = (text: string): boolean => /tokens$/i.test(text) || (/^pass$/i.test(text) && /fail/i.test(line))
    const columns = headings.flatMap((text, column) => (isSecretName(text) && !isCount(text) ? column : []))
    if (columns.length > 0) return { cell, width: headings.length, secretColumns: columns }
  }
  return undefined
}

export function* secretColumns({ unescaped }: Scan): Generator<Span> {
  let table: Table | undefined
  let strays = 0
  for (const { 0: line, index } of unescaped.matchAll(/^.*/gm)) {
    if (table && line.trim() !== '' && RULED.test(line)) continue
    const cells = table ? cellsOf(line, table.cell) : []
    if (table && cells.length >= table.width) {
      strays = 0
      for (const column of table.secretColumns) {
        const cell = cells[column]!
        if (isLiteral(cell)) yield { start: index + cell.start, end: index + cell.end }
      }
      continue
    }
    const next = tableUnder(line)
    if (next || line.trim() === '' || ++strays > STRAY_LINES) [table, strays] = [next, 0]
  }
}
