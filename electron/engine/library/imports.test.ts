import { createHash } from 'node:crypto'
import { appendFileSync, readdirSync, readFileSync, rmSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { zipSync } from 'fflate'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { exportZip, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { age } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'
import { Follower } from '../viewer/follower.ts'
import { imageUrl } from '../viewer/images.ts'
import { importDetails } from './import-details.ts'
import { importAt } from './import-records.ts'

const SIGNAL = new AbortController().signal
const titles = ({ catalog }) =>
  catalog
    .entries()
    .map(({ title, problem }) => title ?? problem.reason)
    .toSorted((a, b) => a.localeCompare(b))
const named = (id, header) => new LogBuilder({ id, ...header }).title(id).turn(`Prompt of ${id}.`, 'Done.')
const childOf = (parentSession, id = 'child') => named(id, { parentSession, origin: 'subagent' })
const kept = (box) => readdirSync(join(box.places.data, 'imports'))

async function importInto(library, ...paths) {
  const result = await library.importPaths(paths, SIGNAL)
  await library.update()
  return result
}

function locationOf({ imports: { folder } }, key) {
  const { source, origin } = importAt(folder, key)
  return { source, origin, imports: folder, key }
}

function follow(location) {
  const follower = new Follower(location, { onChange() {}, onWrite() {}, onBusy() {}, async onOpen() {} })
  onTestFinished(() => follower.close())
  return follower
}

const shownBy = async (follower) => {
  const { log, source } = await follower.current
  return { turns: log.session.totals.turns, path: source.path, isWhole: !follower.progress.reading }
}
const shows = (follower, facts) =>
  vi.waitFor(async () => expect(await shownBy(follower)).toMatchObject({ isWhole: true, ...facts }), 20_000)

describe('a drop', () => {
  test('an export is copied, known again under another name, kept apart from its original, and removable', async () => {
    const box = sandbox()
    box.session(named('root'))
    const zip = exportZip([named('root'), named('child', { parentSession: 'root', origin: 'subagent' })])
    const library = await openLibrary(box)
    const [{ key }] = (await importInto(library, box.file('a.zip', zip))).opened
    rmSync(join(box.root, 'a.zip'))
    expect((await importInto(library, box.file('b.zip', zip))).opened).toMatchObject([{ key, state: 'known' }])
    expect(titles(await openLibrary(box))).toEqual(['child', 'root', 'root'])
    expect([...library.catalog.family.parents.values()]).toMatchObject([{ key }])
    await library.removeImport(key)
    expect([titles(await library.sync()), readdirSync(join(box.places.data, 'imports'))]).toEqual([['root'], []])
  })

  test('a folder gives its logs, and what is refused leaves nothing', async () => {
    const box = sandbox()
    box.file('drop/x/session.jsonl', named('stale', { version: 0 }).text())
    box.file('drop/x/session.v4.jsonl', named('current').text())
    box.file('drop/data.jsonl', '{"a":1}\n')
    box.file('drop/readme.txt', 'hello')
    const library = await openLibrary(box)
    expect((await importInto(library, join(box.root, 'drop'))).refused).toMatchObject([{ reason: 'other-json' }])
    expect([titles(library), readdirSync(join(box.places.data, 'imports')).length]).toEqual([['current'], 1])
  })

  test("a ZIP's entry names never become paths", async () => {
    const box = sandbox()
    const evil = Buffer.from(named('evil').text())
    const library = await openLibrary(box)
    await importInto(
      library,
      box.file(
        'in/a.zip',
        exportZip([named('root')], { '../../../session.jsonl': evil, [`${box.root}/x/session.jsonl`]: evil }),
      ),
    )
    expect(readdirSync(box.root, { recursive: true }).filter((path) => path.endsWith('.jsonl'))).toEqual([])
    expect(titles(library)).toContain('root')
  })

  test('a live log opens where it is, also through a link, and one past a limit is not kept', async () => {
    const box = sandbox()
    const path = box.session(named('live'))
    symlinkSync(box.places.home, join(box.root, 'link'))
    const library = await openLibrary(box)
    const huge = box.file('huge', `{${' '.repeat(33 * 1024 * 1024)}}\n${ordinary().text()}`)
    const { opened, refused } = await importInto(library, path.replace(box.places.home, join(box.root, 'link')), huge)
    expect([opened[0].key, refused[0].bound, titles(library)]).toEqual([`file:${dirname(path)}`, 'lineBytes', ['live']])
  })

  test('a cancelled import leaves nothing', async () => {
    const box = sandbox()
    const library = await openLibrary(box)
    const stop = new AbortController()
    await expect(
      library.imports.add(box.file('a', ordinary().text()), { signal: stop.signal, onProgress: () => stop.abort() }),
    ).rejects.toThrow('Cancelled')
    expect(readdirSync(join(box.places.data, 'imports'))).toEqual([])
  })

  test("a folder's files are known by their content, and the rest are named", async () => {
    const box = sandbox()
    box.file('drop/bug-123.zip', exportZip([named('zipped')]))
    box.file('drop/a/log.txt', named('plain').text())
    box.file('drop/a/packed', gzipSync(named('gzipped').text()))
    box.file('drop/notes.md', '# Notes')
    box.file('drop/photos.zip', zipSync({ 'a.txt': Buffer.from('a') }))
    box.file('drop/auth.json', named('never read').text())
    box.file('drop/.DS_Store', 'x')
    box.file('drop/1/2/3/4/5/6/7/deep.jsonl', named('deep').text())
    const library = await openLibrary(box)
    expect(await importInto(library, join(box.root, 'drop'))).toMatchObject({
      refused: [],
      skipped: [{ files: 4, detail: `auth.json, notes.md, photos.zip, ${join('1/2/3/4/5/6/7/')}` }],
    })
    expect(titles(library)).toEqual(['gzipped', 'plain', 'zipped'])
  })

  test('a gzip that is cut short, or that holds no log, is refused with the cause', async () => {
    const box = sandbox()
    const tar = Buffer.concat([Buffer.alloc(257, 'a'), Buffer.from('ustar'), Buffer.alloc(2 ** 20)])
    const { refused } = await importInto(
      await openLibrary(box),
      box.file('cut.jsonl.gz', gzipSync(ordinary().text()).subarray(0, -20)),
      box.file('home.tar.gz', gzipSync(tar)),
      box.file('session.jsonl.zstd', gzipSync(ordinary().text())),
    )
    expect(refused).toMatchObject([{ reason: 'broken-gzip' }, { format: 'tar' }, { format: 'gzip' }])
  })

  test('twice at once makes one import', async () => {
    const box = sandbox()
    const [library, path] = [await openLibrary(box), box.file('a.jsonl', ordinary().text())]
    await Promise.all([library.importPaths([path], SIGNAL), library.importPaths([path], SIGNAL)])
    expect(kept(box)).toHaveLength(1)
  })

  test('shows a long log from its file while it is copied, and then from the copy', async () => {
    const box = sandbox()
    const path = box.file(
      'long.jsonl',
      named('long')
        .turn('More.', 'x'.repeat(2 ** 21))
        .text(),
    )
    const library = await openLibrary(box)
    let follower, details
    const { opened } = await library.importPaths([path], SIGNAL, (key) => {
      const location = locationOf(library, key)
      expect(location.source.path).toBe(path)
      details = importDetails(library, key)
      follower = follow(location)
    })
    await expect(details).resolves.toBeNull()
    writeFileSync(path, 'Overwritten.')
    await shows(follower, { turns: 2, path: locationOf(library, opened[0].key).source.path })
    const { log } = await follower.current
    expect(log.line(0)).toContain('"long"')
  })

  test('a file that shrinks before it is copied is refused, and leaves nothing', async () => {
    const box = sandbox()
    const log = named('long').turn('More.', 'x'.repeat(2 ** 21))
    const path = box.file('long.jsonl', log.text())
    const library = await openLibrary(box)
    const result = await library.importPaths([path], SIGNAL, () => truncateSync(path, 2 ** 20))
    expect(result).toMatchObject({ opened: [], refused: [{ reason: 'shrank' }] })
    expect(kept(box)).toEqual([])
  })
})

describe('a file that is dropped again', () => {
  test.for([
    ['a.jsonl', (log) => log.text()],
    ['a.jsonl.zstd', (log) => log.zstd()],
    ['a.jsonl.gz', (log) => gzipSync(log.text())],
    ['a.zip', (log) => exportZip([log])],
  ])('%s updates its import, also where that is open', async ([name, bytesOf]) => {
    const box = sandbox()
    const log = named('growing')
    const library = await openLibrary(box)
    const [{ key }] = (await importInto(library, box.file(name, bytesOf(log)))).opened
    const follower = follow(locationOf(library, key))
    await shows(follower, { turns: 1 })
    expect((await importDetails(library, key)).original).toBe('same')

    const path = box.file(name, bytesOf(log.turn('And now?', 'More.')))
    expect((await importDetails(library, key)).original).toBe('changed')
    expect((await importInto(library, path)).opened).toMatchObject([{ key, state: 'updated' }])
    await shows(follower, { turns: 2 })
    expect((await importInto(library, path)).opened).toMatchObject([{ key, state: 'known' }])
    expect((await openLibrary(box)).catalog.entries()).toMatchObject([{ key, turns: 2 }])
    expect(kept(box).map((id) => readdirSync(join(box.places.data, 'imports', id)).length)).toEqual([2])
  })

  test('a second download of an export does too, with its logs in other places', async () => {
    const box = sandbox()
    const [root, child] = [named('root'), childOf('root')]
    const library = await openLibrary(box)
    const [{ key }] = (await importInto(library, box.file('e.zip', exportZip([root, child])))).opened
    await importInto(library, box.file('e (1).zip', exportZip([root, childOf('root', 'another'), child])))
    expect(titles(library)).toEqual(['another', 'child', 'root'])
    rmSync(join(box.root, 'e (1).zip'))
    expect(await importDetails(library, key)).toMatchObject({
      original: 'gone',
      sessions: { total: 3, items: [{ title: 'root' }, { title: 'another', kind: 'subagent' }, { title: 'child' }] },
    })
  })

  test('is told from the copy by its bytes, whatever its size and its time', async () => {
    const box = sandbox()
    const library = await openLibrary(box)
    const [first, second] = [named('a').text(), named('b').text()]
    expect(second).toHaveLength(first.length)
    const [{ key }] = (await importInto(library, box.file('out.jsonl', first))).opened
    for (const [text, original] of [
      [second, 'changed'],
      [first, 'same'],
    ]) {
      box.file('out.jsonl', text)
      expect(await importDetails(library, key)).toMatchObject({ original })
    }
  })

  test("an unpacked export is outdated by its subagent's file too, and is updated with it and any new one", async () => {
    const box = sandbox()
    const library = await openLibrary(box)
    const [name, child] = [join('subagents', 'child', 'session.v4.jsonl'), childOf('root')]
    const own = box.file('unpacked/session.v4.jsonl', named('root').text())
    box.file(join('unpacked', name), child.text())
    const [{ key }] = (await importInto(library, dirname(own))).opened
    expect((await importDetails(library, key)).outdated).toBeUndefined()

    box.file(join('unpacked', name), child.turn('And now?', 'More.').text())
    box.file('unpacked/subagents/another/session.v4.jsonl', childOf('root', 'another').text())
    const { outdated } = await importDetails(library, key)
    expect(outdated).toMatchObject({ name, paths: [own, join(dirname(own), 'subagents')] })
    await importInto(library, ...outdated.paths)
    expect(
      library.catalog
        .childrenOf(key)
        .map(({ id, turns }) => `${id} ${turns}`)
        .toSorted(),
    ).toEqual(['another 1', 'child 2'])
    expect((await importDetails(library, key)).outdated).toBeUndefined()
  })

  test('never replaces an import that has something that it lacks', async () => {
    const box = sandbox()
    const library = await openLibrary(box)
    for (const [name, bytes] of [
      ['a.jsonl', named('a').turn('One way.', 'Yes.').text()],
      ['a.jsonl', named('a').turn('Another way, and a longer one.', 'Yes.').text()],
      ['a.jsonl', named('a').text()],
      ['b.zip', exportZip([named('b'), childOf('b')])],
      ['b.zip', exportZip([named('b').turn('Without its subagent.', 'Yes.')])],
    ])
      expect((await importInto(library, box.file(name, bytes))).opened).toMatchObject([{ state: 'new' }])
    expect(kept(box)).toHaveLength(5)
  })
})

describe('images', () => {
  const DIGEST = 'ab'.repeat(32)
  const withImage = (log) => log.event('acme/shown', { attachmentId: `sha256:${DIGEST}` }, { ignorable: true })
  const imageOf = (library, key) => imageUrl(locationOf(library, key), [], `sha256:${DIGEST}`)
  const PICTURE = `data:image/png;base64,${btoa('picture')}`

  test.for([
    ['session.v4.jsonl', `media/sha256_${DIGEST}.png`],
    ['subagents/a/session.v4.jsonl', `media/sha256_${DIGEST}.jpg`],
    ['sessions/p/a/session.v4.jsonl', `attachments/v1/objects/ab/${DIGEST}`],
  ])('those that %s names outlive its folder', async ([log, image]) => {
    const box = sandbox()
    box.file(join('drop', log), withImage(named('a')).text())
    box.file(join('drop', image), 'picture')
    box.file(`drop/media/sha256_${'c'.repeat(64)}.png`, 'of another session')
    const library = await openLibrary(box)
    const { opened, skipped } = await importInto(library, join(box.root, 'drop'))
    rmSync(join(box.root, 'drop'), { recursive: true })
    expect([await imageOf(library, opened[0].key), skipped]).toEqual([PICTURE, []])
    expect(readdirSync(join(box.places.data, 'imports', kept(box)[0], 'images'))).toEqual([DIGEST])
  })

  test('an import as 0.1.0 stored it opens whole, is known again, gains its images, and is updated', async () => {
    const box = sandbox()
    const log = withImage(named('old'))
    const path = box.file('drop/session.v4.jsonl', log.text())
    box.file(`drop/media/sha256_${DIGEST}.png`, 'picture')
    const store = (bytes, record) => {
      const id = createHash('sha256').update(bytes).digest('hex')
      box.file(`data/imports/${id}/original`, bytes)
      box.file(`data/imports/${id}/import.json`, JSON.stringify({ formatVersion: 1, importedAt: 1, ...record }))
      return `import:${id}:0`
    }
    const key = store(readFileSync(path), { name: 'session.v4.jsonl', originalPath: path })
    store(exportZip([named('root'), childOf('root')]), { name: 'e.zip', originalPath: '/gone/e.zip', entries: [0, 1] })
    const library = await openLibrary(box)
    expect([titles(library), await imageOf(library, key)]).toEqual([['child', 'old', 'root'], PICTURE])

    expect((await importInto(library, path)).opened).toMatchObject([{ key, state: 'known' }])
    rmSync(join(box.root, 'drop/media'), { recursive: true })
    writeFileSync(path, log.turn('And now?', 'More.').text())
    expect((await importInto(library, path)).opened).toMatchObject([{ key, state: 'updated' }])
    expect([library.catalog.get(key).entry.turns, await imageOf(library, key)]).toEqual([2, PICTURE])
  })
})

describe('a watched folder', () => {
  test('shows its loose logs and exports where they are, and says what it skipped', async () => {
    const box = sandbox()
    const folder = join(box.root, 'in')
    const zip = box.file('in/bug-123.zip', exportZip([named('root'), childOf('root')]))
    box.file('in/a/log.txt', named('plain').text())
    box.file('in/a/torn.gz', gzipSync(`${named('gzipped').text()}{"type":"tu`))
    box.file('in/session.v4.jsonl', named('by its name').text())
    box.file('in/session (1).jsonl.zstd', named('downloaded').zstd())
    box.file('in/empty.jsonl.zstd', '')
    const notes = box.file('in/notes.md', '# Notes')
    for (const closed of ['.ssh/log', 'home/storages/log', 'home/log'])
      box.file(`in/${closed}`, named('never read').text())
    for (const part of ['sessions', 'attachments']) box.file(`in/home/${part}/.keep`, '')
    const library = await openLibrary(box, [folder])
    expect(titles(library)).toEqual(['by its name', 'child', 'downloaded', 'empty-file', 'gzipped', 'plain', 'root'])
    expect([library.status.skipped, library.isBehind]).toEqual([[{ folder, files: 1, detail: 'notes.md' }], false])
    const [root] = library.catalog.family.parents.values()
    expect(root).toMatchObject({ title: 'root', origin: { kind: 'loose', name: 'bug-123.zip' } })
    expect((await importInto(library, zip)).opened).toMatchObject([{ key: root.key, state: 'listed' }])

    box.file('in/bug-123.zip', exportZip([named('replaced').turn('Longer than before.', 'Yes.')]))
    rmSync(notes)
    await library.scan([zip, notes])
    await library.update()
    expect([library.catalog.get(root.key).entry.title, library.catalog.size]).toEqual(['replaced', 6])
    expect(library.status.skipped).toEqual([])
  })

  test('follows a loose log as it grows, and counts a copy of a session once', async () => {
    const box = sandbox()
    const log = named('a')
    box.session(log)
    const before = log.text()
    const path = box.file('in/copy.txt', before)
    const library = await openLibrary(box, [dirname(path)])
    expect(library.catalog.counted(false)).toMatchObject([{ entry: { origin: { kind: 'live' } } }])
    const follower = follow({ ...library.found.get(`transcript:${path}`), file: path })
    await shows(follower, { turns: 1 })
    appendFileSync(path, log.turn('And now?', 'More.').text().slice(before.length))
    age(path)
    await shows(follower, { turns: 2 })
  })
})
