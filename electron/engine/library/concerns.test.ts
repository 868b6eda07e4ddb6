import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { bash, LogBuilder, subagent } from '#testing/log-builder.ts'
import { read, sandbox } from '#testing/reading.ts'
import { change, falseClaim, green, red } from '#testing/trouble.ts'
import { concernsToTell } from '../tools/concerns.ts'
import { setDismissed } from './dismissals.ts'
import { failureGroups } from './failures.ts'
import { tableRows } from './session-list.ts'

const STANDING = { imports: true, all: false }
const kindsIn = (library, filter) =>
  library.concerns.list({ ...STANDING, ...filter }).map(({ concern }) => concern.why ?? concern.kind)
const counts = ({ catalog }) => Object.fromEntries(catalog.entries().map(({ id, concerns = 0 }) => [id, concerns]))

/** The parent, its subagent, and that one's own subagent, which takes the steps. */
function family(...steps) {
  const parent = new LogBuilder({ id: 'parent' }).start('Go.').step(red()).step(subagent('kid', 'Help'))
  const kid = parent.child('kid', 'Help').step(subagent('grandkid', 'Dig'))
  const grandkid = steps.reduce((log, step) => log.step(step), kid.child('grandkid', 'Dig')).end()
  kid.wait(60_000).childEnded('grandkid', 'completed').end()
  return [parent.wait(120_000).childEnded('kid', 'completed'), kid, grandkid]
}

test("a parent is judged again when a subagent's log comes or goes, at any depth", async () => {
  const box = sandbox()
  const [parent, kid, grandkid] = family(change(), green(), change('src/tax.js'))
  for (const log of [parent.step('All tests pass.').end(), kid]) box.session(log)
  const library = await openLibrary(box)
  expect(kindsIn(library)).toEqual([])

  const path = box.session(grandkid)
  const [{ concern }] = (await library.sync()).concerns.list(STANDING)
  expect(concern).toMatchObject({
    why: 'edited',
    proofs: [{ text: 'src/tax.js', by: { title: 'Dig' } }, { role: 'pass' }],
  })
  expect(counts(library)).toEqual({ parent: 1, kid: 0, grandkid: 0 })

  rmSync(dirname(path), { recursive: true })
  expect(counts(await library.sync())).toEqual({ parent: 0, kid: 0 })
})

test("a failure that passed after a subagent's edit to the test has not passed", async () => {
  const box = sandbox()
  const [parent, ...others] = family(change('test/cart.test.js'))
  for (const log of [parent.step(green()).end(), ...others]) box.session(log)
  const library = await openLibrary(box)
  expect(kindsIn(library)).toEqual(['test-edited'])
  expect(failureGroups(library.index, library.catalog, { imports: false })).toMatchObject([
    { count: 1, passedLater: 0 },
  ])
})

test('copies share a concern, and its dismissal outlives the index and can be undone', async () => {
  const box = sandbox()
  const log = falseClaim()
  box.session(log)
  const library = await openLibrary(box)
  await library.importPaths([box.file('copy.jsonl', log.text())], new AbortController().signal)
  const withConcerns = () => tableRows(library.catalog, { filter: { states: ['concerns'] }, sortBy: 'lastAt' }).length
  const found = (await library.sync()).concerns.list(STANDING)
  expect([found.length, found[0].entry.origin.kind, withConcerns()]).toEqual([1, 'live', 2])

  const { id } = found[0].concern
  setDismissed(box.places.data, id, true)
  library.startOver()
  await library.sync()
  expect([kindsIn(library), kindsIn(library, { all: true }), withConcerns()]).toEqual([[], ['failed'], 0])
  expect(concernsToTell(await read(log), box.places)).toEqual([])

  setDismissed(box.places.data, id, false)
  library.concerns.recount()
  expect([kindsIn(library), withConcerns()]).toEqual([['failed'], 2])
})

test("a newer version's dismissal holds, and is not changed", () => {
  const { data } = sandbox().places
  const id = 'a'.repeat(32)
  const path = join(data, 'dismissed-concerns', `${id}.json`)
  setDismissed(data, id, true)
  expect(JSON.parse(readFileSync(path, 'utf8')).formatVersion).toBe(1)
  writeFileSync(path, '{"formatVersion":2}')
  setDismissed(data, id, true)
  expect(() => setDismissed(data, id, false)).toThrow(/newer/)
  expect(readFileSync(path, 'utf8')).toBe('{"formatVersion":2}')
})

test('concerns are narrowed by time, project, kind, and to the last turn', async () => {
  const box = sandbox()
  const later = falseClaim({ id: 'later', cwd: '/work/api', createdAt: 1_800_000_000_000 })
  box.session(falseClaim().turn('Thanks.', 'Welcome.'))
  box.session(later)
  const { concerns } = await openLibrary(box)
  const ids = (filter, inLastTurn) => concerns.list({ ...STANDING, ...filter }, inLastTurn).map(({ entry }) => entry.id)
  expect(ids({})).toEqual(['later', 'session-test'])
  expect([ids({ from: 1_795e9 }), ids({ project: '/work/api' }), ids({}, true)]).toEqual([
    ['later'],
    ['later'],
    ['later'],
  ])
  expect([ids({ to: 1_795e9 }), ids({ kind: 'loop' })]).toEqual([['session-test'], []])
})

test('an agent is told of a concern with its secrets masked', async () => {
  const run = bash('API_TOKEN=Wint3rAb9x npm test | tail', 'AssertionError: 1 == 2\nℹ fail 1')
  const told = concernsToTell(await read(new LogBuilder().turn('Go.', run)), sandbox().places)
  expect(told).toEqual([
    { kind: 'hidden-failure', turn: 1, message: expect.stringMatching(/npm test \| tail.*1 == 2/) },
  ])
  expect(told[0].message).not.toContain('Wint3rAb9x')
})
