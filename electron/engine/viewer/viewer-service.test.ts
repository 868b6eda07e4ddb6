import { expect, onTestFinished, test, vi } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { longSession } from '#testing/sessions.ts'
import { modelPlaceOf } from '../library/progress.ts'
import { serveViewer } from './viewer-service.ts'

function viewerOf(box, entry, { parent, model }) {
  const viewer = serveViewer(box.places, [], {
    locate: async () => ({ source: { path: entry.path }, origin: entry.origin, model }),
    relatives: async () => ({ entry, parent, children: [] }),
    tasksOf: async () => [],
    priceSettings: async () => ({ prices: [], currency: '$' }),
    hold: async () => {},
    touch: async () => {},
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
  ['has lost the model', 'before', 'DELETE FROM progress'],
])('a long session opens whole from an index that %s', async (_what, when, harm) => {
  const box = sandbox()
  box.session(longSession({ events: 30_000 }))
  const { index, catalog } = await openLibrary(box)
  const [entry] = catalog.entries()
  const model = modelPlaceOf(index, catalog.get(entry.key).id)
  expect(model).toBeDefined()
  const read = viewerOf(box, entry, {})
  await read.firstTurnAfter(entry.key, 0)

  if (when === 'before') index.run(harm)
  const viewer = viewerOf(box, entry, { model })
  if (when === 'after') {
    expect(await viewer.overview(entry.key)).toMatchObject({ totals: { turns: entry.turns }, reading: undefined })
    index.run(harm)
  }
  const expected = [await read.summary(entry.key), await read.overview(entry.key)]
  const shown = async () => [await viewer.summary(entry.key), await viewer.overview(entry.key)]
  await vi.waitFor(async () => expect(await shown()).toEqual(expected), 10_000)
})
