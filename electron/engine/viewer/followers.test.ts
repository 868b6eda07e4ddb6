import { expect, onTestFinished, test, vi } from 'vitest'
import { Followers } from './followers.ts'

test('a log stays open while it has a subscriber, and the last one for a while after', async () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  const closed = []
  const followers = new Followers(async (key) => ({ close: () => closed.push(key) }))
  const views = ['a', 'b', 'c', 'a'].map((key) => {
    const view = new AbortController()
    followers.subscribe(key, view.signal)
    void followers.get(key)
    return view
  })
  for (const key of ['glance', 'another']) await followers.get(key)
  expect(closed).toEqual(['glance'])
  for (const view of views.slice(0, 2)) view.abort()
  expect(closed).toEqual(['glance'])
  await vi.runAllTimersAsync()
  expect(closed).toEqual(['glance', 'b', 'another'])
})
