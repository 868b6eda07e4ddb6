import {
  DEEDS,
  type ConversationItem,
  type ConversationPlace,
  type ConversationView,
  type Deed,
  type Done,
  type EndItem,
  type StepsItem,
} from '#shared/conversation.ts'
import type { Page } from '#shared/library.ts'
import { SEVERITY } from '#shared/outcomes.ts'
import { isOfTheModel, type CallRow, type Row, type TurnRow } from '#shared/rows.ts'
import type { Child, LedgerRow } from '#shared/session.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { Log } from '../log/log.ts'
import { foldedLength, outlineOf, turnIn, type Stretch } from '../log/outline.ts'
import { hasPassed } from './failures.ts'
import { ledgerRow } from './ledger.ts'

/** A row's id, or one of the two items that are no row. */
type Entry = number | 'steps' | 'end'

/** A log as its user would retell it: what was said, with the steps in between folded into a line. */
export class Conversation {
  readonly #log: Log

  constructor(log: Log) {
    this.#log = log
  }

  page(view: ConversationView, start: number, count: number, children: Map<number, Child[]>): Page<ConversationItem> {
    const { stretches, first, total, startOf, isOpen } = this.#layout(view)
    const items: ConversationItem[] = []
    const from = Math.max(first, partitionPoint(stretches, (stretch) => startOf(stretch) <= start) - 1)
    for (let index = from; index < stretches.length && items.length < count; index++) {
      const stretch = stretches[index]!
      const skipped = Math.max(0, start - startOf(stretch))
      for (const entry of this.#entries(stretch, isOpen(stretch)).slice(skipped, skipped + count - items.length))
        items.push(this.#item(stretch, entry, isOpen(stretch), children))
    }
    return { total, items }
  }

  placeOf(view: ConversationView, rowId: number): ConversationPlace | undefined {
    const { startOf, isOpen } = this.#layout(view)
    const stretch = this.#stretchOf(rowId)
    if (!stretch || rowId >= stretch.to) return undefined
    const entries = this.#entries(stretch, isOpen(stretch))
    const isItsEnd = !isOpen(stretch) && this.#errorOf(stretch)?.id === rowId
    const index = rowId === stretch.turnRowId ? 0 : entries.indexOf(isItsEnd ? 'end' : rowId)
    return index < 0 ? { unfold: stretch.from } : { index: startOf(stretch) + index }
  }

  /** The row that shows before or after a row. */
  neighbour(view: ConversationView, of: number | undefined, step: 1 | -1): number | undefined {
    const { stretches, first, isOpen } = this.#layout(view)
    const from = of ?? (step > 0 ? -1 : Infinity)
    const start = Math.max(first, partitionPoint(stretches, (stretch) => stretch.from <= from) - 1)
    for (let index = start; index >= first && index < stretches.length; index += step) {
      const rowIds = this.#entries(stretches[index]!, isOpen(stretches[index]!)).filter((id) => typeof id === 'number')
      const found = step > 0 ? rowIds.find((id) => id > from) : rowIds.findLast((id) => id < from)
      if (found !== undefined) return found
    }
    return undefined
  }

  #stretchOf(rowId: number): Stretch | undefined {
    const stretches = outlineOf(this.#log.reading)
    return stretches[partitionPoint(stretches, ({ from }) => from <= rowId) - 1]
  }

  #layout({ inherited, unfolded }: ConversationView): {
    stretches: Stretch[]
    first: number
    total: number
    startOf: (stretch: Stretch) => number
    isOpen: (stretch: Stretch) => boolean
  } {
    const { lineage } = this.#log.session
    const stretches = outlineOf(this.#log.reading)
    // Folded, the inherited history is its last row: the cut.
    const first = inherited ? 0 : partitionPoint(stretches, ({ from }) => from < lineage.ownFrom - 1)
    const open = new Set(unfolded.map((id) => this.#stretchOf(id)).filter((stretch) => stretch !== undefined))
    const added = [...open].map((stretch) => ({
      from: stretch.from,
      items: this.#entries(stretch, true).length - foldedLength(stretch),
    }))
    const placed = ({ start, from }: Pick<Stretch, 'start' | 'from'>): number =>
      added.reduce((sum, more) => (more.from < from ? sum + more.items : sum), start)
    const hidden = stretches[first] ? placed(stretches[first]) : 0
    const last = stretches.at(-1)
    return {
      stretches,
      first,
      total: last ? placed({ start: last.start + foldedLength(last), from: Infinity }) - hidden : 0,
      startOf: (stretch) => placed(stretch) - hidden,
      isOpen: (stretch) => open.has(stretch),
    }
  }

  #entries({ from, to, turnRowId, said, firstStep, endsTurn }: Stretch, isOpen: boolean): Entry[] {
    const end: Entry[] = endsTurn ? ['end'] : []
    if (firstStep === undefined && !isOpen) return [...said, ...end]
    // Without a step there is a line only to show what DSH told the model, and it stands before the answer.
    const lineAt = firstStep ?? said.find((id) => this.#log.session.rows[id]!.kind === 'answer') ?? to
    const before = new Set(said.filter((id) => id < lineAt))
    const rest = isOpen ? Array.from({ length: to - from }, (_, offset) => from + offset) : said
    return [...before, 'steps', ...rest.filter((id) => id !== turnRowId && !before.has(id)), ...end]
  }

  #item(stretch: Stretch, entry: Entry, isOpen: boolean, children: Map<number, Child[]>): ConversationItem {
    const { rows } = this.#log.session
    const shown = (row: Row): LedgerRow => ledgerRow(this.#log, row, children, 'whole')
    if (entry === 'steps') return stepsItem(stretch, rows, isOpen)
    if (entry === 'end') return this.#endItem(stretch, shown(turnIn(rows, stretch)!) as TurnRow)
    const isSaid = stretch.said[partitionPoint(stretch.said, (id) => id < entry)] === entry
    const row = shown(rows[entry]!)
    return isSaid ? { kind: 'said', row, isRemark: !isOpen && entry === stretch.remark } : { kind: 'step', row }
  }

  #errorOf(stretch: Stretch): EndItem['error'] {
    const { rows } = this.#log.session
    if (!stretch.endsTurn || turnIn(rows, stretch)?.ending !== 'error') return undefined
    return rows.slice(stretch.from, stretch.to).findLast((row) => row.kind === 'error')
  }

  #endItem(stretch: Stretch, turn: TurnRow): EndItem {
    const { rows, turns } = this.#log.session
    const own = rows.slice(turn.id, stretch.to)
    const pending = own.findLast((row): row is CallRow => row.kind === 'call' && row.outcome === 'no-result')
    return {
      kind: 'end',
      turn,
      error: this.#errorOf(stretch),
      answerId: own.findLast(({ kind }) => kind === 'answer')?.id,
      modelSeq: own.findLast(isOfTheModel)?.seq ?? turn.seq,
      hasSteps: stretch.firstStep !== undefined,
      pending: pending && (pending.subject || pending.tool),
      isLast: turn.id === turns.rowIds.at(-1),
    }
  }
}

function stepsItem(stretch: Stretch, rows: Row[], isOpen: boolean): StepsItem {
  const { from: id, to, endsTurn } = stretch
  const turn = endsTurn ? turnIn(rows, stretch) : undefined
  return { kind: 'steps', id, to, isOpen, ...stepsIn(rows.slice(id, to)), turn }
}

/** What some steps come to, in a line. */
export function stepsIn(rows: Row[]): Pick<StepsItem, 'done' | 'calls' | 'thinkingMs' | 'retries'> {
  const calls = rows.filter((row): row is CallRow => row.kind === 'call' && row.origin !== 'repeat')
  const thoughts = rows.flatMap((row) => (row.kind === 'thinking' ? [row.durationMs ?? 0] : []))
  return {
    done: Array.from(Map.groupBy(calls, deedOf), ([deed, some]) => doneBy(deed, some)),
    calls: calls.length,
    thinkingMs: thoughts.length > 0 ? thoughts.reduce((sum, ms) => sum + ms) : undefined,
    retries: rows.filter((row) => row.kind === 'error' && row.outcome === 'retry').length,
  }
}

/** A call that was refused, never began or waits for approval did nothing, so it must not read as "edited" or "ran". */
function deedOf({ does, outcome, approval }: CallRow): Deed {
  if (outcome === 'no-result' && approval && approval.decision === undefined) return 'unapproved'
  if (approval?.decision === 'cancelled' || approval?.decision === 'unavailable') return 'refused'
  return outcome === 'rejected' || outcome === 'not-started' ? 'refused' : DEEDS[does]
}

function doneBy(deed: Deed, calls: CallRow[]): Done {
  const isOfFiles = deed === 'read' || deed === 'edit'
  // One patch can name several files.
  const names = new Set(calls.flatMap(({ subject, tool }) => (isOfFiles ? subject.split(' · ') : [tool])))
  const failed = calls.filter(({ outcome }) => SEVERITY[outcome] === 'failed')
  return {
    deed,
    count: isOfFiles ? names.size : calls.length,
    only: (names.size === 1 && (isOfFiles || deed === 'other') && [...names][0]) || undefined,
    calls: calls.length,
    failed: failed.length,
    passed: failed.filter(hasPassed).length,
  }
}
