import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { search } from './search.ts'

/** The files of the index that hold a text, in use or not. */
function holders(box, text) {
  const folder = join(box.places.data, 'index')
  return readdirSync(folder).filter((name) => readFileSync(join(folder, name)).includes(text))
}

function hits({ index, catalog }, query) {
  return search(index, catalog, query, { limit: 1000 }).hits.length
}

test('no byte of a deleted session outlives the next pass, also where sessions grew side by side', async () => {
  const box = sandbox()
  const logs = Array.from({ length: 8 }, (_, index) => new LogBuilder({ id: `s${index}` }))
  const paths = logs.map((log) => box.session(log, Buffer.concat(log.takeFrames())))
  const library = await openLibrary(box)
  for (let round = 0; round < 30; round++) {
    for (const [index, log] of logs.entries()) {
      const word = index % 2 === 0 ? 'zqdeleted' : 'kept'
      log.turn(word, bash(`echo ${word}`, `${`${word} `.repeat((round * index * 37) % 300)}\n[exit code: 1]`))
      appendFileSync(paths[index], Buffer.concat(log.takeFrames()))
    }
    await library.sync()
  }
  expect(holders(box, 'qdeleted')).not.toEqual([])
  for (const path of paths.filter((_path, index) => index % 2 === 0)) rmSync(dirname(path), { recursive: true })
  await library.sync()
  expect(holders(box, 'qdeleted')).toEqual([])
  expect(hits(library, 'kept')).toBeGreaterThanOrEqual(240)
})

test('nor does a password that is overwritten in place before an append', async () => {
  const box = sandbox()
  const built = new LogBuilder().turn('Go.', bash('ls', 'a '.repeat(500))).turn('It is zqtulip.', bash('ls'), 'Noted.')
  const before = built.text()
  const path = box.session(built, before)
  const library = await openLibrary(box)
  expect(hits(library, 'zqtulip')).toBe(1)
  writeFileSync(path, built.turn('More.').text().replaceAll('zqtulip', 'xxxxxxx'), { flag: 'r+' })
  await library.sync()
  expect([hits(library, 'zqtulip'), hits(library, 'More.'), holders(box, 'qtulip')]).toEqual([0, 1, []])
})

test('a scrub that was cut short is made up for, with nothing else to do', async () => {
  const box = sandbox()
  box.session(new LogBuilder().turn('Go.'))
  const library = await openLibrary(box)
  library.index.run("INSERT INTO texts (id, body) VALUES (1, 'zqtulip')")
  library.index.run('DELETE FROM texts WHERE id = 1')
  library.index.noteDeletion()
  expect(holders(box, 'qtulip')).not.toEqual([])
  await openLibrary(box)
  expect(holders(box, 'qtulip')).toEqual([])
})

test('the index of an earlier version is removed, and that of a later one is left', async () => {
  const box = sandbox()
  await openLibrary(box)
  const names = ['index-v5-0a1b2c3d.sqlite', 'index-v5-0a1b2c3d.sqlite-wal', 'index-v999-0a1b2c3d.sqlite']
  for (const name of names) writeFileSync(join(box.places.data, 'index', name), 'zqtulip')
  await openLibrary(box)
  expect(holders(box, 'zqtulip')).toEqual(names.slice(2))
})
