import { hash } from 'node:crypto'
import { appendFileSync, closeSync, openSync, readFileSync, writeSync } from 'node:fs'
import { availableParallelism } from 'node:os'
import { expect, onTestFinished, test, vi } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { openLibrary } from '#testing/library.ts'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { age } from '#testing/sandbox.ts'
import { longSession } from '#testing/sessions.ts'
import { KEPT_TABLES } from './kept-rows.ts'
import { Library } from './library.ts'
import { progressOf } from './progress.ts'
import { search } from './search.ts'
import { SecondReader } from './second-reader.ts'
import { usageTable } from './usage.ts'

const hits = ({ index, catalog }, query) => search(index, catalog, query, { limit: 100 }).hits.length
const changes = ({ index }) => index.get('SELECT total_changes() AS rows').rows
const contents = ({ index }) =>
  Object.fromEntries(
    [...KEPT_TABLES.filter((table) => table !== 'models'), 'texts'].map((table) => [
      table,
      hash('sha1', JSON.stringify(index.all(`SELECT * FROM ${table} ORDER BY 1, 2`))),
    ]),
  )

test('a long session that grows writes only what is new, and ends as if it had been read at once', async () => {
  const box = sandbox()
  const built = longSession({ events: 16_000 }).turn('Try.', bash('make plum', 'no\n[exit code: 2]'))
  const path = box.session(built, Buffer.concat(built.takeFrames()))
  let library = await openLibrary(box)
  const { modelBytes } = progressOf(library.index, 1)
  for (const [step, output] of ['no\n[exit code: 2]', 'no\n[exit code: 2]', 'yes', 'yes'].entries()) {
    appendFileSync(path, Buffer.concat(built.turn('Again.', bash('make plum', output), 'All tests pass.').takeFrames()))
    const before = changes(library)
    await library.sync()
    expect(changes(library) - before).toBeLessThan(30)
    // Another process goes on from the stored model, which lags.
    if (step === 1) library = await openLibrary(box)
  }
  expect(progressOf(library.index, 1)).toMatchObject({ modelBytes })
  expect(hits(library, 'plum')).toBe(5)
  const grown = contents(library)
  library.startOver()
  await library.sync()
  expect(grown).toEqual(contents(library))
})

test('an edit in the middle of a long log that grows is noticed without holding up the append', async () => {
  const box = sandbox()
  const built = new LogBuilder()
  for (let turn = 0; turn < 90; turn++)
    built.turn(turn === 60 ? 'It is zqtulip.' : 'Go.', bash('ls', 'a '.repeat(50_000)))
  const path = box.session(built, built.text())
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  onTestFinished(() => vi.useRealTimers())
  const library = await openLibrary(box)
  const append = (prompt) => {
    appendFileSync(path, built.turn(prompt).text().slice(readFileSync(path).length))
    return library.sync()
  }
  await append('It grows.')
  const before = readFileSync(path)
  const file = openSync(path, 'r+')
  writeSync(file, 'xxxxxxx', before.indexOf('zqtulip'))
  closeSync(file)
  await append('A plum.')
  expect([hits(library, 'plum'), hits(library, 'zqtulip')]).toEqual([1, 1])
  vi.advanceTimersByTime(1000)
  await library.sync()
  expect([hits(library, 'plum'), hits(library, 'zqtulip')]).toEqual([1, 0])
})

test('a backlog gives the same index on two cores, totals first, as one log at a time', async () => {
  const box = sandbox()
  const alone = await openLibrary(box)
  for (let seed = 1; seed <= 220; seed++) {
    const built = longSession({ turns: 2, seed, id: `session-${seed}` })
    age(box.session(built, seed % 50 === 0 ? 'Not a log.' : undefined))
    if (seed % 20 === 0) await alone.sync()
  }
  const usage = async (library) => (await usageTable(library, { by: 'day' }, defaultSettings())).sum.total.outputTokens
  const stateOf = async (library) => ({
    entries: library.catalog.entries().toSorted((a, b) => a.key.localeCompare(b.key)),
    failures: library.index.get('SELECT count(*) AS count FROM failures').count,
    hits: search(library.index, library.catalog, 'AssertionError', { limit: 10_000 }).hits.length,
    usage: await usage(library),
  })
  const expected = await stateOf(alone)
  expect(Math.min(expected.hits, expected.usage)).toBeGreaterThan(50)
  alone.startOver()

  // In each pass the owner waits for the second thread's first log, so that both have a share.
  const helpers = new Set()
  const take = Reflect.get(SecondReader.prototype, 'take')
  vi.spyOn(SecondReader.prototype, 'take').mockImplementation(function () {
    let read = take.call(this)
    while (!read && !helpers.has(this)) read = take.call(this)
    helpers.add(this)
    return read
  })
  const library = new Library({ places: box.places, folders: [] })
  onTestFinished(() => library.index.close())
  await library.scan()
  await library.update(undefined, 'totals')
  expect([await usage(library), hits(library, 'AssertionError'), library.status.waiting]).toEqual([
    expected.usage,
    0,
    216,
  ])
  await library.update()
  expect(await stateOf(library)).toEqual(expected)
  expect([library.status.waiting, library.isBehind]).toEqual([0, false])
  expect(helpers.size).toBe(availableParallelism() > 1 ? 2 : 0)
})
