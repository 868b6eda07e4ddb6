import { describe, expect, onTestFinished, test } from 'vitest'
import { commandIn, MB, widens } from '#shared/composing.ts'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { png } from '#testing/pictures.ts'
import { read, sandbox } from '#testing/reading.ts'
import { checkImages, imageOf } from './image-store.ts'
import { editablePrompt, lastParked, lastTurn } from './logged-prompts.ts'
import { MessageStore } from './message-store.ts'

test.each([
  [' /plan  it\nall ', { name: 'plan', rest: 'it\nall' }],
  ['/Permission', { name: 'Permission', rest: '' }],
  ['/etc/hosts is wrong', undefined],
  ['// a comment', undefined],
  ['See /plan', undefined],
])('%j reads as the command %j', (text, command) => {
  expect(commandIn(text)).toEqual(command)
})

test.each([
  ['read-only', 'workspace-write', true],
  ['danger-full-access', 'workspace-write', false],
  ['danger-full-access', 'my-preset', true],
  ['my-preset', 'workspace-write', true],
  [undefined, 'read-only', false],
])('from %s to %s widens: %s', (from, to, isWider) => {
  expect(widens(from, to)).toBe(isWider)
})

describe('images', () => {
  test('are known by their bytes, and refused past a limit', () => {
    expect(imageOf('wrong.jpg', png()).mediaType).toBe('image/png')
    expect(() => imageOf('a.png', Buffer.from('<svg/>'))).toThrow('a.png is not a PNG')
    expect(() => imageOf('a.png', Buffer.concat([png()], 20 * MB + 1))).toThrow('larger than 20 MB')
    expect(() => checkImages(Array.from({ length: 21 }, () => ({ bytes: 1 })))).toThrow('at most 20 images')
    expect(() => checkImages([{ bytes: 50 * MB }, { bytes: 1 }])).toThrow('50 MB together')
  })

  test('go with their text, and are let go only once the model has had them', () => {
    const store = new MessageStore(sandbox().places.data)
    onTestFinished(() => store.close())
    const send = (id) => {
      const draft = { name: 's', text: '', images: store.images.of({ draft: 's' }) }
      store.add({ id, sessionId: 's', mode: 'queue', text: '', sentAt: 1 }, '', draft)
      return draft
    }
    store.beginDraft('s', '', [imageOf('a', png())])
    expect(store.drafts()).toEqual([{ name: 's', text: '' }])
    const draft = send('never read')
    store.advance('never read', { state: 'failed', ending: 'blocked' })
    expect([store.drafts(), store.get('never read').images]).toEqual([[], 1])
    store.withdraw('never read', draft)
    expect(store.images.read(send('read').images)).toHaveLength(1)
    store.advance('read', { state: 'answered', turn: 1, ending: 'completed' })
    expect([store.images.read(draft.images), store.get('read').images]).toEqual([[], 1])
  })
})

describe('the prompts of a log', () => {
  const splice = (log, data) =>
    log.event('agent/inbox/spliced', { target: 'next-turn', start: 0, inserted: [], ...data })
  const queue = (log, id, text, source = { kind: 'user', rpcId: id }, start = 0) =>
    splice(log, { start, inserted: [{ id, source, content: [{ type: 'text', text }] }] })

  test('a branch is cut before its prompt was queued, and after what else came between the turns', async () => {
    const log = new LogBuilder().turn('One.', 'Yes.').event('plan/mode', { active: true })
    const planned = log.seq - 1
    queue(log, 'two', 'Two.').start('Two.').step(bash('ls'))
    const stepped = log.seq - 1
    const opened = await read(log.message('Steered.').step('Yes.').end())
    expect([0, 1, 2, 3].map((index) => editablePrompt(opened, index))).toMatchObject([
      { text: 'One.', isFirst: true, wasPlanning: false },
      { text: 'Two.', isFirst: false, wasPlanning: true, cutSeq: planned },
      { text: 'Steered.', isFirst: false, cutSeq: stepped },
      undefined,
    ])
  })

  test('a turn that failed before it read its prompt is retried with all of that prompt', async () => {
    const text = 'Long. '.repeat(100)
    const log = splice(queue(new LogBuilder(), 'lost', text).start(), { removedCount: 1 }).end({ kind: 'blocked' })
    expect(lastTurn(await read(log))).toMatchObject({ text, turn: 1, ending: 'blocked' })
  })

  test("a notice of DSH's own is never sent as the user's", async () => {
    const log = queue(queue(new LogBuilder(), 'mine', 'Mine.'), 'notice', 'A job ended.', { kind: 'tool-jobs' }, 1)
    expect(lastParked(await read(log))).toMatchObject({ requestId: 'mine', text: 'Mine.' })
  })
})
