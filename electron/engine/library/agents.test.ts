import { globSync, readFileSync, statSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import {
  ClaudeBuilder,
  CodexBuilder,
  CREDENTIAL,
  OPENCODE_DB,
  OpencodeBuilder,
  opencodeDatabase,
} from '#testing/agent-builders.ts'
import { openLibrary } from '#testing/library.ts'
import { sandbox } from '#testing/reading.ts'
import { storedText } from '../log/databases.ts'
import { reportFile } from '../report/report-file.ts'
import { Follower } from '../viewer/follower.ts'
import { lastRound } from '../views/round.ts'
import { agentsIn } from './discovery.ts'
import { failureGroups } from './failures.ts'
import { search } from './search.ts'

const SIGNAL = new AbortController().signal

const hits = ({ index, catalog }, text) => search(index, catalog, text, { limit: 50 }).hits.length
const titles = ({ catalog }) => catalog.entries().map(({ title }) => title)

function liveDatabase(box) {
  const path = join(box.root, OPENCODE_DB)
  const db = opencodeDatabase(path)
  onTestFinished(() => db.close())
  return { db, path }
}

/** A session and its subagent of each agent, where that agent keeps them. */
function homeOfThree() {
  const box = sandbox()
  const { db, path } = liveDatabase(box)
  for (const built of [new CodexBuilder(), new ClaudeBuilder({ id: crypto.randomUUID() }), new OpencodeBuilder()]) {
    const child = built.prompt('Mend the cart').bash('make', 'boom', 2).delegate('Count').answer('Three')
    for (const one of [built.report('Three').answer('Done'), child]) {
      if (one.saveIn) one.saveIn(db)
      else box.file(one.path, one.text())
    }
  }
  return { box, db, path }
}

async function withOffersTaken(box) {
  const library = await openLibrary(box)
  library.folders = library.status.offers.map(({ folder }) => folder)
  return library.sync()
}

test("each agent's folder is offered, and read only once it is added", async () => {
  const { box } = homeOfThree()
  const above = await openLibrary(box, [box.root])
  expect([titles(above), above.status.offers.map(({ agent }) => agent)]).toEqual([
    [],
    ['Codex', 'opencode', 'Claude Code'],
  ])
  const library = await withOffersTaken(box)
  const { roots, children } = library.catalog.family
  expect(roots.map(({ origin }) => String(origin.agent)).toSorted()).toEqual(['claude', 'codex', 'opencode'])
  for (const { key } of roots) expect(children.get(key)).toMatchObject([{ kind: 'subagent', title: 'counter' }])
  expect(hits(library, 'boom')).toBeGreaterThanOrEqual(3)
  expect(failureGroups(library.index, library.catalog, {}).reduce((sum, { count }) => sum + count, 0)).toBe(3)
  expect(library.status).toMatchObject({ offers: [], problems: [] })
})

test('a claim that no run bears out is a concern in each of them', async () => {
  const box = sandbox()
  for (const built of [new CodexBuilder(), new ClaudeBuilder({ id: crypto.randomUUID() }), new OpencodeBuilder()]) {
    built.prompt('Go').bash('npm test', 'FAIL cart', 1).edit('cart.js', 'a', 'b').bash('ls').answer('All tests pass.')
    if (built.saveIn) built.saveIn(liveDatabase(box).db)
    else box.file(built.path, built.text())
  }
  const { catalog } = await withOffersTaken(box)
  expect(catalog.entries().map(({ concerns }) => concerns)).toEqual([1, 1, 1])
})

test('their folders are where the environment says', () => {
  const env = { CODEX_HOME: '/a', CLAUDE_CONFIG_DIR: '/b', XDG_DATA_HOME: '/c' }
  expect(agentsIn(env).map(({ folder }) => folder)).toEqual(
    expect.arrayContaining(['/a/sessions', '/b/projects', '/c/opencode']),
  )
})

test("a Codex session has the latest title in Codex's index", async () => {
  const box = sandbox()
  const built = new CodexBuilder().turn('Go', 'Done')
  const name = (...names) => names.map((thread_name) => `${JSON.stringify({ id: built.id, thread_name })}\n`).join('')
  box.file(built.path, built.text())
  const library = await withOffersTaken(box)
  expect(titles(library)).toEqual(['Go'])
  box.file('.codex/session_index.jsonl', name('First', 'Renamed'))
  expect([titles(await library.sync()), hits(library, 'renamed')]).toEqual([['Renamed'], 1])
})

test("no credential in opencode's database reaches the data folder, and the database is left as it was", async () => {
  const { box, db, path } = homeOfThree()
  db.exec(`PRAGMA wal_checkpoint; UPDATE account SET refresh_token = '${CREDENTIAL}-again'`)
  box.file(join(dirname(OPENCODE_DB), 'auth.json'), JSON.stringify({ key: CREDENTIAL }))
  const files = [path, `${path}-wal`]
  const before = files.map((file) => readFileSync(file))
  expect(before.map((bytes) => bytes.includes(CREDENTIAL))).toEqual([true, true])

  const library = await withOffersTaken(box)
  const dropped = await library.importPaths([...files, box.file('renamed.jsonl', before[0]), dirname(path)], SIGNAL)
  expect([dropped.opened, dropped.refused.length]).toEqual([[], 4])
  await library.sync()
  const report = await reportFile({ path: join(path, 'ses_main') }, { limit: 10, salvage: false })
  expect(report.counts.toolCalls).toBe(2)

  const ours = globSync('**/*', { cwd: box.places.data }).map((name) => join(box.places.data, name))
  const kept = Buffer.concat(ours.filter((file) => statSync(file).isFile()).map((file) => readFileSync(file)))
  expect([kept.includes('ses_main'), kept.includes('quokka')]).toEqual([true, false])
  expect(files.map((file, index) => readFileSync(file).equals(before[index]))).toEqual([true, true])
})

test("opencode's sessions are followed as their rows change, and go when they are deleted", async () => {
  const box = sandbox()
  const { db, path } = liveDatabase(box)
  const built = new OpencodeBuilder().prompt('Go').bash('make', 'boom', 2)
  const { state } = built.messages[1].parts[1]
  state.status = 'running'
  built.saveIn(db)
  const library = await withOffersTaken(box)
  const [{ origin, path: file }] = library.catalog.entries()
  const follower = new Follower({ file, origin }, { onChange() {}, onWrite() {}, onBusy() {}, async onOpen() {} })
  onTestFinished(() => follower.close())
  expect([hits(library, 'boom'), (await follower.current).log.session.header.id]).toEqual([0, 'ses_main'])

  state.status = 'completed'
  built.answer('It is broken').saveIn(db)
  await library.scan([file])
  await library.update()
  expect([hits(library, 'boom'), library.catalog.entries()[0].ending]).toEqual([1, 'completed'])
  await vi.waitUntil(async () => lastRound((await follower.current).log).final?.text === 'It is broken', 20_000)

  built.messages[2].parts[2].text = 'It is mended'
  built.tick()
  built.saveIn(db)
  await library.sync()
  expect([hits(library, 'broken'), hits(library, 'mended')]).toEqual([0, 1])
  db.exec('DELETE FROM session')
  await library.scan([path])
  await library.update()
  expect(titles(library)).toEqual([])
})

test('a session that opencode goes on with only gains lines', () => {
  const { db, path } = liveDatabase(sandbox())
  const built = new OpencodeBuilder().turn('Go', 'Done').saveIn(db)
  const before = String(storedText(join(path, built.id)))
  built.messages[0].info.summary = { diffs: ['later'] }
  built.turn('More', 'Done').saveIn(db)
  const after = String(storedText(join(path, built.id)))
  expect([after.startsWith(before), after.length > before.length]).toEqual([true, true])
})

test('a database that cannot be read is a problem that names it', async () => {
  const box = sandbox()
  const path = box.file(OPENCODE_DB, 'Not a database, though it has the name of one.')
  expect((await withOffersTaken(box)).status.problems).toMatchObject([{ reason: 'unreadable', name: path }])
})

test('a dropped folder gives its transcripts and exports, each subagent under its parent', async () => {
  const box = sandbox()
  for (const built of [new ClaudeBuilder().prompt('Go'), new OpencodeBuilder().prompt('Go')]) {
    for (const one of [built.delegate('Count'), built]) box.file(`in/${one.path ?? `${one.id}.json`}`, one.text())
  }
  const library = await openLibrary(box)
  expect((await library.importPaths([join(box.root, 'in')], SIGNAL)).refused).toEqual([])
  await library.update()
  expect([library.catalog.family.roots.length, library.catalog.family.parents.size]).toEqual([2, 2])
})
