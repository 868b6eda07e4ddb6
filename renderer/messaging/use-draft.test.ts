import { expect, onTestFinished, test, vi } from 'vitest'
import { AppError, problem } from '#shared/errors.ts'
import { useNotices } from '../window/notices.ts'
import { draftOf, showDraft, type Draft } from './use-draft.ts'

const stored = vi.hoisted(() => new Map<string, string>())

vi.mock('../engine/api.ts', () => ({
  api: {
    draft: async (name: string) => stored.get(name) ?? '',
    saveDraft: async (name: string, text: string) => void stored.set(name, text),
    draftTaken: async () => true,
  },
}))

const REFUSAL = new AppError(problem('session-gone'))

function box(name: string): () => Draft {
  onTestFinished(showDraft(name, name))
  return () => draftOf(name, name)
}

test('a stored text comes back, but not over what has been typed since', async () => {
  stored.set('a', 'old').set('b', 'old')
  const [untouched, typedIn] = [box('a'), box('b')]
  typedIn().write('new')
  await expect.poll(() => untouched().text).toBe('old')
  expect(typedIn().text).toBe('new')
})

test('a refused text comes back ahead of what was typed meanwhile, and is stored', async () => {
  const draft = box('refused')
  const sending = Promise.withResolvers()
  draft().write('first')
  draft().submit(() => sending.promise)
  await expect.poll(() => draft().text).toBe('')
  draft().write('second')
  sending.reject(REFUSAL)
  await expect.poll(draft).toMatchObject({ text: 'first\n\nsecond', isSending: false, refusal: REFUSAL.problem })
  expect(stored.get('refused')).toBe('first\n\nsecond')
})

test('a send that is asked for during another follows it, and Enter twice sends once', async () => {
  const draft = box('twice')
  const sent: string[] = []
  const sending = Promise.withResolvers<void>()
  const send = (text: string): Promise<void> => {
    sent.push(text)
    return sending.promise
  }
  draft().write('first')
  draft().submit(send)
  draft().submit(send)
  await expect.poll(() => draft().text).toBe('')
  draft().write('second')
  draft().submit(send)
  draft().submit(send)
  sending.resolve()
  await expect.poll(draft).toMatchObject({ text: '', isSending: false })
  expect(sent).toEqual(['first', 'second'])
})

test('a refusal that comes after its box has gone is a notice, and the text is kept', async () => {
  const hide = showDraft('left', 'left')
  draftOf('left', 'left').write('first')
  draftOf('left', 'left').submit(() => Promise.reject(REFUSAL))
  hide()
  await expect.poll(() => useNotices.getState().notices).toMatchObject([{ problem: REFUSAL.problem }])
  expect(stored.get('left')).toBe('first')
})
