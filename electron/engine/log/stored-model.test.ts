import { appendFileSync } from 'node:fs'
import { expect, onTestFinished, test } from 'vitest'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { readPath, sandbox } from '#testing/reading.ts'
import { longSession } from '#testing/sessions.ts'
import { Conversation } from '../views/conversation.ts'
import { Ledger } from '../views/ledger.ts'
import { Log } from './log.ts'
import { DamagedModel } from './stored-model.ts'

async function stored(events) {
  const built = longSession({ events })
  const path = sandbox().file(`log ${events}`, Buffer.concat(built.takeFrames()))
  const whole = await readPath(path)
  const append = () =>
    appendFileSync(path, Buffer.concat(built.turn('More.', bash('make', 'no\n[exit code: 2]'), 'Done.').takeFrames()))
  return { path, whole, append, ...whole.snapshot() }
}

async function reopen({ path, mark }, pages, atOnce) {
  const log = await Log.open({ path }, { snapshot: { mark, pages }, atOnce })
  onTestFinished(() => log.close())
  return log
}

/** The top of the steps, and the end of the conversation. */
function firstViews(log) {
  const [conversation, view] = [new Conversation(log), { inherited: false, unfolded: [] }]
  const { total } = conversation.page(view, 0, 0, new Map())
  return [
    new Ledger(log).page({ filter: 'all', inherited: false }, 0, 20, new Map()),
    conversation.page(view, total - 20, 20, new Map()),
  ]
}

test('the first views of a stored model load few of its pages, and are those of the log', async () => {
  const model = await stored(80_000)
  let asked = 0
  const log = await reopen(model, { get: (place) => (asked++, model.pages.get(place)) }, true)
  expect(firstViews(log)).toEqual(firstViews(model.whole))
  expect(asked).toBeLessThan(model.pages.size / 4)

  await log.loaded
  expect(asked).toBe(model.pages.size - 1)
  expect(log.reading).toEqual(model.whole.reading)
})

test('reading goes on in a model that is not loaded yet', async () => {
  const model = await stored(30_000)
  model.append()
  const log = await reopen(model, model.pages, true)
  await log.read({ settled: true })
  await log.loaded
  expect(log.session).toEqual((await readPath(model.path)).session)
})

test('a turn more changes the last page of a list, and none before it', async () => {
  const model = await stored(80_000)
  model.append()
  const { pages } = (await readPath(model.path)).snapshot()
  const changed = [...pages].filter(([place, page]) => !page.equals(model.pages.get(place) ?? Buffer.of()))
  expect(changed.length).toBeLessThan(pages.size / 4)
})

test('a damaged page is never taken for an empty one', async () => {
  const model = await stored(30_000)
  const pages = new Map(model.pages).set([...model.pages.keys()].at(-1), Buffer.from('nothing of V8'))
  await expect((await reopen(model, pages, true)).loaded).rejects.toThrow(DamagedModel)

  const log = await reopen(model, pages, false)
  expect(log.lineCount).toBe(0)
  await log.read({ settled: true })
  expect(log.session).toEqual(model.whole.session)
})

test('a fork whose model was stored before its cut has only its own charges', async () => {
  const text = new LogBuilder({ id: 'fork' })
    .inherit(longSession({ events: 30_000 }))
    .turn('Mine.', 'Done.')
    .text()
  const cutAt = text.indexOf('{"type":"session/end-seed"')
  const path = sandbox().file('fork', text.slice(0, cutAt))
  const { mark, pages } = (await readPath(path)).snapshot()
  appendFileSync(path, text.slice(cutAt))
  const log = await reopen({ path, mark }, pages, true)
  await log.read({ settled: true })
  await log.loaded
  expect(log.session.charges).toHaveLength(1)
  expect(log.session).toEqual((await readPath(path)).session)
})
