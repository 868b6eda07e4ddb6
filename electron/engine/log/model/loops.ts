import { hash } from 'node:crypto'
import type { CallRow } from '#shared/rows.ts'
import { withoutEscapes } from '#shared/text.ts'
import type { Result } from '../events/event.ts'
import type { Pending } from './calls.ts'
import type { Session } from './session.ts'

export interface Loop {
  /** The calls of its first time round. */
  rowIds: number[]
  attemptKeys: string[]
  lastRowId: number
  times: number
}

interface Ended {
  rowId: number
  attemptKey: string
  /** Kept as it is, since hashing every result would cost more than all the rest. Only the last few are kept. */
  output: string
}

export interface Loops {
  found: Loop[]
  /** The turn that the rest is about, and how many branches there were. */
  turn: number | undefined
  runs: number
  /** The calls that ended last, since anything was changed or waited for. */
  recent: Ended[]
  /** For each length of cycle, how many calls in a row have equalled the one that many before. */
  streaks: number[]
  /** The loop that the latest call was part of, and how often it had gone round before this streak. */
  current: { loop: Loop; timesBefore: number } | undefined
}

export function newLoops(): Loops {
  return { found: [], turn: undefined, runs: 0, recent: [], streaks: [0, 0, 0], current: undefined }
}

const TIMES = 5
const MAX_CYCLE = 3
const KEPT_CHARS = 64 * 1024
const TIMING = /\d[\d.:]{0,12} ?m?s\b|duration_ms:? [\d.]{1,20}|Start at +[\d:]{8}/g

export function endLoops({ loops }: Session): void {
  loops.recent = []
  loops.streaks = [0, 0, 0]
  loops.current = undefined
}

function outputOf({ blocks }: Result, text: string): string {
  const whole = blocks.length === 1 && text !== '' ? text : JSON.stringify(blocks)
  return whole.length > KEPT_CHARS ? hash('sha1', whole, 'base64') : whole
}

/** A runner prints how long it took, which is no news. */
function isSame(a: string, b: string, isCheck: boolean): boolean {
  return a === b || (isCheck && withoutEscapes(a).replace(TIMING, '') === withoutEscapes(b).replace(TIMING, ''))
}

/** Looks for a call, or a short cycle of calls, that keeps giving the same result. */
export function watchForLoop(session: Session, row: CallRow, call: Pending, result: Result, text: string): void {
  const { loops, rows, turns, branches } = session
  const { intent, attemptKey } = call
  const hasEdited = intent !== undefined && intent.changes.some(({ path }) => path !== '/dev/null') && !result.isError
  // Waiting is meant to be repeated, and what an attachment holds is not in the log.
  const isOpaque = result.blocks.some(({ type }) => type === 'other' || (type === 'image' && row.does !== 'read'))
  const isExempt = hasEdited || intent?.waits || isOpaque || row.work !== undefined
  if (isExempt || loops.turn !== turns.open || loops.runs !== branches.runs.length) endLoops(session)
  loops.turn = turns.open
  loops.runs = branches.runs.length
  const { recent, streaks } = loops
  // A program is known by the calls inside it.
  if (isExempt || (row.does === 'program' && (rows[recent.at(-1)?.rowId ?? -1] as CallRow)?.parentRowId === row.id))
    return

  const output = outputOf(result, text)
  for (let length = 1; length <= MAX_CYCLE; length++) {
    const before = length <= recent.length ? recent[recent.length - length] : undefined
    const isRepeat =
      before?.attemptKey === attemptKey &&
      // What one program does again and again, it was written to do.
      (row.parentRowId === undefined || row.parentRowId !== (rows[before.rowId] as CallRow).parentRowId) &&
      isSame(before.output, output, (intent?.checks.length ?? 0) > 0)
    streaks[length - 1] = isRepeat ? streaks[length - 1]! + 1 : 0
  }
  if (recent.push({ rowId: row.id, attemptKey, output }) > TIMES * MAX_CYCLE) recent.shift()
  if (recent.length > MAX_CYCLE) recent.at(-MAX_CYCLE - 1)!.output = ''

  if (!loops.current && recent.length < TIMES) return

  const timesOf = (length: number): number => Math.floor(streaks[length - 1]! / length) + 1
  if (loops.current && timesOf(loops.current.loop.rowIds.length) < TIMES) loops.current = undefined
  const length = loops.current?.loop.rowIds.length ?? streaks.findIndex((_, at) => timesOf(at + 1) >= TIMES) + 1
  if (length === 0) return
  const { loop, timesBefore } = (loops.current ??= beginLoop(session, recent.slice(-TIMES * length).slice(0, length)))
  loop.times = timesBefore + timesOf(length)
  loop.lastRowId = row.id
}

/** The same loop, taken up again in the same turn, is no second concern. */
function beginLoop({ loops, turns }: Session, cycle: Ended[]): NonNullable<Loops['current']> {
  const attemptKeys = cycle.map(({ attemptKey }) => attemptKey).toSorted()
  const last = loops.found.at(-1)
  if (last && last.lastRowId > (turns.open ?? Infinity) && last.attemptKeys.join('\n') === attemptKeys.join('\n'))
    return { loop: last, timesBefore: last.times }
  const loop = { rowIds: cycle.map(({ rowId }) => rowId), attemptKeys, lastRowId: 0, times: 0 }
  loops.found.push(loop)
  return { loop, timesBefore: 0 }
}
