import { checkLimit } from '#shared/errors.ts'
import { SEVERITY, type Outcome } from '#shared/outcomes.ts'
import type { AttemptRow, NoteRow, Row, Topic, TurnRow } from '#shared/rows.ts'
import { head, withoutControls } from '#shared/text.ts'
import type { Totals } from '#shared/session.ts'
import type { Header, Setting } from '../events/event.ts'
import type { Activity } from './activity.ts'
import type { Background } from './background.ts'
import type { Branches } from './branches.ts'
import type { Cache } from './cache.ts'
import type { Calls } from './calls.ts'
import type { Charge } from './charges.ts'
import type { Deeds } from './deeds.ts'
import type { Lineage } from './lineage.ts'
import type { Loops } from './loops.ts'
import type { Queues } from './queues.ts'
import type { Requests } from './requests.ts'
import type { Sequence } from './sequence.ts'
import type { Surface } from './surface.ts'
import type { Tally } from './tally.ts'
import type { Turns } from './turns.ts'

/** Where an event is. */
export interface Place {
  position: number
  seq: number
  time: number | undefined
}

/**
 * All that is known of a log so far. It is plain data, so that it can be stored and taken up again, and it holds no
 * bodies: a row says where its text is. Each part belongs to the file of the same name.
 */
export interface Session {
  header: Header | undefined
  title: string | undefined
  titledAt: { position: number; seq: number }
  firstPrompt: string | undefined
  settings: Partial<Record<Setting, string>>
  systemPromptDigest: string | undefined
  rows: Row[]
  totals: Totals
  /** The rows whose outcome is anything but fine. */
  troubled: Set<number>
  findings: { rowIds: number[]; latest: Map<string, { rowId: number; rows: number }> }
  /** Ranges of positions whose text failed a check. */
  unverified: { from: number; to: number }[]
  activity: Activity
  background: Background
  branches: Branches
  cache: Cache
  calls: Calls
  /** Of the session's own requests, like the totals. */
  charges: Charge[]
  deeds: Deeds
  lineage: Lineage
  loops: Loops
  queues: Queues
  requests: Requests
  sequence: Sequence
  surface: Surface
  tally: Tally
  turns: Turns
}

export function newTotals(): Totals {
  return { turns: 0, calls: 0, outcomes: {}, inputTokens: 0, cachedTokens: 0, outputTokens: 0 }
}

export function openTurn({ rows, turns }: Session): TurnRow | undefined {
  return turns.open === undefined ? undefined : (rows[turns.open] as TurnRow)
}

type Placed = 'id' | 'position' | 'seq' | 'time' | 'turn'

export function addRow<R extends Row>(session: Session, at: Place, details: Omit<R, Placed>): R {
  const { position, seq, time } = at
  const row = { id: session.rows.length, position, seq, time, turn: session.turns.number, ...details } as R
  if (session.sequence.branch) row.branch = session.sequence.branch
  checkLimit('rows', session.rows.push(row))
  return row
}

export function addNote(session: Session, at: Place, topic: Topic, text: string): NoteRow {
  return addRow<NoteRow>(session, at, { kind: 'note', topic, text: previewOf(text) })
}

/** The only way to give a row its outcome, since the totals depend on it. */
export function setOutcome(session: Session, row: AttemptRow, outcome: Outcome): void {
  const { outcomes } = session.totals
  if (row.id >= session.lineage.ownFrom) {
    if (session.troubled.has(row.id)) outcomes[row.outcome]!--
    if (SEVERITY[outcome] !== 'fine') outcomes[outcome] = (outcomes[outcome] ?? 0) + 1
  }
  if (SEVERITY[outcome] === 'fine') session.troubled.delete(row.id)
  else session.troubled.add(row.id)
  row.outcome = outcome
}

export function elapsedMs(start: number | undefined, end: number | undefined): number | undefined {
  return start !== undefined && end !== undefined && end >= start ? end - start : undefined
}

export const PREVIEW_CHARS = 200

const NEEDS_TIDYING = /[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]|\s\s|^\s|\s$/u

/** The start of a text, on one line. */
export function previewOf(text: string): string {
  if (text.length <= PREVIEW_CHARS && !NEEDS_TIDYING.test(text)) return text
  const start = withoutControls(head(text.trimStart(), PREVIEW_CHARS))
    .replace(/\s{2,}/g, ' ')
    .trimEnd()
  return detached(text.trim().length > PREVIEW_CHARS ? `${start}…` : start)
}

/** A copy. In V8 a substring keeps the whole of its parent alive. */
export function detached(text: string): string {
  return JSON.parse(JSON.stringify(text)) as string
}
