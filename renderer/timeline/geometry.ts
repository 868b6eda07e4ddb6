import type { Bar, Lane, Timeline } from '#shared/session.ts'

export type Range = [from: number, to: number]

export const LABEL_PX = 76
export const RULER_PX = 18
export const MINIMAP_PX = 12
const LANE_GAP_PX = 6
const MIN_BAR_PX = 2
const HIT_PX = 3
const MIN_RANGE_MS = 20

export interface Box {
  x: number
  y: number
  width: number
  height: number
}

/** Where things are on the canvas, in CSS pixels, for one width and one range of the axis. */
export class Geometry {
  readonly timeline: Timeline
  readonly range: Range
  readonly plotWidth: number
  readonly lanes = new Map<Lane, { y: number; height: number }>()
  readonly minimapY: number
  readonly height: number

  constructor(timeline: Timeline, range: Range | undefined, width: number) {
    this.timeline = timeline
    this.range = range ?? [0, timeline.length]
    this.plotWidth = width - LABEL_PX
    let y = RULER_PX
    for (const [lane, tracks] of Object.entries(timeline.tracks) as [Lane, number][]) {
      if (tracks === 0 && (lane === 'subagents' || lane === 'context')) continue
      const height =
        lane === 'context' ? 20 : Math.max(lane === 'turns' ? 16 : 14, tracks * (lane === 'turns' ? 16 : 8))
      this.lanes.set(lane, { y, height })
      y += height + LANE_GAP_PX
    }
    this.minimapY = y + 2
    this.height = this.minimapY + MINIMAP_PX + 1
  }

  x(at: number): number {
    const [from, to] = this.range
    return LABEL_PX + ((at - from) / (to - from)) * this.plotWidth
  }

  at(x: number): number {
    const [from, to] = this.range
    return from + ((x - LABEL_PX) / this.plotWidth) * (to - from)
  }

  minimapX(at: number): number {
    return LABEL_PX + (at / this.timeline.length) * this.plotWidth
  }

  box({ lane, track, from, to }: Pick<Bar, 'lane' | 'track' | 'from' | 'to'>): Box {
    const { y, height } = this.lanes.get(lane)!
    const tracks = this.timeline.tracks[lane]
    const trackHeight = height / tracks
    // At a deep zoom a bar can be millions of pixels long, which a canvas draws badly.
    const left = Math.max(LABEL_PX - 8, this.x(from))
    const right = Math.min(LABEL_PX + this.plotWidth + 8, this.x(to))
    const width = Math.max(MIN_BAR_PX, right - left - 1)
    const x = this.x(from) <= LABEL_PX + this.plotWidth ? Math.min(left, LABEL_PX + this.plotWidth - MIN_BAR_PX) : left
    return { x, y: y + track * trackHeight, width, height: trackHeight - Number(tracks > 1) }
  }

  /** The bar under a point. Near several, a failure wins, and then the one that is really hit. */
  barAt(x: number, y: number): Bar | undefined {
    const within = (bar: Bar, margin: number): boolean => {
      const box = this.box(bar)
      return x >= box.x - margin && x <= box.x + box.width + margin && y >= box.y - 1 && y <= box.y + box.height + 1
    }
    const near = x < LABEL_PX ? [] : this.timeline.bars.filter((bar) => within(bar, HIT_PX))
    const hit = near.filter((bar) => within(bar, 0))
    return hit.find(({ tone }) => tone === 'failed') ?? hit.at(-1) ?? near.at(-1)
  }
}

/** A range kept inside the session. One that covers it all is no range, so that it grows with a live session. */
export function clampRange([from, to]: Range, length: number): Range | undefined {
  const span = Math.max(MIN_RANGE_MS, to - from)
  if (span >= length) return undefined
  const start = Math.max(0, Math.min(length - span, from))
  return [start, start + span]
}

export function zoomed([from, to]: Range, around: number, factor: number): Range {
  const scale = Math.max(factor, MIN_RANGE_MS / (to - from))
  return [around - (around - from) * scale, around + (to - around) * scale]
}

export function centred([from, to]: Range, at: number): Range {
  return [at - (to - from) / 2, at + (to - from) / 2]
}
