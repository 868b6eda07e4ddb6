import type { LiveAnswer } from '#shared/messaging.ts'
import { isOfTheModel } from '#shared/rows.ts'
import type { LedgerRow, LedgerView } from '#shared/session.ts'

/** The id of a row that is not in the log yet, and so cannot be selected. */
export const UNLOGGED = -1

const PREVIEW_CHARS = 300

/** Those that the log lacks. DSH streams sooner than it logs the prompt, and an answer must not stand under the turn before. */
export function dueAnswers(answers: LiveAnswer[], loggedSeq = -1, loggedTurn = 0): LiveAnswer[] {
  return answers.filter(({ afterSeq, turn = 0 }) => afterSeq >= loggedSeq && turn <= loggedTurn)
}

/** The end of a thought shows that it is going on. */
export function latestThought({ thinking }: LiveAnswer): string {
  return thinking.slice(-PREVIEW_CHARS).trim().split('\n').at(-1)!
}

export function liveAnswerRow({ afterSeq: seq, turn, text }: LiveAnswer): LedgerRow & { kind: 'answer' | 'thinking' } {
  return { id: UNLOGGED, position: UNLOGGED, seq, time: undefined, turn, kind: 'answer', preview: '', body: text }
}

/** The rows that follow a ledger's last ones, for what the model has written and the log does not have yet. */
export function liveRows(answers: LiveAnswer[], last: LedgerRow[], filter: LedgerView['filter']): LedgerRow[] {
  if (filter === 'tools') return []
  return dueAnswers(answers, last.findLast(isOfTheModel)?.seq, last.at(-1)?.turn).flatMap((answer) => {
    const [row, thought] = [liveAnswerRow(answer), latestThought(answer)]
    const rows: LedgerRow[] = []
    if (thought) rows.push({ ...row, kind: 'thinking', preview: thought, body: undefined })
    if (answer.text.trim()) rows.push(row)
    return rows
  })
}
