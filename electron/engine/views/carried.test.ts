import { expect, test } from 'vitest'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { read, readPath } from '#testing/reading.ts'
import { HAS_DATA, recordedCases } from '#testing/sandbox.ts'
import { carriedBy } from './carried.ts'
import { contextAt } from './context-size.ts'

const SETTINGS = { prices: [], currency: '$' }
const sum = (values) => values.reduce((total, value) => total + value, 0)
const offer = (log, ...names) =>
  log.event('request/header', {
    header: { config: { model: 'deepseek-v4-flash' }, tools: names.map((name) => ({ name })) },
  })

test.each([0, 4])('in format %i, a thing is carried until something takes its place', async (version) => {
  const built = offer(new LogBuilder({ version }), 'bash', 'idle')
  const seqOf = (type, nth) => built.rows.filter((row) => row.type === type).at(nth).seq
  built.turn('One.', bash('ls', 'x'.repeat(4000)), 'First.').turn('Two.', 'Second.')
  built.compact('Summary.', seqOf('user/message', 0), seqOf('assistant/message', 1))
  offer(built, 'bash').turn('Three.', 'Third.')
  const { requests, items, tools, cost } = await carriedBy(await read(built), 100, SETTINGS)
  expect(requests).toBe(4)
  expect(items[0]).toMatchObject({ role: 'tool', source: 'bash', tokens: 1000, requests: 2, carried: 2000 })
  const times = Object.fromEntries(items.map((item) => [item.preview || item.role, item.requests]))
  expect(times).toMatchObject({ 'One.': 3, 'First.': 1, 'Two.': 2, 'Summary.': 1, 'Three.': 1, tools: 4 })
  expect(times['Third.']).toBeUndefined()
  expect(tools).toEqual([
    { name: 'bash', tokens: 4, carried: 16, calls: 1 },
    { name: 'idle', tokens: 4, carried: 12, calls: 0 },
  ])
  expect(cost.money.$).toBeGreaterThan(0)
  expect(sum(items.map((item) => item.cost.money.$))).toBeCloseTo(cost.money.$, 12)
})

test("a fork carries what it inherited in its own requests, and not in its parent's", async () => {
  const parent = offer(new LogBuilder(), 'bash').turn('One.', bash('ls', 'a'), 'First.')
  const fork = new LogBuilder({ id: 'fork' }).inherit(parent).turn('Two.', 'Second.')
  const { requests, items, tools } = await carriedBy(await read(fork), 100, SETTINGS)
  expect([requests, items.find(({ preview }) => preview === 'One.').requests, tools[0].calls]).toEqual([1, 1, 0])
})

test.skipIf(!HAS_DATA)(
  'the 40-turn session used 6 of 25 tools, whose definitions end as 45% of its context',
  async () => {
    const log = await readPath(recordedCases().find((row) => Object.values(row).includes('long-40')).path)
    const { items, tools } = await carriedBy(log, 1, SETTINGS)
    expect([tools.filter(({ calls }) => calls > 0).length, tools.length]).toEqual([6, 25])
    expect(items).toMatchObject([{ role: 'tools', requests: 121 }])
    const { tokens } = await contextAt(log, undefined, 1)
    expect(tokens.tools / sum(Object.values(tokens))).toBeCloseTo(0.45, 2)
  },
)
