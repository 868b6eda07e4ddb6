import type { Anchor, ConcernFacts, Proof } from '#shared/concerns.ts'
import { FINDINGS } from '#shared/findings.ts'
import type { CallRow, FindingRow, Row, TurnRow } from '#shared/rows.ts'
import type { Excerpt } from '../../log/log.ts'
import { onBranch } from '../../log/model/branches.ts'
import type { Deed } from '../../log/model/deeds.ts'
import { elapsedMs, type Session } from '../../log/model/session.ts'
import { turnOf } from '../../log/model/turns.ts'
import { cacheBreaks } from './cache-breaks.ts'

/** A deed, with what its row says. */
export type Fact<Kind extends Deed['kind'] = Deed['kind']> = Extract<Deed, { kind: Kind }> & {
  anchor: Anchor
  /** The command. */
  text: string
  line: string | undefined
  /** It did not end with exit status 0, or it hid a failure. */
  outcome: CallRow['outcome'] | undefined
  /** The turn in which the same call later worked. */
  passedInTurn: number | undefined
  /** Of the subagents that a handover started. */
  childIds: string[] | undefined
  /** When the call ended. Undefined while it has not. */
  endedAt: number | undefined
  isInherited: boolean
}

/** A concern, before it is known by an id. */
export type Raised = ConcernFacts & Anchor & { proofs: Proof[]; isSettled: boolean; isLive: boolean }

/** All that a log contributes to its own concerns and to its parent's. It is plain data, which the index stores. */
export interface Evidence {
  sessionId: string | undefined
  startedAt: number | undefined
  lastTurnRowId: number | undefined
  /** Its last turn has no end yet. */
  isAtWork: boolean
  /** Of the active branch, in the order in which they ended. */
  facts: Fact[]
  /** The concerns that no other log can change. */
  raised: Raised[]
}

/** The position of what has not ended. */
export const UNENDED = Number.MAX_SAFE_INTEGER

export function anchorOf(session: Session, row: Row): Anchor {
  const { id, position, time, turn } = row
  return { rowId: id, position, time, turn, turnRowId: turnOf(session, id)?.id }
}

function factOf(session: Session, deed: Deed): Fact {
  const row = session.rows[deed.rowId]!
  const call = row.kind === 'call' ? row : undefined
  const isOpen = session.background.open.has(row.id) || session.calls.running.has(row.id)
  return {
    ...deed,
    // An answer's row has the time of its first words in some formats, and of its last in others.
    anchor: { ...anchorOf(session, row), ...(deed.kind === 'claim' && { time: deed.time }) },
    text: call?.subject ?? '',
    line: call?.tellingLine,
    outcome: call?.outcome,
    passedInTurn: call?.passedAt === undefined ? undefined : (turnOf(session, call.passedAt)?.id ?? -1),
    childIds: call?.childIds,
    endedAt: isOpen || row.time === undefined ? undefined : row.time + (call?.durationMs ?? 0),
    isInherited: row.id < session.lineage.ownFrom,
  }
}

function unendedRuns({ background }: Session): Deed[] {
  return [...background.open.values()].flatMap(({ rowId, intent }) =>
    (intent?.checks ?? []).map((check): Deed => {
      const run = { check, verdict: 'unknown', counts: undefined, firstFailing: undefined } as const
      return { kind: 'run', ...run, rowId, position: UNENDED, time: undefined }
    }),
  )
}

/** Anything may have happened in a part of the log that cannot be read. */
function lostDeeds({ findings, rows }: Session): Deed[] {
  return findings.rowIds.flatMap((rowId): Deed | [] => {
    const { finding, position, time } = rows[rowId] as FindingRow
    return FINDINGS[finding.kind].level === 'damage' ? { kind: 'other', mayCheck: 'likely', rowId, position, time } : []
  })
}

function loopsOf(session: Session, isOwn: (row: Row) => boolean): Raised[] {
  const { rows, loops, turns } = session
  return loops.found.flatMap((loop): Raised | [] => {
    const calls = loop.rowIds.map((rowId) => rows[rowId] as CallRow)
    const [first, last] = [calls[0]!, rows[loop.lastRowId]!]
    if (!isOwn(first) || !isOwn(last)) return []
    return {
      kind: 'loop',
      times: loop.times,
      durationMs: elapsedMs(first.time, last.time),
      ...anchorOf(session, first),
      proofs: calls.map(({ id, subject, tool, does, tellingLine }) => ({
        role: 'call',
        rowId: id,
        text: does === 'shell' ? subject : `${tool} ${subject}`.trim(),
        line: tellingLine,
      })),
      isSettled: false,
      isLive: loops.current?.loop === loop && first.id > (turns.open ?? Infinity),
    }
  })
}

export function evidenceOf(log: Excerpt): Evidence {
  const { session } = log
  const { header, rows, turns, lineage } = session
  const isActive = onBranch(session)
  const isOwn = (row: Row): boolean => row.id >= lineage.ownFrom && isActive(row)
  const lastTurn = rows[turns.rowIds.findLast((rowId) => isActive(rows[rowId]!)) ?? -1] as TurnRow | undefined
  const deeds = [...session.deeds.list, ...unendedRuns(session), ...lostDeeds(session)].filter(({ rowId }) =>
    isActive(rows[rowId]!),
  )
  return {
    sessionId: header?.id,
    startedAt: header?.createdAt,
    lastTurnRowId: lastTurn?.id,
    isAtWork: lastTurn?.ending === undefined,
    facts: deeds.toSorted((a, b) => a.position - b.position).map((deed) => factOf(session, deed)),
    raised: [...loopsOf(session, isOwn), ...cacheBreaks(log, isOwn, (row) => anchorOf(session, row))],
  }
}

/** Whether a session's concerns depend on other logs. */
export function hasHandovers({ facts }: Evidence): boolean {
  return facts.some(({ kind }) => kind === 'handover')
}
