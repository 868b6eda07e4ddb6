import {
  appendFileSync,
  closeSync,
  mkdirSync,
  openSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { longSession, ordinary } from '#testing/sessions.ts'
import { age } from '#testing/sandbox.ts'
import { Log } from '../log/log.ts'
import { failureGroups } from './failures.ts'
import { Library } from './library.ts'
import { search } from './search.ts'
import { listItems, tableRows } from './session-list.ts'

const titles = ({ catalog }) =>
  catalog
    .entries()
    .map(({ title }) => title)
    .toSorted((a, b) => a.localeCompare(b))
const hits = ({ index, catalog }, text) => search(index, catalog, text, { limit: 50 }).hits
const named = (id, header) => new LogBuilder({ id, ...header }).title(id).turn(`Prompt of ${id}.`, 'Done.')

function watchOpens() {
  const opens = vi.spyOn(Log, 'open')
  onTestFinished(() => opens.mockRestore())
  return opens
}

describe('discovery', () => {
  test('the highest generation wins, and other files are ignored', async () => {
    const box = sandbox()
    const folder = dirname(box.session(named('a', { version: 0 }).title('stale')))
    box.session(named('a', { version: 3 }).title('current'))
    for (const name of ['session.lock', 'session.v4.jsonl.zstd.1f.tmp']) writeFileSync(join(folder, name), 'x')
    expect(titles(await openLibrary(box))).toEqual(['current'])
  })

  test('added folders are searched, and a session reached twice is listed once', async () => {
    const box = sandbox()
    box.session(named('at home'))
    box.file('backup/2026/x/session.v4.jsonl', named('in backup').text())
    symlinkSync(box.places.home, join(box.root, 'backup/link'))
    expect(titles(await openLibrary(box, [join(box.root, 'backup'), box.places.home]))).toEqual([
      'at home',
      'in backup',
    ])
  })

  test('the newest session is read first', async () => {
    const box = sandbox()
    const paths = [30, 10, 20].map((minutes) => age(box.session(named(`s${minutes}`)), minutes))
    const opens = watchOpens()
    await openLibrary(box)
    expect(opens.mock.calls.map(([{ path }]) => path)).toEqual([paths[1], paths[2], paths[0]])
  })
})

describe('keeping current', () => {
  test('after a restart, only the changed log is read, and of a long one only its new bytes', async () => {
    const box = sandbox()
    const built = ordinary()
    for (let turn = 0; turn < 20; turn++) built.turn('Padding.', 'x'.repeat(90_000))
    const path = box.session(built, Buffer.concat(built.takeFrames()))
    box.session(named('other'))
    await openLibrary(box)

    const { size } = statSync(path)
    appendFileSync(path, Buffer.concat(built.turn('An afterthought.', 'Noted.').takeFrames()))
    const opens = watchOpens()
    const starts = []
    const read = vi.spyOn(Log.prototype, 'read').mockImplementation(function (options) {
      starts.push(this.reading.byteOffset)
      read.mockRestore()
      return this.read(options)
    })
    const library = await openLibrary(box)
    expect(opens).toHaveBeenCalledTimes(1)
    expect(starts).toEqual([size])
    expect(library.catalog.entries().find(({ id }) => id === built.id)).toMatchObject({ turns: 23, findings: [] })
    expect([hits(library, 'afterthought').length, hits(library, 'subtracted').length]).toEqual([1, 1])
  })

  test('a result that comes later settles its call, and can be found', async () => {
    const box = sandbox()
    const built = new LogBuilder().start('Go.').step(bash('make', null, { id: 'c' }))
    const path = box.session(built, Buffer.concat(built.takeFrames()))
    const library = await openLibrary(box)
    expect(failureGroups(library.index, library.catalog, { imports: false })).toMatchObject([{ kind: 'no-result' }])
    appendFileSync(path, Buffer.concat(built.result('c', { output: 'linked' }).takeFrames()))
    await library.sync()
    expect([failureGroups(library.index, library.catalog, { imports: false }), hits(library, 'linked').length]).toEqual(
      [[], 1],
    )
  })

  test('a rewritten log loses its old text, and a deleted one leaves', async () => {
    const box = sandbox()
    box.session(ordinary())
    const library = await openLibrary(box)
    const path = box.session(new LogBuilder().turn('Something else.', 'Yes.'))
    await library.sync()
    expect([hits(library, 'subtracted'), failureGroups(library.index, library.catalog, { imports: false })]).toEqual([
      [],
      [],
    ])
    rmSync(dirname(path), { recursive: true })
    await library.sync()
    expect([library.catalog.size, library.index.all('SELECT id FROM texts')]).toEqual([0, []])
  })

  test('an unreadable file is listed with the reason, and left alone until it changes', async () => {
    const box = sandbox()
    box.session(named('good'))
    box.session(named('bad'), 'Not a log at all.\n')
    mkdirSync(join(box.places.home, 'sessions/p/odd/session.jsonl'), { recursive: true })
    const library = await openLibrary(box)
    const reasons = () => Object.fromEntries(library.catalog.entries().map(({ id, problem }) => [id, problem?.reason]))
    expect(reasons()).toEqual({ good: undefined, bad: 'not-a-log', odd: 'not-a-file' })
    const opens = watchOpens()
    await library.sync()
    expect(opens).not.toHaveBeenCalled()
    box.session(named('bad'))
    await library.sync()
    expect(reasons().bad).toBeUndefined()
  })

  test('a torn tail is damage only once its file has been still for a while', async () => {
    const box = sandbox()
    age(box.session(ordinary(), ordinary().zstd().subarray(0, -5)), 0)
    const library = await openLibrary(box)
    expect(library.catalog.entries()[0].findings).toEqual([])
    vi.setSystemTime(Date.now() + 60_000)
    onTestFinished(() => vi.useRealTimers())
    expect((await library.sync()).catalog.entries()[0].findings).toEqual(['torn-tail'])
  })

  test.each([
    ['from its first byte', 0],
    ['in its pages', 4096],
  ])('an index damaged %s rebuilds itself', async (_where, offset) => {
    const box = sandbox()
    box.session(ordinary())
    ;(await openLibrary(box)).index.close()
    const path = join(
      box.places.data,
      'index',
      readdirSync(join(box.places.data, 'index')).find((name) => name.endsWith('.sqlite')),
    )
    const file = openSync(path, 'r+')
    writeSync(file, Buffer.alloc(statSync(path).size - offset, 0x55), 0, undefined, offset)
    closeSync(file)
    expect(hits(await openLibrary(box), 'subtracted')).toHaveLength(1)
  })

  test.each([
    ['the folder is deleted', (folder) => rmSync(folder, { recursive: true })],
    [
      'its lock is damaged',
      (folder) =>
        writeFileSync(
          join(
            folder,
            readdirSync(folder).find((name) => name.endsWith('.lock')),
          ),
          'junk'.repeat(100),
        ),
    ],
  ])('indexing goes on after %s', async (_what, harm) => {
    const box = sandbox()
    box.session(named('before'))
    const library = await openLibrary(box)
    harm(join(box.places.data, 'index'))
    box.session(named('after'))
    expect(titles(await library.sync())).toEqual(['after', 'before'])
  })

  test('without a usable index folder, sessions are still listed, and the reason is given until it is gone', async () => {
    const box = sandbox()
    box.session(named('a'))
    const obstacle = box.file('data/index', 'in the way')
    const library = await openLibrary(box)
    expect([titles(library), library.status.problems]).toMatchObject([['a'], [{ code: 'STORAGE_FAILED' }]])

    const opens = watchOpens()
    expect([titles(await library.sync()), opens.mock.calls]).toEqual([['a'], []])
    rmSync(obstacle)
    expect([titles(await library.sync()), library.status.problems]).toEqual([['a'], []])
    opens.mockClear()
    expect([titles(await openLibrary(box)), opens.mock.calls]).toEqual([['a'], []])
  })

  test("a look at another home leaves this one's index alone", async () => {
    const box = sandbox()
    box.session(named('a'))
    await openLibrary(box)
    await openLibrary({ places: { ...box.places, homes: [join(box.root, 'other')] } })
    const opens = watchOpens()
    expect([titles(await openLibrary(box)), opens.mock.calls]).toEqual([['a'], []])
  })

  test('a new session does not wait for a long one', async () => {
    const box = sandbox()
    age(box.session(longSession({ events: 60_000, id: 'long' })), 60)
    const library = new Library({ places: box.places, folders: [] })
    onTestFinished(() => library.index.close())
    await library.scan()
    const updating = library.update()
    box.session(named('new'))
    await library.scan()
    await vi.waitUntil(() => titles(library).includes('new'), { interval: 1, timeout: 30_000 })
    expect(library.isBehind).toBe(true)
    expect(library.status.waiting).toBeGreaterThan(0)
    await updating
    expect(library.isBehind).toBe(false)
    expect(library.status.waiting).toBe(0)
  })

  test('two libraries that start at once both end with everything, once', async () => {
    const box = sandbox()
    for (let index = 0; index < 40; index++) box.session(ordinary({ id: `s${index}` }))
    for (const library of await Promise.all([openLibrary(box), openLibrary(box)]))
      expect(hits(library, 'subtracted')).toHaveLength(40)
  })
})

describe('the list', () => {
  async function family() {
    const box = sandbox()
    const parent = named('parent')
    const logs = [
      parent,
      new LogBuilder({ id: 'fork' }).inherit(parent).title('fork'),
      named('helper', { parentSession: 'parent', origin: 'subagent' }).turn('Try.', bash('make', '[exit code: 2]')),
      named('orphan', { parentSession: 'gone', cwd: '/work/api', createdAt: 1_700_000_000_000 }),
      named('hen', { parentSession: 'egg', cwd: '/work/farm', createdAt: 1_600_000_000_000 }),
      named('egg', { parentSession: 'hen', cwd: '/work/farm', createdAt: 1_600_000_000_000 }),
    ]
    for (const log of logs) box.session(log)
    return (await openLibrary(box)).catalog
  }
  const outline = (catalog, filter) =>
    listItems(catalog, { filter: { states: [], ...filter }, folds: {} }).map(
      (item) => item.project ?? `${'-'.repeat(item.depth)}${item.entry?.title ?? 'subagents'}`,
    )

  test('groups by project and nests children, with orphans and circles shown too', async () => {
    expect(outline(await family())).toEqual([
      '/work/shop',
      'parent',
      '-subagents',
      '-fork',
      '/work/api',
      'orphan',
      '/work/farm',
      'egg',
      '-hen',
    ])
  })

  test('a filter shows a matching child under its parent', async () => {
    const catalog = await family()
    expect(outline(catalog, { states: ['failures'] })).toEqual(['/work/shop', 'parent', '-subagents', '-helper'])
    expect(outline(catalog, { from: 1_650_000_000_000, to: 1_750_000_000_000 })).toEqual(['/work/api', 'orphan'])
  })

  test('the table sorts by any count', async () => {
    const catalog = await family()
    const first = (sortBy, descending) => tableRows(catalog, { filter: { states: [] }, sortBy, descending })[0].title
    expect([first('failures', true), first('turns', false), first('tokens', true)]).toEqual([
      'helper',
      'fork',
      'helper',
    ])
  })
})
