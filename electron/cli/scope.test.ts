import { expect, onTestFinished, test, vi } from 'vitest'
import { datesOf } from './scope.ts'

test('a day is local and whole, a time is exact, and an age counts back from now', () => {
  vi.stubEnv('TZ', 'Asia/Shanghai')
  onTestFinished(() => void vi.unstubAllEnvs())
  const at = (time) => Date.parse(`2026-${time}+08:00`)
  const dates = (since, until) => Object.values(datesOf({ since, until }, at('10-01T03:00')))
  expect(dates('2026-09-30', '2026-09-30')).toEqual([at('09-30T00:00'), at('10-01T00:00')])
  expect(dates('yesterday', 'today')).toEqual([at('09-30T00:00'), at('10-02T00:00')])
  expect(dates('2026-09-30 14:00', '2026-09-30T14:00Z')).toEqual([at('09-30T14:00'), at('09-30T22:00')])
  expect(dates('7d', '90m')).toEqual([at('09-24T03:00'), at('10-01T01:30')])
})

test.each(['', 'soon', '7', '2026-02-30', '2026-13-01', '2026-09-30T25:00', '9/30'])('"%s" is refused', (since) => {
  expect(() => datesOf({ since })).toThrow('--since takes a day')
})

test('dates the wrong way round are refused', () => {
  expect(() => datesOf({ since: 'today', until: 'yesterday' })).toThrow('earlier')
})
