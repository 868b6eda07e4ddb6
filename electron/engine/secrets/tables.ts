import { LINE_PREFIX, matchesIn, NEXT_LINE, pattern, type Scan } from './finders.ts'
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

const INSERT = pattern('i')`\binsert into \S{1,128} ?\((?<names>[^()]{1,1024})\)(?:${NEXT_LINE}| {0,8})values`
const SQL_VALUE = new RegExp(
  String.raw`(?<opens>,?(?:${NEXT_LINE}| {0,8})\()?(?:${NEXT_LINE}| {0,64})(?:'(?<text>(?:[^'\n]|''){0,4096})'|[\w$?.:-]{1,64}(?:\([^()]{0,256}\))?)\s{0,64}[,)]`,
  'dy',
)

/** The strings that SQL's `INSERT` puts into a column whose name says that it holds secrets. */
export function* insertedSecrets({ unescaped }: Scan): Generator<Span> {
  let readTo = 0
  for (const { 0: opening, index, groups } of matchesIn(unescaped, INSERT)) {
    if (index < readTo) continue
    const isSecret = groups!.names!.split(',').map((name) => isSecretName(name.replace(/\W/g, '')))
    SQL_VALUE.lastIndex = index + opening.length
    for (let column = 0, value; (value = SQL_VALUE.exec(unescaped)); column++) {
      const { opens, text = '' } = value.groups!
      readTo = SQL_VALUE.lastIndex
      if (opens) column = 0
      if (!isSecret[column] || !isLiteral({ text })) continue
      const [start, end] = value.indices!.groups!.text!
      yield { start, end }
    }
  }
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
