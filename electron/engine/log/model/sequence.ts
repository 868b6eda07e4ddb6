import { branchOff } from './branches.ts'
import { addFinding } from './findings.ts'
import type { Place, Session } from './session.ts'
import { continueTurn, turnOf } from './turns.ts'

/** Follows `seq`, which should count up without a gap, and in real logs does not always. */
export interface Sequence {
  next: number | undefined
  /** The position of the first event without a number. */
  unnumbered: number | undefined
  /** Damage has just been reported, which explains a jump. */
  afterDamage: boolean
  branch: 1 | 2 | undefined
  /** Where the other branch left off. */
  other: { next: number; turnRowId: number | undefined } | undefined
  /** Rows before this one belong to an earlier rewind. */
  markedThrough: number
}

export function followSeq(session: Session, at: Place, count: number): void {
  const { sequence } = session
  const expected = sequence.next ?? (session.header ? 0 : at.seq)
  if (at.seq !== expected && !sequence.afterDamage) {
    const facts = { from: Math.max(0, expected - 1), to: at.seq }
    if (at.seq === sequence.other?.next) switchBranch(session, at, facts, sequence.other.turnRowId)
    else if (at.seq < expected) switchBranch(session, at, facts, markFirstBranch(session, at.seq), 'seq-rewind')
    else addFinding(session, at, 'seq-gap', facts)
  }
  sequence.next = at.seq + count
  sequence.afterDamage = false
}

/** A turn that starts past the end of the other branch is no longer an alternative to anything. */
export function leaveBranches({ sequence }: Session, seq: number): void {
  if (sequence.other && seq > sequence.other.next) sequence.branch = undefined
}

/** Marks the rows that the second writer did not know of, and returns the turn that was open where it took over. */
function markFirstBranch(session: Session, seq: number): number | undefined {
  const { rows, sequence } = session
  let first = rows.length
  while (first > sequence.markedThrough && rows[first - 1]!.seq >= seq) rows[--first]!.branch = 1
  sequence.markedThrough = rows.length
  sequence.branch = 1
  const turn = turnOf(session, first - 1)
  return turn && (turn.endSeq ?? seq) >= seq ? turn.id : undefined
}

function switchBranch(
  session: Session,
  at: Place,
  facts: { from: number; to: number },
  turnRowId: number | undefined,
  kind: 'seq-rewind' | 'seq-switch' = 'seq-switch',
): void {
  const { sequence, turns } = session
  branchOff(session, at, at.seq)
  sequence.other = { next: facts.from + 1, turnRowId: turns.open }
  sequence.branch = sequence.branch === 1 ? 2 : 1
  addFinding(session, at, kind, facts)
  continueTurn(session, at, turnRowId)
}
