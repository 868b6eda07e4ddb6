import { expect, test } from 'vitest'
import type { Bar, Timeline } from '#shared/session.ts'
import { centred, clampRange, Geometry, LABEL_PX, zoomed, type Range } from './geometry.ts'

const bar = (from: number, to: number, tone?: string): Bar => ({ lane: 'tools', track: 0, from, to, tone }) as Bar

/** Ten seconds on a thousand pixels. */
function geometryOf(bars: Bar[], range?: Range): Geometry {
  const tracks = { turns: 1, model: 1, tools: 1, subagents: 0, context: 0 }
  return new Geometry({ length: 10_000, tracks, bars } as Timeline, range, LABEL_PX + 1000)
}

test('a time and its pixel lead to each other at any zoom', () => {
  const geometry = geometryOf([], [2000, 4000])
  expect([geometry.x(2500), geometry.at(LABEL_PX + 250)]).toEqual([LABEL_PX + 250, 2500])
})

test('lanes of subagents and context take room only when there are some', () => {
  expect([...geometryOf([]).lanes.keys()]).toEqual(['turns', 'model', 'tools'])
})

test('an instant at the very end can be seen, and a bar far past the edges is cut to them', () => {
  expect(geometryOf([]).box(bar(10_000, 10_000))).toMatchObject({ x: LABEL_PX + 998, width: 2 })
  expect(geometryOf([], [5000, 5020]).box(bar(0, 10_000)).width).toBeLessThan(1020)
})

test('of the bars under the pointer a failure wins, and a near miss counts', () => {
  const [failed, later] = [bar(1000, 2000, 'failed'), bar(1500, 3000)]
  const geometry = geometryOf([failed, later])
  const at = (x: number): Bar | undefined => geometry.barAt(LABEL_PX + x, geometry.lanes.get('tools')!.y + 2)
  expect([at(170), at(250), at(301), at(320)]).toEqual([failed, later, later, undefined])
})

test('a range stays inside the session at its own length, and the whole is no range', () => {
  expect(clampRange([-50, 50], 1000)).toEqual([0, 100])
  expect(clampRange(centred([0, 100], 990), 1000)).toEqual([900, 1000])
  expect(clampRange([-1, 1000], 1000)).toBeUndefined()
})

test('zooming keeps the time under the pointer where it is, and ends at 20 ms', () => {
  expect(zoomed([0, 1000], 200, 0.5)).toEqual([100, 600])
  expect(zoomed([0, 1000], 0, 1e-9)).toEqual([0, 20])
})
