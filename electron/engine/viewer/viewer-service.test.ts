import { expect, onTestFinished, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { longSession } from '#testing/sessions.ts'
import { modelPlaceOf } from '../library/progress.ts'
import { serveViewer } from './viewer-service.ts'

function viewerOf(box, entry, { parent, model, doubt }) {
  const viewer = serveViewer(box.places, [], {
    locate: async () => ({ source: { path: entry.path }, origin: entry.origin, model }),
    relatives: async () => ({ entry, parent, children: [] }),
    tasksOf: async () => [],
    priceSettings: async () => ({ prices: [], currency: '$' }),
    hold: async () => {},
    touch: async () => {},
    doubt,
    emit() {},
  })
  const leaving = new AbortController()
  onTestFinished(() => leaving.abort())
  void viewer.openSession(entry.key, leaving.signal)
  return viewer
}

test("a workflow's member is shared under the label that its header shows", async () => {
  const box = sandbox()
  const built = new LogBuilder().start('Review.').step(subagent('member', 'review child 1'))
  box.session(built.child('member', 'review child 1').turn('Read the cart.', 'Done.'))
  built.event('tool-workflow/agent-start', { runId: 'run', label: 'cart module', childId: 'member' })
  box.session(built)
  const library = await openLibrary(box)
  const [entry, parent] = ['member', built.id].map((id) => library.catalog.entries().find((one) => one.id === id))
  const viewer = viewerOf(box, entry, { parent })

  for (const sharing of [{ what: 'session' }, { what: 'row', rowId: 1 }]) {
    const { text: markdown } = await viewer.shared(entry.key, sharing, { redact: true, language: 'en' })
    expect(markdown.split('\n')[0]).toContain('cart module')
  }
  expect((await viewer.overview(entry.key)).title).toBe('cart module')
})

test.each([
  ['is emptied meanwhile', 'after', 'DELETE FROM models'],
  ['has a damaged page', 'before', "UPDATE models SET page = x'00' WHERE place = (SELECT max(place) FROM models)"],
  ['has no page but the first', 'before', 'DELETE FROM models WHERE place > 0'],
  ['has lost the model', 'before', 'DELETE FROM progress'],
])('a long session opens whole from an index that %s', async (_what, when, harm) => {
  const box = sandbox()
  box.session(longSession({ events: 30_000 }))
  const library = await openLibrary(box)
  const { index, catalog } = library
  const [entry] = catalog.entries()
  const model = modelPlaceOf(index, catalog.get(entry.key).id)
  expect(model).toBeDefined()
  const read = viewerOf(box, entry, {})
  await read.firstTurnAfter(entry.key, 0)

  if (when === 'before') index.run(harm)
  const viewer = viewerOf(box, entry, { model, doubt: async (key) => library.doubt(key) })
  if (when === 'after') {
    expect(await viewer.overview(entry.key)).toMatchObject({ totals: { turns: entry.turns }, reading: undefined })
    index.run(harm)
  }
  const shown = (one) =>
    Promise.all([
      one.firstTurnAfter(entry.key, 0),
      one.ledger(entry.key, { filter: 'all' }, 0, 5).then(({ items }) => items[1]),
    ])
  expect(await shown(viewer)).toEqual(await shown(read))
  expect(await viewer.overview(entry.key)).toEqual(await read.overview(entry.key))
})

test('a damaged page that the viewer meets is written again', async () => {
  const box = sandbox()
  box.session(longSession({ events: 30_000 }))
  const library = await openLibrary(box)
  const [entry] = library.catalog.entries()
  const model = modelPlaceOf(library.index, library.catalog.get(entry.key).id)
  const damaged = () => library.index.all("SELECT place FROM models WHERE page = x'00'")
  library.index.run("UPDATE models SET page = x'00' WHERE place = (SELECT max(place) FROM models)")
  expect(damaged()).toHaveLength(1)

  await viewerOf(box, entry, { model, doubt: async (key) => library.doubt(key) }).firstTurnAfter(entry.key, 0)
  await library.sync()
  expect(damaged()).toEqual([])
})
