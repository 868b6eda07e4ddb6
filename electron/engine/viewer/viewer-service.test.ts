import { expect, onTestFinished, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { LogBuilder, subagent } from '#testing/log-builder.ts'
import { sandbox } from '#testing/reading.ts'
import { serveViewer } from './viewer-service.ts'

test("a workflow's member is shared under the label that its header shows", async () => {
  const box = sandbox()
  const built = new LogBuilder().start('Review.').step(subagent('member', 'review child 1'))
  box.session(built.child('member', 'review child 1').turn('Read the cart.', 'Done.'))
  built.event('tool-workflow/agent-start', { runId: 'run', label: 'cart module', childId: 'member' })
  box.session(built)
  const library = await openLibrary(box)
  const [entry, parent] = ['member', built.id].map((id) => library.catalog.entries().find((one) => one.id === id))
  const viewer = serveViewer(box.places, [], {
    locate: async () => ({ source: { path: entry.path }, origin: entry.origin }),
    relatives: async () => ({ entry, parent, children: [] }),
    tasksOf: async () => [],
    priceSettings: async () => ({ prices: [], currency: '$' }),
    emit() {},
  })
  const leaving = new AbortController()
  onTestFinished(() => leaving.abort())
  void viewer.openSession(entry.key, leaving.signal)

  for (const sharing of [{ what: 'session' }, { what: 'row', rowId: 1 }]) {
    const { text: markdown } = await viewer.shared(entry.key, sharing, { redact: true, language: 'en' })
    expect(markdown.split('\n')[0]).toContain('cart module')
  }
  expect((await viewer.overview(entry.key)).title).toBe('cart module')
})
