import { expect, onTestFinished, test, vi } from 'vitest'
import { compact, day, duration, joined, lastPart, percent, when } from './format.ts'
import './i18n.ts'

test.each([
  [0, '0 ms'],
  [999.5, '1.0 s'],
  [9949, '9.9 s'],
  [9950, '10 s'],
  [59_900, '1.0 min'],
  [90_000, '1.5 min'],
  [3_599_000, '1.0 h'],
  [47 * 3_600_000, '47 h'],
  [72 * 3_600_000, '3.0 d'],
])('%d ms reads as %s', (ms, text) => {
  expect(duration(ms)).toBe(text)
})

test('a number moves to the next unit before it would round up to a thousand', () => {
  expect([999, 1000, 999_499, 999_500, 999_500_000].map(compact)).toEqual(['999', '1.0k', '999k', '1.0M', '1.0B'])
})

test('nearly all is not 100%, and a few are not 0%', () => {
  expect([0, 1, 999, 1000].map((part) => percent(part, 1000))).toEqual(['0%', '1%', '99%', '100%'])
})

test('a day is the same day in any time zone, and what is no day stays as it is', () => {
  expect([day('2026-01-31', false), day('unknown')]).toEqual(['Jan 31', 'unknown'])
})

test("the last part of a path is found with either system's separators", () => {
  expect(['/work/shop/', 'C:\\work\\shop', '/'].map(lastPart)).toEqual(['shop', 'shop', '/'])
})

test('facts that are absent leave no separator', () => {
  expect(joined('a', false, 0, undefined, '', 'b')).toBe('a · b')
})

test('a date has its year only where it could be mistaken', () => {
  vi.setSystemTime('2027-01-02T12:00')
  onTestFinished(vi.useRealTimers)
  const days = ['2027-01-02', '2027-01-01', '2026-12-30', '2026-06-01', '2028-01-01']
  expect(days.map((name) => when(Date.parse(`${name}T09:30`)))).toEqual([
    '09:30',
    'Jan 1',
    'Dec 30',
    'Jun 1, 2026',
    'Jan 1, 2028',
  ])
})
