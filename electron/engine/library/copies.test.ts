import { cpSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { totalTokens } from '#shared/usage.ts'
import { openLibrary } from '#testing/library.ts'
import { bash, edit, exportZip, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'
import { Log } from '../log/log.ts'
import { FileHistory } from '../viewer/changed-files.ts'
import { paidBills } from './charges.ts'
import { failureGroups, occurrencesOf } from './failures.ts'
import { search } from './search.ts'
import { listItems } from './session-list.ts'
import { usageTable } from './usage.ts'

const failing = (command) => bash(command, '[exit code: 1]')
const hits = ({ index, catalog }, text) => search(index, catalog, text, { limit: 5000 }).hits
const tokens = ({ index, catalog }) =>
  paidBills(index, catalog, {}).reduce((sum, { bill }) => sum + totalTokens(bill), 0)
const failures = ({ index, catalog }, imports = false) =>
  failureGroups(index, catalog, { imports })
    .map(({ cause, kind, count, sessions }) => `${cause}: ${count} ${kind} in ${sessions}`)
    .toSorted((a, b) => a.localeCompare(b))

/** A library with some logs in DSH's home, and others in a watched folder. */
function withBackup(atHome, inBackup = []) {
  const box = sandbox()
  for (const log of atHome) box.session(log)
  for (const log of inBackup) box.file(`backup/${log.id}/${log.fileName}`, log.text())
  return openLibrary(box, [join(box.root, 'backup')])
}

async function importInto(library, ...paths) {
  const { opened } = await library.importPaths(paths, new AbortController().signal)
  await library.update()
  return opened.map(({ key }) => key)
}

describe('a session and its backup', () => {
  test('are both listed, and count once, in the home', async () => {
    const library = await withBackup([ordinary()], [ordinary()])
    const { index, catalog } = library
    const origins = catalog.entries().map(({ origin }) => origin.kind)
    expect(origins.toSorted((a, b) => a.localeCompare(b))).toEqual(['backup', 'live'])
    expect(failures(library)).toEqual(['npm test: 1 exit in 1'])
    expect(
      occurrencesOf(index, catalog, { imports: false }, failureGroups(index, catalog, { imports: false })[0]).total,
    ).toBe(1)
    for (const text of ['subtracted', 'Fix the total'])
      expect(hits(library, text)).toMatchObject([{ origin: { kind: 'live' } }])
    expect(tokens(library)).toBe(catalog.entries()[0].tokens)
  })

  test('a call that was still running in the backup has not failed', async () => {
    const running = () =>
      ordinary()
        .start('Build.')
        .step(bash('make', null, { id: 'c' }))
    const library = await withBackup([running().result('c', { output: 'linked' }).end()], [running()])
    expect(failures(library)).toEqual(['npm test: 1 exit in 1'])
  })

  test('the backup counts where it is the fuller one, and the session at home can still be messaged', async () => {
    const longer = ordinary().turn('Lint.', failing('lint'))
    const library = await withBackup([ordinary()], [longer])
    expect(failures(library)).toEqual(['lint: 1 exit in 1', 'npm test: 1 exit in 1'])
    expect(tokens(library)).toBe(tokens(await withBackup([longer])))
    expect(library.catalog.entries().map(({ origin }) => origin.kind)).toEqual(['live', 'live'])
  })

  test('where they went different ways, what they share counts once and the rest of each counts too', async () => {
    const here = ordinary().turn('Lint it.', failing('lint'), failing('npm test'))
    const there = ordinary().wait(5000).turn('Ship it.', failing('ship'), failing('npm test'))
    const library = await withBackup([here], [there])
    expect(failures(library)).toEqual(['lint: 1 exit in 1', 'npm test: 3 exit in 1', 'ship: 1 exit in 1'])
    expect(['subtracted', 'Lint it', 'Ship it'].map((text) => hits(library, text).length)).toEqual([1, 1, 1])
    const alone = await Promise.all([here, there, ordinary()].map(async (log) => tokens(await withBackup([log]))))
    expect(tokens(library)).toBe(alone[0] + alone[1] - alone[2])
  })

  test('a result counts from the copy that has it, though the other went further', async () => {
    const running = () => new LogBuilder().start('Build.').step(bash('make', null, { id: 'c' }))
    const finished = running().result('c', { output: 'no rule\n[exit code: 2]' }).end()
    const resumed = running().end({ kind: 'interrupted' }).turn('Hello.', 'Hi.').turn('Again.', 'Hi.')
    const library = await withBackup([finished], [resumed])
    expect([failures(library), hits(library, 'no rule').length]).toEqual([['make: 1 exit in 1'], 1])
  })

  test('two sessions that only share an id are two', async () => {
    const library = await withBackup([ordinary()], [ordinary({ createdAt: 1_700_000_000_000 })])
    expect(failures(library)).toEqual(['npm test: 2 exit in 2'])
  })

  test('the backup counts once the session at home is gone', async () => {
    const library = await withBackup([ordinary()], [ordinary()])
    library.catalog.delete(hits(library, 'subtracted')[0].key)
    expect([failures(library), hits(library, 'subtracted').length]).toEqual([['npm test: 1 exit in 1'], 1])
  })

  test.skipIf(!HAS_DATA)(
    'a copy of a real home, with one log converted to a newer format, changes no count',
    async () => {
      const box = sandbox()
      box.useRecordedHome()
      const countsOf = (library) => [failures(library), hits(library, 'test').length, tokens(library)]
      const alone = await openLibrary(box)
      const before = countsOf(alone)
      cpSync(box.places.home, join(box.root, 'backup'), { recursive: true })
      box.file(
        'backup/sessions/new/long/session.v3.jsonl.zstd',
        readFileSync(join(DATA, 'recorded/long-40.v3.jsonl.zstd')),
      )
      const library = await openLibrary(box, [join(box.root, 'backup')])
      expect([library.catalog.size, countsOf(library)]).toEqual([2 * alone.catalog.size + 1, before])
    },
  )
})

describe('imports of one session', () => {
  const parent = () => new LogBuilder({ id: 'parent' }).turn('Delegate.', 'Done.')
  const children = () =>
    Array.from({ length: 8 }, (_, index) =>
      new LogBuilder({ id: `child-${index}`, parentSession: 'parent', origin: 'subagent' }).turn(
        'Fix.',
        edit(`src/${index}.js`, 'a', 'b'),
        failing('make'),
      ),
    )
  const folds = ({ catalog }) =>
    listItems(catalog, { filter: { states: [] }, folds: {} })
      .filter(({ kind }) => kind === 'subagents')
      .map(({ sessions, failures: count }) => [sessions, count])

  async function editsOf({ catalog, found }, key) {
    const history = new FileHistory({
      locate: (other) => Promise.resolve({ source: found.get(other).source }),
      relatives: (other) => Promise.resolve({ children: catalog.childrenOf(other) }),
    })
    const log = await Log.open(found.get(key).source)
    await log.read({ settled: true })
    const { items } = await history.files(key, log, '').finally(() => log.close())
    return items.map(({ edits }) => edits)
  }

  test('each has all its subagents, once', async () => {
    const box = sandbox()
    for (const log of [parent(), ...children()]) {
      box.file(`plain/${log.id}/${log.fileName}`, log.text())
      box.file(`packed/${log.id}/${log.fileName}.zstd`, log.zstd())
    }
    const library = await openLibrary(box)
    await importInto(library, join(box.root, 'plain'), join(box.root, 'packed'))
    expect(folds(library)).toEqual([
      [8, 8],
      [8, 8],
    ])
    for (const { key } of library.catalog.family.roots) expect(await editsOf(library, key)).toEqual(Array(8).fill(1))
    expect(failures(library, true)).toEqual(['make: 8 exit in 8'])
  })

  test('subagents that were imported twice count once, and a lone log finds those of its export', async () => {
    const box = sandbox()
    for (const log of children()) box.file(`again/${log.id}/${log.fileName}`, log.text())
    const library = await openLibrary(box)
    const paths = [box.file('a.zip', exportZip([parent(), ...children()])), box.file('lone.jsonl', parent().text())]
    const [exported, lone] = await importInto(library, ...paths)
    expect(await editsOf(library, lone)).toEqual(Array(8).fill(1))
    await library.removeImport(lone)
    await importInto(library, join(box.root, 'again'))
    expect([folds(library), await editsOf(library, exported)]).toEqual([[[8, 8]], Array(8).fill(1)])
  })

  test('a fuller import takes nothing from the counts that leave imports out', async () => {
    const box = sandbox()
    box.session(ordinary())
    const library = await openLibrary(box)
    const before = tokens(library)
    await importInto(library, box.file('log', ordinary().turn('Lint.', failing('lint')).text()))
    expect([failures(library), tokens(library)]).toEqual([['npm test: 1 exit in 1'], before])
    expect(failures(library, true)).toEqual(['lint: 1 exit in 1', 'npm test: 1 exit in 1'])
  })
})

test('two spellings of a Windows folder are one project, and two Linux folders stay two', async () => {
  const folders = ['C:\\Work\\Shop', 'c:\\work\\shop', 'C:/work/shop/', '/work/Shop', '/work/shop']
  const logs = folders.map((cwd, index) => ordinary({ id: `s${index}`, cwd, createdAt: 1_790_000_000_000 + index }))
  const library = await withBackup([], logs)
  const { index, catalog } = library
  const expected = ['/work/Shop', '/work/shop', 'C:\\Work\\Shop']
  const usage = await usageTable(library, { by: 'project' }, { prices: [], currency: '$' })
  expect([usage.projects, usage.rows.length]).toEqual([expected, 3])
  const headings = listItems(catalog, { filter: { states: [] }, folds: {} }).filter(({ kind }) => kind === 'project')
  expect(headings.map(({ project, sessions }) => [project, sessions])).toEqual([
    ['/work/shop', 1],
    ['/work/Shop', 1],
    ['C:\\Work\\Shop', 3],
  ])
  expect(failureGroups(index, catalog, { imports: false, project: expected[2] })).toMatchObject([{ count: 3 }])
})
