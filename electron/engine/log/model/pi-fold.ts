import type { Body } from '../events/event.ts'
import { fields, string, timestamp, type Json } from '../../json.ts'
import { piBodies, timeOf } from '../formats/pi/entries.ts'
import { fold } from './fold.ts'
import { setOutcome, type Session } from './session.ts'
import { turnOf } from './turns.ts'

/** Adds a line of a pi transcript, which marks neither the start of a turn nor a retry. */
export function foldPi(session: Session, position: number, entry: Json): void {
  const add = (body: Body, time = timeOf(entry)): void =>
    fold(session, position, { type: `pi/${body.kind}`, seq: undefined, time, count: 1, replaces: undefined, body })
  followTree(session, entry)
  if (entry.type === 'context_edit' && entry.replacement === null) takeUpAgain(session)
  for (const body of piBodies(entry)) {
    if (body.kind === 'prompt' && session.turns.open === undefined) add({ kind: 'turn-start', turn: undefined })
    // An answer's own time is when it was asked for, and its line's is when it ended.
    if (body.kind === 'request') add({ kind: 'request-start' }, timestamp(fields(entry.message).timestamp))
    add(body)
  }
  session.entryEnds.set(string(entry.id) ?? '', session.rows.length)
}

/** A transcript is a tree. An entry whose parent is not the last one leaves what lies between behind. */
function followTree({ entryEnds, rows }: Session, { parentId }: Json): void {
  const end = entryEnds.get(string(parentId) ?? '') ?? rows.length
  for (let index = rows.length - 1; index >= end; index--) rows[index]!.replaced = true
}

/** pi takes a failed answer out of its context when it tries again, so that error did not end the turn. */
function takeUpAgain(session: Session): void {
  const error = session.rows.at(-1)
  const turn = turnOf(session, session.rows.length - 1)
  if (error?.kind !== 'error' || turn?.ending !== 'error') return
  setOutcome(session, error, 'retry')
  Object.assign(turn, { ending: undefined, endSeq: undefined, endPosition: undefined, durationMs: undefined })
  session.turns.open = turn.id
}
