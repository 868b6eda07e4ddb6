import { partitionPoint } from '#shared/sorted.ts'
import { joinStretches, type Stretch } from '../model/activity.ts'

/** One folded gap takes this share of the active time at most, and all gaps together the second. */
const GAP_SHARE = 0.06
const ALL_GAPS_SHARE = 0.25

export function activeMs(stretches: Stretch[]): number {
  return joinStretches(stretches).reduce((sum, { start, end }) => sum + end - start, 0)
}

/** Time with its idle gaps folded. */
export class Axis {
  readonly length: number
  readonly #stretches: (Stretch & { at: number })[]
  readonly #gapLength: number

  constructor(stretches: Stretch[]) {
    const joined = joinStretches(stretches)
    const active = Math.max(1, activeMs(joined))
    this.#gapLength = active * Math.min(GAP_SHARE, ALL_GAPS_SHARE / joined.length)
    let at = 0
    this.#stretches = joined.map((stretch) => {
      const placed = { ...stretch, at }
      at += stretch.end - stretch.start + this.#gapLength
      return placed
    })
    this.length = joined.length === 0 ? 0 : Math.max(1, at - this.#gapLength)
  }

  place(time: number): number {
    const index = partitionPoint(this.#stretches, ({ start }) => start <= time) - 1
    const stretch = this.#stretches[index]
    if (!stretch) return 0
    if (time <= stretch.end) return stretch.at + time - stretch.start
    const next = this.#stretches[index + 1]
    const intoGap = next ? (time - stretch.end) / (next.start - stretch.end) : 0
    return stretch.at + stretch.end - stretch.start + intoGap * this.#gapLength
  }

  /** The clock time at a place, unless that is inside a gap. */
  timeAt(at: number): number | undefined {
    const stretch = this.#stretches[partitionPoint(this.#stretches, (other) => other.at <= at) - 1]
    const time = stretch && stretch.start + at - stretch.at
    return stretch && time! <= stretch.end ? time : undefined
  }

  gaps(): { from: number; to: number; idleMs: number }[] {
    return this.#stretches.slice(1).map(({ at, start }, index) => ({
      from: at - this.#gapLength,
      to: at,
      idleMs: start - this.#stretches[index]!.end,
    }))
  }
}
