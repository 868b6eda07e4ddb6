import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import * as en from '#shared/locales/en.ts'
import { defaultSettings } from '#shared/settings.ts'
import { Notifier } from './notifier.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

const finished = (title, rest = {}) => ({
  id: title,
  title,
  kind: 'finished',
  group: 'finished',
  at: Date.now(),
  leadsTo: { key: title },
  news: { is: 'answer' },
  ...rest,
})

function setUp(known = []) {
  const desk = { settings: defaultSettings(), showing: undefined, up: [], opened: [], known }
  const needs = {
    settings: () => desk.settings,
    words: () => en,
    showing: () => desk.showing,
    open: (destination) => desk.opened.push(destination),
    remember: (ids) => (desk.known = ids),
    notify(title, body, click) {
      const shown = { text: `${title}: ${body}`, click }
      desk.up.push(shown)
      return () => (shown.isDown = true)
    },
  }
  const notifier = new Notifier(needs, known)
  /** The Inbox goes through these states in a moment. Gives what is then notified. */
  function holds(...states) {
    const before = desk.up.length
    for (const items of states) notifier.update({ items, isComplete: true })
    vi.runAllTimers()
    return desk.up.slice(before).map(({ text }) => text)
  }
  return { desk, holds }
}

test('an item is notified once, opens on a click, and is taken down when it leaves', () => {
  const { desk, holds } = setUp()
  const item = finished('Cart')
  expect(holds([item])).toEqual(['A session has finished: Cart'])
  desk.up[0].click()
  expect(desk.opened).toEqual([{ key: 'Cart' }])
  expect(desk.up[0].isDown).toBeUndefined()
  expect(holds([], [item])).toEqual([])
  expect(desk.up[0].isDown).toBe(true)
  expect(setUp(desk.known).holds([finished('Cart')])).toEqual([])
})

test('items that come together share one, which leads to the Inbox, and one that leaves at once gets none', () => {
  const { desk, holds } = setUp()
  const failed = finished('Tax\n\u001Brates', { kind: 'failed', group: 'ended-badly' })
  expect(holds([finished('Brief')], [failed], [failed, finished('Cart')])).toEqual([
    '2 new in the Inbox: A session has failed: Tax rates\nA session has finished: Cart',
  ])
  desk.up[0].click()
  expect(desk.opened).toEqual([{}])
})

test('what happened before the start is not notified', () => {
  const old = finished('Old', { at: Date.now() - 1 })
  expect(setUp().holds([old], [old, finished('New')])).toEqual(['A session has finished: New'])
})

test('what is on screen or switched off is not notified, then or later', () => {
  const { desk, holds } = setUp()
  desk.showing = { screen: 'sessions', key: 'Open' }
  expect(holds([finished('Open'), finished('Other')])).toEqual(['A session has finished: Other'])
  desk.showing = { screen: 'inbox' }
  expect(holds([finished('Listed')])).toEqual([])
  desk.showing = undefined
  desk.settings.notifyFinished = false
  const failed = finished('Broken', { kind: 'failed', group: 'ended-badly' })
  expect(holds([finished('Muted'), failed])).toEqual(['A session has failed: Broken'])
  desk.settings.notifyFinished = true
  expect(holds([finished('Open'), finished('Listed'), finished('Muted')])).toEqual([])
})

test("each of a task's rounds is notified", () => {
  const { holds } = setUp()
  const round = () => [finished('fixer', { taskId: 't', news: { is: 'task', agent: { status: 'completed' } } })]
  expect(holds(round())).toEqual(['An agent has finished: fixer'])
  expect(holds(round())).toEqual([])
  expect(holds([], round())).toEqual(['An agent has finished: fixer'])
})

test('a secret in a title is masked, alone and among others', () => {
  const { holds } = setUp()
  const title = 'Migrate mysql://app:Wint3rAb9x@db/shop'
  expect(holds([finished(title)])).toEqual(['A session has finished: Migrate mysql://app:[redacted]@db/shop'])
  expect(holds([finished('Cart'), finished(title, { id: 'again' })])[0]).toContain('app:[redacted]@db')
})
