import type { Bar, Child, Lane, Timeline, TimelineQuery, Tone } from '#shared/session.ts'
import type { Stretch } from '../log/model/activity.ts'
import type { Session } from '../log/model/session.ts'
import { Axis } from './axis.ts'
import { barsOf, toneOf } from './bars.ts'
import { isUnderWay } from './failures.ts'

/** Bars that start and end within this many pixels of each other are drawn as one. */
const MERGE_PX = 3
const TICK_PX = 140
const URGENCY: Record<Tone, number> = { plain: 0, running: 0, benign: 1, unsure: 2, damage: 3, failed: 4 }

/** A session laid out in time. It is built once for a state of the session, and then cut for each zoom. */
export class TimelineLayout {
  readonly #session: Session
  readonly #axis: Axis
  readonly #lanes: Record<Lane, Bar[]>
  readonly #gaps: Timeline['gaps']
  readonly #marks: Timeline['marks']
  readonly #sizes: Pick<Timeline, 'tracks' | 'maxContextTokens'>

  constructor(session: Session, inherited: boolean, children: Map<number, Child[]>) {
    const { activity, lineage, rows } = session
    const firstRow = inherited ? 0 : lineage.ownFrom
    this.#session = session
    this.#axis = new Axis(activity.stretches.slice(inherited ? 0 : activity.ownFrom).concat(childStretches(children)))
    this.#lanes = barsOf(session, this.#axis, firstRow, children)
    this.#gaps = this.#axis.gaps()
    this.#marks = [...session.troubled, ...session.findings.rowIds]
      .filter((rowId) => rowId >= firstRow)
      .map((rowId) => ({
        at: this.#axis.place(rows[rowId]!.time ?? 0),
        tone: toneOf(rows[rowId]!),
        isOpen: isUnderWay(session, rowId),
      }))
      .filter(({ tone }) => tone !== 'benign')
    const tracks = Object.entries(this.#lanes).map(([lane, bars]) => [lane, largest(bars, ({ track }) => track + 1)])
    this.#sizes = {
      tracks: Object.fromEntries(tracks) as Timeline['tracks'],
      maxContextTokens: largest(this.#lanes.context, ({ value = 0 }) => value),
    }
  }

  /** What there is to draw in a range. Its size follows the width in pixels, not the size of the session. */
  cut({ range, widthPx, selected, flagged = [] }: TimelineQuery): Timeline {
    const { length } = this.#axis
    const [from, to] = range ?? [0, length]
    const perPixel = (to - from) / widthPx
    // Half a screen on either side lets the window pan at once.
    const isNear = (span: { from: number; to: number }): boolean =>
      span.to >= from - (to - from) / 2 && span.from <= to + (to - from) / 2
    const ticks = Array.from({ length: Math.ceil(widthPx / TICK_PX) }, (_, index) => from + index * TICK_PX * perPixel)
    return {
      length,
      ...this.#sizes,
      bars: Object.values(this.#lanes).flatMap((bars) => merge(bars.filter(isNear), MERGE_PX * perPixel)),
      gaps: this.#gaps.filter((gap) => isNear(gap) && gap.to - gap.from >= MERGE_PX * perPixel),
      ticks: ticks.flatMap((at) => this.#axis.tickFrom(at) ?? []),
      marks: this.#thinMarks((MERGE_PX * length) / widthPx),
      flags: flagged.flatMap((rowId) => this.placeOf(rowId) ?? []),
      selected: selected === undefined ? undefined : this.#place(selected),
    }
  }

  #thinMarks(bucketLength: number): Timeline['marks'] {
    const buckets = new Map<number, Timeline['marks'][number]>()
    for (const mark of this.#marks) {
      const bucket = Math.floor(mark.at / bucketLength)
      if (URGENCY[mark.tone] > URGENCY[buckets.get(bucket)?.tone ?? 'plain']) buckets.set(bucket, mark)
    }
    return [...buckets.values()]
  }

  placeOf(rowId: number): number | undefined {
    const time = this.#session.rows[rowId]?.time
    return time === undefined ? undefined : this.#axis.place(time)
  }

  #place(rowId: number): Timeline['selected'] {
    const row = this.#session.rows[rowId]
    const at = this.placeOf(rowId)
    if (!row || at === undefined) return undefined
    const lane = row.kind === 'turn' ? 'turns' : row.kind === 'call' ? 'tools' : 'model'
    return this.#lanes[lane].find((bar) => bar.rowId === rowId) ?? { from: at, to: at }
  }
}

/** A subagent in the background works while its parent is idle. */
function childStretches(children: Map<number, Child[]>): Stretch[] {
  return [...children.values()].flat().flatMap(({ startedAt, lastAt }) => {
    return startedAt === undefined ? [] : [startedAt, lastAt ?? startedAt].map((time) => ({ start: time, end: time }))
  })
}

function largest(bars: Bar[], size: (bar: Bar) => number): number {
  return bars.reduce((max, bar) => Math.max(max, size(bar)), 0)
}

/** A merged bar takes the row and the tone of its most urgent part, so that no failure hides at any zoom. */
function merge(bars: Bar[], within: number): Bar[] {
  const merged: Bar[] = []
  const lastOnTrack: Bar[] = []
  for (const bar of bars) {
    const last = lastOnTrack[bar.track]
    if (!last || bar.to - last.from > within) {
      merged.push((lastOnTrack[bar.track] = { ...bar }))
      continue
    }
    if (URGENCY[bar.tone] > URGENCY[last.tone])
      Object.assign(last, { rowId: bar.rowId, tone: bar.tone, label: bar.label, isOpen: bar.isOpen })
    if (bar.value !== undefined) last.value = Math.max(last.value ?? 0, bar.value)
    last.to = Math.max(last.to, bar.to)
    last.merged = (last.merged ?? 1) + 1
  }
  return merged
}
