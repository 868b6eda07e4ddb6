import { TIME_PARTS, type RankedTurn, type TimeSplit } from '#shared/explain.ts'
import type { Row } from '#shared/rows.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { Session } from '../log/model/session.ts'
import { turnOf } from '../log/model/turns.ts'

type Part = keyof TimeSplit
type Time = number | undefined
type Spend = (part: Part, rowId: number, start: Time, end: Time) => void

function endOf({ time, durationMs }: { time: Time; durationMs?: number }): Time {
  return time === undefined ? undefined : time + (durationMs ?? 0)
}

function spendOnRequests({ requests, lineage }: Session, spend: Spend): void {
  for (const { rowId, start, firstTokenAt, end, failed } of requests.spans) {
    if (rowId < lineage.ownFrom) continue
    if (failed || firstTokenAt === undefined) spend(failed ? 'retries' : 'model', rowId - 1, start, end)
    else {
      spend('firstToken', rowId - 1, start, firstTokenAt)
      spend('streaming', rowId - 1, firstTokenAt, end)
    }
  }
}

function spendOnRow(session: Session, row: Row, spend: Spend): void {
  if ('approval' in row) spend('user', row.id, row.approval?.askedAt, row.approval?.decidedAt)
  if (row.kind === 'call') {
    const { id, does, time, work, childIds, outcome } = row
    const part = does === 'ask' ? 'user' : does === 'delegate' || does === 'wait' || childIds ? 'subagents' : 'tools'
    // The turn waits for a call only until it returns. A server runs until it is stopped, and nobody waits for that.
    spend(part, id, time, endOf(work ? { time, durationMs: work.returnedMs } : row))
    if (work && outcome !== 'stopped') spend('background', id, time, endOf(row))
  } else if (row.kind === 'note' && row.time !== undefined && row.durationMs !== undefined) {
    spend('compaction', row.id, row.time - row.durationMs, row.time)
  } else if (row.kind === 'error' && row.outcome === 'retry') {
    // DSH backs off until it asks again, unless the turn ends first.
    const { spans } = session.requests
    const next = spans[partitionPoint(spans, ({ rowId }) => rowId <= row.id)]
    const turn = turnOf(session, row.id)
    const isRetried = next && turnOf(session, next.rowId - 1) === turn
    spend('retries', row.id, row.time, isRetried ? next.start : turn && endOf(turn))
  }
}

/** Gives each moment to the first part that has work in it, so that parallel and nested work counts once. */
function sweep(edges: { at: number; rank: number; step: number }[]): TimeSplit {
  const split = Object.fromEntries(TIME_PARTS.map((part) => [part, 0])) as TimeSplit
  const busy = TIME_PARTS.map(() => 0)
  let last: Time
  for (const { at, rank, step } of edges.toSorted((a, b) => a.at - b.at)) {
    split[TIME_PARTS[busy.findIndex((count) => count > 0)] ?? 'idle'] += at - (last ?? at)
    busy[rank]! += step
    last = at
  }
  return split
}

/** Where the time went, from the start of the session's first own turn to the end of its last, and each turn's share. */
export function timeOf(session: Session): { split: TimeSplit; turns: RankedTurn[] } {
  const own = session.rows.slice(session.lineage.ownFrom)
  const edges: Parameters<typeof sweep>[0] = []
  const lastWork = new Map<number | undefined, number>()
  const spend: Spend = (part, rowId, start, end) => {
    if (start === undefined || end === undefined || end < start) return
    const rank = TIME_PARTS.indexOf(part)
    edges.push({ at: start, rank, step: 1 }, { at: end, rank, step: -1 })
    const turn = turnOf(session, rowId)
    // A compaction can follow its turn by days, and so can the end of a job.
    if (turn?.durationMs === undefined && part !== 'compaction' && part !== 'background')
      lastWork.set(turn?.id, Math.max(end, lastWork.get(turn?.id) ?? 0))
  }
  spendOnRequests(session, spend)

  const turns: RankedTurn[] = []
  for (const row of own) {
    spendOnRow(session, row, spend)
    if (row.kind === 'turn')
      turns.push({ rowId: row.id, turn: row.turn, prompt: '', durationMs: 0, tokens: row.tokens })
    else if ((row.kind === 'prompt' || row.kind === 'report') && turns.length > 0) turns.at(-1)!.prompt ||= row.preview
  }
  for (const ranked of turns) {
    const turn = turnOf(session, ranked.rowId)!
    // A turn that was cut off lasts until its last sign of work.
    const end = lastWork.get(turn.id) ?? endOf(turn)
    spend('harness', turn.id, turn.time, end)
    ranked.durationMs = Math.max(0, (end ?? 0) - (turn.time ?? Infinity))
  }
  return { split: sweep(edges), turns }
}
