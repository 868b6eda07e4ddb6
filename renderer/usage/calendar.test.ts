import { expect, onTestFinished, test, vi } from 'vitest'
import { datesOf, periodOfDay } from '../ui/periods.ts'
import { calendarOf } from './calendar.ts'

function drawn(used, period, today = '2026-03-31') {
  const { days, isCut } = calendarOf(used, datesOf(period, today))
  return [days[0], days.at(-1), days.length, isCut]
}

test.each(['UTC', 'Europe/Berlin', 'America/Santiago'])('the chart draws the days that are totalled, in %s', (zone) => {
  vi.stubEnv('TZ', zone)
  onTestFinished(() => vi.unstubAllEnvs())
  expect(drawn(['2026-03-27'], { name: 'week' })).toEqual(['2026-03-25', '2026-03-31', 7, false])
  expect(drawn(['2026-09-01'], { name: 'month' }, '2026-09-30')).toEqual(['2026-09-01', '2026-09-30', 30, false])
  expect(drawn(['2026-03-29'], periodOfDay('2026-03-29'))).toEqual(['2026-03-29', '2026-03-29', 1, false])
})

test('without dates it draws all days with use, or says that it does not', () => {
  expect(drawn(['2026-03-27', '2026-03-01'], {})).toEqual(['2026-03-01', '2026-03-27', 27, false])
  expect(drawn(['2026-03-27', '2024-01-01'], {}).slice(1)).toEqual(['2026-03-27', 366, true])
})

test('today moves on with the day', () => {
  expect(datesOf({ name: 'today' }, '2026-04-01').from).toBe(datesOf({ name: 'today' }, '2026-03-31').to)
})
