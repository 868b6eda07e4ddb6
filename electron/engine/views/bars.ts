import { FINDINGS } from '#shared/findings.ts'
import { SEVERITY } from '#shared/outcomes.ts'
import { isAttempt, type Row, type TurnRow } from '#shared/rows.ts'
import type { Bar, Child, Lane, Tone } from '#shared/session.ts'
import { elapsedMs, type Session } from '../log/model/session.ts'
import type { Axis } from './axis.ts'
import { isUnderWay } from './failures.ts'

const TRACKS = 4

export function toneOf(row: Row): Tone {
  if (row.kind === 'finding') return FINDINGS[row.finding.kind].level === 'damage' ? 'damage' : 'unsure'
  if (row.kind === 'turn') return row.ending === 'error' ? 'failed' : row.ending === 'completed' ? 'plain' : 'benign'
  const severity = isAttempt(row) ? SEVERITY[row.outcome] : 'fine'
  return severity === 'fine' ? 'plain' : severity
}

/** Everything that the timeline can draw from a row on, by lane and in order. Nothing gets a time that the log lacks. */
export function barsOf(
  session: Session,
  axis: Axis,
  firstRow: number,
  children: Map<number, Child[]>,
): Record<Lane, Bar[]> {
  const lanes: Record<Lane, Bar[]> = { turns: [], model: [], tools: [], subagents: [], context: [] }
  const add = (lane: Lane, rowId: number, tone: Tone, label: string, start: number, end: number | undefined): Bar => {
    const from = axis.place(start)
    const to = Math.max(from, axis.place(end ?? start))
    const bar = { lane, track: 0, from, to, rowId, tone, label, durationMs: elapsedMs(start, end) }
    lanes[lane].push(bar)
    return bar
  }

  let open: Bar | undefined
  for (const row of session.rows.slice(firstRow)) {
    const { time } = row
    if (time === undefined) continue
    if (row.kind === 'turn') {
      const bar = add('turns', row.id, toneOf(row), String(row.turn), time, endOf(row))
      open = row.durationMs === undefined ? bar : undefined
    } else if (row.kind === 'call') {
      const bar = add('tools', row.id, toneOf(row), `${row.tool} ${row.subject}`, time, endOf(row))
      if (isUnderWay(session, row.id)) bar.isOpen = true
      // Its end would have been logged, so it lasted at least as long as the log does.
      if (session.background.open.has(row.id)) bar.to = axis.length
    }
    // A turn without an end of its own is drawn as far as its last step.
    const isStep = row.kind !== 'note' && row.kind !== 'finding'
    if (open && isStep)
      open.to = Math.max(open.to, axis.place((row.kind === 'call' && !row.work && endOf(row)) || time))
  }

  for (const { start, firstTokenAt, end, contextTokens, rowId, failed } of session.requests.spans) {
    const begin = start ?? firstTokenAt ?? end
    if (rowId < firstRow || begin === undefined) continue
    const shownRow = Math.min(rowId, session.rows.length - 1)
    const bar = add('model', shownRow, failed ? 'failed' : 'plain', '', begin, end)
    if (firstTokenAt !== undefined) bar.split = Math.min(bar.to, Math.max(bar.from, axis.place(firstTokenAt)))
    if (contextTokens !== undefined) add('context', shownRow, 'plain', '', begin, end).value = contextTokens
  }

  for (const [rowId, started] of children) {
    if (session.rows[rowId]!.kind !== 'call') continue
    for (const child of started) {
      const { key, title = '', startedAt, lastAt } = child
      const hasFailed = child.kind === 'task' ? child.status === 'failed' : child.ending === 'error'
      if (startedAt === undefined) continue
      add('subagents', rowId, hasFailed ? 'failed' : 'plain', title, startedAt, lastAt).childKey = key
    }
  }

  for (const bars of Object.values(lanes)) bars.sort((a, b) => a.from - b.from)
  for (const bars of [lanes.turns, lanes.tools, lanes.subagents]) stack(bars)
  // The context keeps its size until the next request.
  for (const [index, bar] of lanes.context.entries()) bar.to = lanes.context[index + 1]?.from ?? axis.length
  return lanes
}

function endOf({ time, durationMs }: Pick<TurnRow, 'time' | 'durationMs'>): number | undefined {
  return time === undefined || durationMs === undefined ? undefined : time + durationMs
}

/** Puts each bar on the first track that is free. Once all are taken, the last one is shared. */
function stack(bars: Bar[]): void {
  const ends: number[] = []
  for (const bar of bars) {
    const free = ends.findIndex((end) => end <= bar.from)
    bar.track = free >= 0 ? free : Math.min(ends.length, TRACKS - 1)
    ends[bar.track] = Math.max(ends[bar.track] ?? 0, bar.to)
  }
}
