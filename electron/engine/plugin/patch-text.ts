import { isMap, isSeq, parseDocument, type Document, type YAMLSeq } from 'yaml'

/** Our row in the text of DSH's `cordis.patch.yml`. The rest is the user's, and stays byte for byte where it can. */

type Patches = Document<YAMLSeq, false>

const ROW_ID = 'dsh-companion'
const COMMENT = '# DSH Companion\'s tools. "dsh-companion plugin remove" takes this entry out.'

/** Throws if DSH could not read it either. Its `!!js` tags are only warnings here. */
function parse(text: string): Patches {
  const document = parseDocument<YAMLSeq, false>(text.replace(/^\uFEFF/, ''), { logLevel: 'error' })
  if (document.errors[0]) throw new Error(document.errors[0].message.split('\n')[0])
  if (document.contents && !isSeq(document.contents)) throw new Error('it is not a list')
  return document
}

function insertLists({ contents }: Patches): YAMLSeq[] {
  return (contents?.items ?? []).map((patch) => isMap(patch) && patch.get('insert')).filter((rows) => isSeq(rows))
}

function isOurs(row: unknown): boolean {
  return isMap(row) && row.get('id') === ROW_ID
}

/** The module that our row names, if there is one. */
export function rowIn(text: string): unknown {
  const row = insertLists(parse(text))
    .flatMap(({ items }) => items)
    .find(isOurs)
  return isMap(row) ? row.get('name') : undefined
}

function blockFor(text: string, module: unknown): string {
  const indent = /^\uFEFF?( *)-(?: |$)/m.exec(text)?.[1] ?? ''
  const lines = [COMMENT, '- insert:', `    - id: ${ROW_ID}`, `      name: ${JSON.stringify(module)}`]
  return lines.map((line) => indent + line + (text.includes('\r\n') ? '\r\n' : '\n')).join('')
}

export function withRow(text: string, module: string): string {
  if (rowIn(text) === module) return text
  const rest = withoutRow(text)
  const document = parse(rest)
  if (!document.contents?.flow && !document.directives?.docEnd)
    return `${rest}${/(?:^|\n)$/.test(rest) ? '' : '\n'}${blockFor(rest, module)}`
  // Nothing can be appended to a list in brackets, so it is written out anew.
  document.contents!.flow = false
  document.add({ insert: [{ id: ROW_ID, name: module }] })
  return document.toString({ lineWidth: 0 })
}

export function withoutRow(text: string): string {
  const module = rowIn(text)
  if (module === undefined) return text
  const sliced = text.replace(blockFor(text, module), '')
  // DSH refuses a file that has no list.
  if (sliced !== text && rowIn(sliced) === undefined) return parse(sliced).contents?.items ? sliced : `${sliced}[]\n`
  const document = parse(text)
  for (const rows of insertLists(document)) {
    if (!rows.items.some(isOurs)) continue
    rows.items = rows.items.filter((row) => !isOurs(row))
    if (rows.items.length === 0)
      document.contents!.items = document.contents!.items.filter(
        (patch) => !isMap(patch) || patch.get('insert') !== rows,
      )
  }
  return document.toString({ lineWidth: 0 })
}
