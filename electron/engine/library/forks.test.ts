import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { Catalog } from './catalog.ts'
import { recordFork } from './forks.ts'
import { listItems } from './session-list.ts'

/** A side thread as DSH 0.2.2 writes it, beside its parent. */
function withSideThread() {
  const box = sandbox()
  const fork = new LogBuilder({ id: 'side' }).inherit(ordinary()).title('Side: why?').turn('Why?', 'Because.')
  delete fork.header.parentSession
  box.session(ordinary())
  box.session(fork)
  return box
}

function descentOf({ catalog }) {
  const { key, kind, parentId } = catalog.entries().find(({ id }) => id === 'side')
  return [kind, parentId, catalog.family.parents.get(key)?.id]
}

const LINKED = ['side-thread', 'session-test', 'session-test']

test('a parent that is recorded after the log was indexed is taken, also by a new index', async () => {
  const box = withSideThread()
  const library = await openLibrary(box)
  expect(descentOf(library)).toEqual(['side-thread', undefined, undefined])
  recordFork(box.places.data, 'side', 'session-test')
  expect([descentOf(await library.sync()), library.isBehind]).toEqual([LINKED, false])
  library.startOver()
  expect(descentOf(await library.sync())).toEqual(LINKED)
})

test("the log's own parent wins over a record", async () => {
  const box = sandbox()
  box.session(ordinary())
  box.session(new LogBuilder({ id: 'side' }).inherit(ordinary()))
  recordFork(box.places.data, 'side', 'other')
  expect(descentOf(await openLibrary(box))).toEqual(['fork', 'session-test', 'session-test'])
})

test.each([
  ['{"formatVersion":2}', 'newer-data'],
  ['{"formatV', 'unreadable'],
])('the record %s is reported and left alone, and the others still count', async (content, reason) => {
  const box = withSideThread()
  recordFork(box.places.data, '../odd', 'a')
  const folder = join(box.places.data, 'forks')
  const path = join(folder, readdirSync(folder)[0])
  writeFileSync(path, content)
  recordFork(box.places.data, '../odd', 'b')
  recordFork(box.places.data, 'side', 'session-test')
  const library = await openLibrary(box)
  expect([descentOf(library), readFileSync(path, 'utf8')]).toEqual([LINKED, content])
  expect(library.status.problems).toMatchObject([{ reason, name: path }])
})

test('a chain of forks of any length keeps its parents', () => {
  const length = 20_000
  const catalog = new Catalog(undefined, () => true)
  for (let id = 0; id < length; id++) {
    const names = { key: `k${id}`, id: `s${id}`, parentId: id > 0 ? `s${id - 1}` : undefined, path: `/s/${id}/log` }
    catalog.set({
      id,
      entry: { ...names, kind: 'fork', origin: { kind: 'live' }, failures: Number(id === length - 1) },
    })
  }
  const items = listItems(catalog, { filter: { states: ['failures'] }, folds: {} })
  expect([catalog.family.roots.length, items.at(-1).depth]).toEqual([1, length - 1])
})
