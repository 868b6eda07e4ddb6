import { expect, test } from 'vitest'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { read } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { TimelineLayout } from './timeline.ts'

async function timelineOf(built, query = {}) {
  const { session } = await read(built)
  return new TimelineLayout(session, false, new Map()).cut({ widthPx: 1000, inherited: false, ...query })
}

const inLane = ({ bars }, lane) => bars.filter((bar) => bar.lane === lane)

test('idle time between turns is folded, and a slow tool is not', async () => {
  const timeline = await timelineOf(
    new LogBuilder()
      .turn('One.', bash('make', 'ok', { ms: 120_000 }))
      .wait(3_600_000)
      .turn('Two.', 'Done.'),
  )
  expect(timeline.gaps).toMatchObject([{ idleMs: 3_600_001 }])
  const [tool] = inLane(timeline, 'tools')
  expect((tool.to - tool.from) / timeline.length).toBeGreaterThan(0.9)
})

test("a flag stands where its row's bar begins", async () => {
  const built = new LogBuilder().turn('Go.', bash('a'), bash('b'))
  const { rowId, from } = inLane(await timelineOf(built), 'tools')[1]
  expect((await timelineOf(built, { flagged: [rowId, 9999] })).flags).toEqual([from])
})

test('parallel calls are stacked, and the wait for the first token is apart from streaming', async () => {
  const timeline = await timelineOf(
    new LogBuilder().turn('Go.', { text: 'Running both of these now.', calls: [bash('a'), bash('b')] }),
  )
  expect(inLane(timeline, 'tools').map(({ track }) => track)).toEqual([0, 1])
  const [{ from, split, to }] = inLane(timeline, 'model')
  expect(from < split && split < to).toBe(true)
})

test('a long session is cut to its pixels, and its one failure stays in sight', async () => {
  const built = new LogBuilder()
  for (let turn = 0; turn < 2000; turn++) built.turn('Go.', bash('make', turn === 1234 ? '[exit code: 2]' : 'ok'))
  const timeline = await timelineOf(built, { widthPx: 300 })
  expect(inLane(timeline, 'tools').length).toBeLessThan(300)
  expect(inLane(timeline, 'tools').filter(({ tone }) => tone === 'failed')).toHaveLength(1)
  expect(timeline.marks).toHaveLength(1)
})

test('a log without times has nothing drawn', async () => {
  expect(
    await timelineOf(
      ordinary()
        .text()
        .replace(/"time0?":\d+,/g, ''),
    ),
  ).toMatchObject({ length: 0, bars: [] })
})
