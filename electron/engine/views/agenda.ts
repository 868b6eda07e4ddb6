import type { Agenda, OpenWork } from '#shared/conversation.ts'
import type { CallRow, NoteRow, Row } from '#shared/rows.ts'
import type { Child } from '#shared/session.ts'
import type { Log } from '../log/log.ts'
import { onBranch } from '../log/model/branches.ts'
import { turnOf } from '../log/model/turns.ts'
import { ledgerRow } from './ledger.ts'
import { bodyAt, callOf } from './texts.ts'

const LISTED_WORK = 50

function isOnAgenda(row: Row): row is CallRow | NoteRow {
  if (row.kind === 'call') return row.does === 'todos' || row.does === 'ask'
  return row.kind === 'note' && (row.topic === 'goal' || row.topic === 'plan-mode')
}

/** What a session is working towards, kept up with its log by looking only at the new rows. */
export class AgendaReader {
  readonly #log: Log
  readonly #rows: (CallRow | NoteRow)[] = []
  #seen = 0

  constructor(log: Log) {
    this.#log = log
  }

  read(children: Map<number, Child[]>): Agenda {
    const log = this.#log
    const { session } = log
    for (const row of session.rows.slice(this.#seen)) if (isOnAgenda(row)) this.#rows.push(row)
    this.#seen = session.rows.length
    const rows = this.#rows.filter(onBranch(session))
    const [calls, notes] = [rows.filter((row) => row.kind === 'call'), rows.filter((row) => row.kind === 'note')]
    const mode = notes.findLast(({ topic }) => topic === 'plan-mode')
    const change = notes.findLast(({ topic }) => topic === 'goal')
    const body = change && bodyAt(log, change.position)
    const goal = body?.kind === 'note' ? body.goal : undefined
    return {
      todos: this.#todos(calls.findLast(({ does, outcome }) => does === 'todos' && outcome === 'ok')),
      plan: this.#plan(calls, notes),
      isPlanning: mode?.text === 'on',
      goal: goal && (goal.phase !== 'complete' || this.#isInLastTurn(change!)) ? goal : undefined,
      work: this.#work(children),
    }
  }

  #isInLastTurn({ id }: Row): boolean {
    return id >= (this.#log.session.turns.rowIds.at(-1) ?? 0)
  }

  /** A list that is all done leaves with its turn. */
  #todos(row: CallRow | undefined): Agenda['todos'] {
    const action = row && callOf(this.#log, row)?.action
    if (!row || action?.kind !== 'todos' || action.todos.length === 0) return undefined
    const isCurrent = this.#isInLastTurn(row)
    const isDone = action.todos.every(({ status }) => status === 'completed')
    return isDone && !isCurrent ? undefined : { items: action.todos, isCurrent }
  }

  /** An approved plan stays until a later turn has been completed. */
  #plan(calls: CallRow[], notes: NoteRow[]): Agenda['plan'] {
    const { session } = this.#log
    const since = notes.findLast(({ topic, text }) => topic === 'plan-mode' && text === 'on')?.id ?? Infinity
    const lastCompleted = session.turns.rowIds.findLast((id) => turnOf(session, id)!.ending === 'completed') ?? -1
    for (const row of calls.filter(({ id }) => id > Math.max(since, lastCompleted)).toReversed()) {
      const action = callOf(this.#log, row)?.action
      if (action?.kind !== 'ask' || action.plan === undefined) continue
      return row.outcome === 'ok' ? action.plan : undefined
    }
    return undefined
  }

  #work(children: Map<number, Child[]>): OpenWork[] {
    const { rows, background } = this.#log.session
    if (background.open.size === 0) return []
    const ids = new Map(background.started.entries().map(([id, { rowId }]) => [rowId, id]))
    return Array.from(background.open.keys().take(LISTED_WORK), (rowId) => ({
      row: ledgerRow(this.#log, rows[rowId]!, children) as OpenWork['row'],
      workId: ids.get(rowId),
    }))
  }
}
