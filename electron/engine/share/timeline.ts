import { isStanding } from '#shared/concerns.ts'
import { compact } from '#shared/figures.ts'
import type { Bar, Lane } from '#shared/session.ts'
import { TimelineLayout } from '../views/timeline.ts'
import { spansOf, type Part } from './builder.ts'
import type { Chart } from './document.ts'
import type { Handover } from './family.ts'

/** Bars that would share a pixel at this width are merged. */
const WIDTH_PX = 800
const TONES = {
  plain: undefined,
  running: undefined,
  benign: 'quiet',
  damage: 'unsure',
  unsure: 'unsure',
  failed: 'failed',
} as const

/** Undefined for a log without times. A bar names no command or path: it leads to the row that does. */
export function chartOf(handover: Handover): Chart | undefined {
  const { builder, family, profiles } = handover
  const { root } = family
  const { session } = root.log
  const layout = new TimelineLayout(session, false, root.children)
  const { length, bars, tracks, gaps, ticks, maxContextTokens } = layout.cut({ widthPx: WIDTH_PX, inherited: false })
  if (bars.length === 0 || length === 0) return undefined

  function labelOf({ lane, rowId, durationMs, value }: Bar): Part[] {
    const row = session.rows[rowId]!
    const turn = row.turn !== undefined && builder.label('turn', { turn: row.turn })
    if (value !== undefined) return [turn, builder.label('tokens', { value: builder.text(compact(value)) })]
    const isCall = lane === 'tools' && row.kind === 'call'
    const outcome = isCall && row.outcome !== 'ok' && builder.outcome(row.outcome)
    return [turn, isCall && builder.text(row.tool), outcome, builder.duration(durationMs)]
  }

  const byLane = Map.groupBy(bars, ({ lane }): Lane => lane)
  return {
    kind: 'timeline',
    lanes: Array.from(byLane, ([lane, inLane]) => ({
      lane,
      label: builder.word('lanes', lane),
      tracks: tracks[lane],
      bars: inLane.map((bar) => ({
        from: bar.from / length,
        to: bar.to / length,
        track: bar.track,
        height: bar.value === undefined ? 1 : bar.value / Math.max(1, maxContextTokens),
        tone: TONES[bar.tone],
        row: handover.subagentAt(bar.childKey ?? '') ?? handover.near(root, bar.rowId),
        label: spansOf(...labelOf(bar)),
      })),
    })),
    gaps: gaps.map(({ from, to, idleMs }) => ({
      from: from / length,
      to: to / length,
      label: builder.label('idle', { duration: builder.duration(idleMs) || undefined }),
    })),
    flags: profiles
      .get(root.key)!
      .concerns.filter(isStanding)
      .flatMap((concern) => {
        const at = layout.placeOf(concern.rowId)
        const row = handover.near(root, concern.rowId)
        return at === undefined ? [] : { at: at / length, row, label: builder.headline(concern) }
      }),
    ticks: ticks.map(({ at, time }, index) => ({
      at: at / length,
      label: builder.clock(time, ticks[index - 1]?.time),
    })),
  }
}
