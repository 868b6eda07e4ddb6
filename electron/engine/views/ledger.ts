import type { Page } from '#shared/library.ts'
import { isFailure } from '#shared/outcomes.ts'
import { isAttempt, type CallRow, type Row } from '#shared/rows.ts'
import type { Child, LedgerRow, LedgerView } from '#shared/session.ts'
import { partitionPoint } from '#shared/sorted.ts'
import { head } from '#shared/text.ts'
import type { Log } from '../log/log.ts'
import { isLeftBehind } from '../log/model/branches.ts'
import { isUnverified } from '../log/model/findings.ts'
import { changesOf, countChanges, hasEdited } from './changes.ts'
import { unframed } from './frames.ts'
import { ownText } from './texts.ts'

/** Of a text that is shown whole, as much as is still drawn as Markdown. The inspector has what is beyond. */
const BODY_CHARS = { start: 3000, whole: 200_000 }

export const SHOWN: Record<LedgerView['filter'], (row: Row) => boolean> = {
  all: () => true,
  tools: (row) => isAttempt(row) || row.kind === 'turn' || row.kind === 'cut' || row.kind === 'finding',
}

/** A log's rows as the ledger lists them. Rows are only ever appended, so each filter's list only grows. */
export class Ledger {
  readonly #log: Log
  readonly #lists = new Map<LedgerView['filter'], { rowIds: number[]; seen: number }>()

  constructor(log: Log) {
    this.#log = log
  }

  page(view: LedgerView, start: number, count: number, children: Map<number, Child[]>): Page<LedgerRow> {
    const { rowIds, first } = this.#list(view)
    const shown = rowIds.slice(first + start, first + start + count)
    const items = shown.map((rowId) => ledgerRow(this.#log, this.#log.session.rows[rowId]!, children))
    return { total: rowIds.length - first, items }
  }

  indexOf(view: LedgerView, rowId: number): number {
    const { rowIds, first } = this.#list(view)
    const index = Math.min(
      partitionPoint(rowIds, (id) => id < rowId),
      rowIds.length - 1,
    )
    return Math.max(0, index - first)
  }

  neighbour(view: LedgerView, of: number | undefined, step: 1 | -1, what: 'row' | 'failure'): number | undefined {
    const { rowIds, first } = this.#list(what === 'failure' ? { ...view, filter: 'all' } : view)
    const from = of ?? (step > 0 ? -1 : Infinity)
    const start = step > 0 ? partitionPoint(rowIds, (id) => id <= from) : partitionPoint(rowIds, (id) => id < from) - 1
    for (
      let index = step > 0 ? Math.max(start, first) : start;
      index >= first && index < rowIds.length;
      index += step
    ) {
      const row = this.#log.session.rows[rowIds[index]!]!
      if (what === 'row' || (isAttempt(row) && isFailure(row.outcome))) return row.id
    }
    return undefined
  }

  #list({ filter, inherited }: LedgerView): { rowIds: number[]; first: number } {
    const { rows, lineage } = this.#log.session
    const list = this.#lists.get(filter) ?? { rowIds: [], seen: 0 }
    this.#lists.set(filter, list)
    // Looking at a row would load its page.
    const shows = (rowId: number): boolean => filter === 'all' || SHOWN[filter](rows[rowId]!)
    for (const { length } = rows; list.seen < length; list.seen++) if (shows(list.seen)) list.rowIds.push(list.seen)
    // Folded, the inherited history is its last row: the cut.
    const first = inherited ? 0 : partitionPoint(list.rowIds, (id) => id < lineage.ownFrom - 1)
    return { rowIds: list.rowIds, first }
  }
}

export function ledgerRow(
  log: Log,
  row: Row,
  children: Map<number, Child[]>,
  prompts: keyof typeof BODY_CHARS = 'start',
): LedgerRow {
  const { session } = log
  const shown: LedgerRow = { ...row, inherited: row.id < session.lineage.ownFrom - 1, children: children.get(row.id) }
  shown.unverified = row.kind !== 'finding' && isUnverified(session, row.position)
  // The conversation, where prompts are whole, tells of a compaction once and not under every message.
  if (prompts === 'whole') delete shown.replaced
  if (isLeftBehind(session, row)) shown.replaced = true
  if (row.kind === 'prompt' || row.kind === 'answer' || row.kind === 'report') {
    const { text, frame } = row.kind === 'prompt' ? unframed(ownText(log, row)) : { text: ownText(log, row) }
    const maxChars = BODY_CHARS[row.kind === 'answer' ? 'whole' : prompts]
    return { ...shown, body: head(text, maxChars), clipped: text.length > maxChars, frame }
  }
  if (row.kind !== 'call') return shown
  shown.unverified ||= isUnverified(session, row.resultPosition)
  // A job's id tells a reader nothing, and its command does.
  if (row.jobRowId !== undefined) Object.assign(shown, { subject: (session.rows[row.jobRowId] as CallRow).subject })
  if (hasEdited(row)) shown.changes = countChanges(changesOf(log, row))
  return shown
}
