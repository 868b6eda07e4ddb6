import { readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { Catalog } from './catalog.ts'
import { recordFork } from './forks.ts'
import { search } from './search.ts'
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

test('a fork that names no parent neither counts nor is found by what it inherited', async () => {
  const box = sandbox()
  const parent = ordinary()
  const fork = new LogBuilder({ id: 'fork', createdAt: parent.time }).inherit(parent).turn('Why?', 'Because.')
  delete fork.header.parentSession
  box.session(fork)
  const library = await openLibrary(box)
  const holders = () =>
    search(library.index, library.catalog, 'subtracted', { limit: 9 }).hits.map((hit) => hit.sessionId)
  expect(library.catalog.entries()).toMatchObject([{ kind: 'fork', turns: 1, toolCalls: 0, failures: 0 }])
  expect(holders()).toEqual(['fork'])
  box.session(parent)
  await library.sync()
  expect(holders()).toEqual([parent.id])
})

test("a workflow's member has its label whichever log is read first, and its report is found", async () => {
  const parent = new LogBuilder().start('Review.').step(subagent('member', 'review child 1'))
  const member = parent.child('member', 'review child 1')
  parent.event('tool-workflow/agent-start', { runId: 'run', label: 'cart module', childId: 'member' })
  parent.relay('member', 'Quantity is ignored.')
  for (const [first, second] of [
    [parent, member],
    [member, parent],
  ]) {
    const box = sandbox()
    box.session(first)
    const library = await openLibrary(box)
    box.session(second)
    const { catalog, index } = await library.sync()
    expect(catalog.entries().find(({ id }) => id === 'member').title).toBe('cart module')
    expect(search(index, catalog, 'quantity', { limit: 9 }).hits).toMatchObject([{ label: 'report' }])
  }
})
