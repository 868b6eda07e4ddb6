import { expect, onTestFinished, test, vi } from 'vitest'
import { Derived } from './derived.ts'

test('a costly value stands for a while after a change, and is then due for whoever saw it', () => {
  vi.useFakeTimers()
  onTestFinished(() => vi.useRealTimers())
  let version = 0
  const derived = new Derived(() => {
    vi.advanceTimersByTime(50)
    return ++version
  })
  expect([derived.value, derived.value]).toEqual([1, 1])

  derived.outdate()
  expect([derived.value, derived.isDue]).toEqual([1, false])
  vi.advanceTimersByTime(1000)
  expect([derived.isDue, derived.value, derived.isDue]).toEqual([true, 2, false])

  derived.outdate()
  vi.advanceTimersByTime(1000)
  expect([derived.isDue, derived.value]).toEqual([false, 3])
})
