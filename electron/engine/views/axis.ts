import { partitionPoint } from '#shared/sorted.ts'
import { joinStretches, type Stretch } from '../log/model/activity.ts'

/** One folded gap takes this share of the active time at most, and all gaps together the second. */
const GAP_SHARE = 0.06
const ALL_GAPS_SHARE = 0.25

export function activeMs(stretches: Stretch[]): number {
  return joinStretches(stretches).reduce((sum, { start, end }) => sum + end - start, 0)
}

/** Time with its idle gaps folded. */
export class Axis {
  readonly length: number
  /** Each with the place on the axis where it starts and where it ends. */
  readonly #stretches: (Stretch & { from: number; to: number })[] = []

  constructor(stretches: Stretch[]) {
    const joined = joinStretches(stretches)
    const longestGap = Math.max(1, activeMs(joined)) * Math.min(GAP_SHARE, ALL_GAPS_SHARE / joined.length)
    for (const { start, end } of joined) {
      const before = this.#stretches.at(-1)
      const from = before ? before.to + Math.min(longestGap, start - before.end) : 0
      this.#stretches.push({ start, end, from, to: from + end - start })
    }
    this.length = joined.length === 0 ? 0 : Math.max(1, this.#stretches.at(-1)!.to)
  }

  place(time: number): number {
    const index = partitionPoint(this.#stretches, ({ start }) => start <= time) - 1
    const stretch = this.#stretches[index]
    const next = this.#stretches[index + 1]
    if (!stretch) return 0
    if (time <= stretch.end) return stretch.from + time - stretch.start
    return next
      ? stretch.to + ((next.from - stretch.to) * (time - stretch.end)) / (next.start - stretch.end)
      : stretch.to
  }

  /** The clock time at a place, or at the end of the gap that it is in. */
  tickFrom(place: number): { at: number; time: number } | undefined {
    const stretch = this.#stretches[partitionPoint(this.#stretches, ({ to }) => to < place)]
    const at = Math.max(place, stretch?.from ?? 0)
    return stretch && { at, time: stretch.start + at - stretch.from }
  }

  gaps(): { from: number; to: number; idleMs: number }[] {
    return this.#stretches.slice(1).map(({ from, start }, index) => {
      const before = this.#stretches[index]!
      return { from: before.to, to: from, idleMs: start - before.end }
    })
  }
}
