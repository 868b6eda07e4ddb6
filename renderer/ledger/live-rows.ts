import type { LiveAnswer } from '#shared/messaging.ts'
import type { LedgerRow, LedgerView } from '#shared/session.ts'

/** The id of a row that is not in the log yet, and so cannot be selected. */
export const UNLOGGED = -1

const PREVIEW_CHARS = 300
const OF_THE_MODEL = new Set<LedgerRow['kind']>(['thinking', 'answer', 'call', 'error'])

/** The rows that follow a ledger's last ones, for what the model has written and the log does not have yet. */
export function liveRows(answers: LiveAnswer[], last: LedgerRow[], filter: LedgerView['filter']): LedgerRow[] {
  const loggedSeq = last.findLast(({ kind }) => OF_THE_MODEL.has(kind))?.seq ?? -1
  const loggedTurn = last.at(-1)?.turn ?? 0
  // DSH streams sooner than it logs the prompt, and an answer must not stand under the turn before.
  const due = answers.filter(({ afterSeq, turn = 0 }) => afterSeq >= loggedSeq && turn <= loggedTurn)
  return due.flatMap(({ afterSeq: seq, turn, thinking, text }) => {
    const place = { id: UNLOGGED, position: UNLOGGED, seq, time: undefined, turn }
    // The end of a thought shows that it is going on.
    const thought = thinking.slice(-PREVIEW_CHARS).trim().split('\n').at(-1)!
    const rows: LedgerRow[] = []
    if (thought && filter === 'all') rows.push({ ...place, kind: 'thinking', preview: thought })
    if (text.trim() && filter !== 'tools') rows.push({ ...place, kind: 'answer', preview: '', body: text })
    return rows
  })
}
