import { readdirSync, readFileSync } from 'node:fs'
import { expect, onTestFinished, test, vi } from 'vitest'
import { fail } from '#shared/errors.ts'
import { Sandbox } from '#testing/sandbox.ts'
import { SettingsStore } from '../settings/settings-store.ts'
import { LimitWatch } from './limit-watch.ts'

const WAIT = { timeout: 20_000 }

function setUp() {
  const box = new Sandbox()
  onTestFinished(() => box.remove())
  const store = new SettingsStore(box.places.data)
  store.set('sessionLimit', '5')
  const session = { dollars: 0, promptedAt: 0, stop: vi.fn(() => Promise.resolve(true)) }
  let looks = 0
  const work = {
    now: () => Promise.resolve({ running: ['a'], queued: [], hears: { dsh: true, herdr: true } }),
    spenders() {
      looks++
      const cost = { money: { $: session.dollars }, unpricedRequests: 0, unpricedTokens: 0 }
      const { promptedAt } = session
      return Promise.resolve([{ id: 'a', key: 'a', runsIn: 'dsh', memberIds: ['a'], cost, promptedAt }])
    },
    stop: session.stop,
  }
  function start() {
    const watch = new LimitWatch(
      box.places.data,
      () => store.values,
      work,
      () => {},
    )
    async function spend(dollars) {
      const before = looks
      session.dollars = dollars
      watch.hear({ kind: 'library-changed' })
      await vi.waitFor(() => expect(looks).toBeGreaterThan(before), WAIT)
      return watch.records.map(({ outcome }) => outcome)
    }
    return { watch, spend }
  }
  return { box, store, session, start }
}

test('a stop, and going on after it, outlast a restart', async () => {
  const { session, start } = setUp()
  expect(await start().spend(5)).toEqual(['stopped'])
  const held = start()
  expect(await held.spend(5)).toEqual(['stopped'])
  expect(await held.spend(5.1)).toEqual(['stopped', 'stopped'])
  session.promptedAt = Date.now()
  const { spend } = start()
  await spend(6)
  await spend(7)
  expect(session.stop).toHaveBeenCalledTimes(2)
})

test('a stop that fails is recorded as that, with its cause', async () => {
  const { session, start } = setUp()
  session.stop.mockImplementation(() => Promise.try(() => fail('still-running')))
  const { watch, spend } = start()
  await spend(5)
  await spend(6)
  expect(session.stop).toHaveBeenCalledTimes(2)
  expect(watch.records).toMatchObject([{ outcome: 'not-stopped', problem: { reason: 'still-running' } }])
})

test.each(['{"sessionLimit": "5,00"}', '{"sessionLim'])(
  'the limit stays in force with the settings %s',
  async (text) => {
    const { box, start } = setUp()
    await start().spend(1)
    box.file('data/settings.json', text)
    expect(await start().spend(5)).toEqual(['stopped'])
  },
)

test('a limit is a number or a text in the file, and a slip is refused by name', () => {
  const { box, store } = setUp()
  expect(() => store.set('dayLimit', '1,500')).toThrow('no commas')
  box.file('data/settings.json', '{"dayLimit": 2.5}')
  expect([store.values.dayLimit, store.problem]).toEqual(['2.5', undefined])
})

test('a damaged record is kept aside, and a newer one is left alone; the limit holds with both', async () => {
  const { box, start } = setUp()
  box.file('data/limits.json', '{"cut')
  expect(await start().spend(5)).toEqual(['stopped'])
  expect(readdirSync(box.places.data)).toContainEqual(expect.stringMatching(/^limits\.unreadable-/))

  const path = box.file('data/limits.json', '{"formatVersion": 2}')
  const { watch, spend } = start()
  expect(await spend(5)).toEqual(['stopped'])
  expect(readFileSync(path, 'utf8')).toBe('{"formatVersion": 2}')
  expect(await watch.checks()).toMatchObject([{ status: 'fail', problem: { reason: 'newer-data' } }])
})
