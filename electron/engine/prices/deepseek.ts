import { PRICES_DATE } from '#shared/cost.ts'
import type { Price } from '#shared/prices.ts'

/** DeepSeek's own prices. No library has them right: they go by the date, the hour and the weekday at once. */

export type Currency = 'dollars' | 'yuan'

/** For a million tokens, off-peak. */
type Prices = Record<Currency, [uncached: number, cached: number, output: number]>

interface Period {
  from: number
  flash: Prices
  pro: Prices
  /** The days on which the peak hours cost double. */
  peakOn: 'no day' | 'every day' | 'working days'
}

const AUGUST: Pick<Period, 'flash' | 'pro'> = {
  flash: { dollars: [0.22, 0.007, 0.66], yuan: [1.5, 0.05, 4.5] },
  pro: { dollars: [0.66, 0.022, 1.98], yuan: [4.5, 0.15, 13.5] },
}

/** Each starts on a quarter of an hour, which is how finely the index keeps a request's time. */
const PERIODS: Period[] = [
  {
    from: -Infinity,
    flash: { dollars: [0.14, 0.0028, 0.28], yuan: [1, 0.02, 2] },
    pro: { dollars: [0.435, 0.003625, 0.87], yuan: [3, 0.025, 6] },
    peakOn: 'no day',
  },
  { from: Date.parse('2026-08-16T16:00Z'), ...AUGUST, peakOn: 'every day' },
  { from: Date.parse('2026-08-23T00:00Z'), ...AUGUST, peakOn: 'working days' },
  {
    from: Date.parse(`${PRICES_DATE}T04:00Z`),
    flash: { dollars: [0.15, 0.003, 0.6], yuan: [1, 0.02, 4] },
    pro: AUGUST.pro,
    peakOn: 'working days',
  },
]

/** In UTC. They all fall on the same date in Beijing. */
const PEAK_HOURS = new Set([1, 2, 3, 6, 7, 8, 9])

const DAY_MS = 86_400_000

/** China's public holidays, by their first and last days. The State Council names each year's in the November before. */
const HOLIDAYS = [
  ['2026-09-25', '2026-09-27'],
  ['2026-10-01', '2026-10-07'],
  ['2027-01-01', '2027-01-03'],
  ['2027-02-05', '2027-02-13'],
  ['2027-04-03', '2027-04-05'],
  ['2027-05-01', '2027-05-05'],
  ['2027-06-09', '2027-06-09'],
  ['2027-09-15', '2027-09-15'],
  ['2027-10-01', '2027-10-07'],
].map(([first, last]) => ({ from: Date.parse(first!), to: Date.parse(last!) + DAY_MS }))

function isPeak(time: number, { peakOn }: Period): boolean {
  const date = new Date(time)
  if (peakOn === 'no day' || !PEAK_HOURS.has(date.getUTCHours())) return false
  const isDayOff = date.getUTCDay() % 6 === 0 || HOLIDAYS.some(({ from, to }) => time >= from && time < to)
  return peakOn === 'every day' || !isDayOff
}

/** By DSH's name for it, or other agents'. */
export function isDeepSeek(provider: string | undefined): boolean {
  return provider === 'deepseek-official' || provider === 'deepseek'
}

export function deepSeekPrice(model: string, time: number, currency: Currency): Price | undefined {
  const family = /^deepseek-(?:v4-)?(flash|pro)(?![a-z])/.exec(model)?.[1] as 'flash' | 'pro' | undefined
  if (!family) return undefined
  const period = PERIODS.findLast(({ from }) => from <= time)!
  const [input, cached, output] = period[family][currency]
  const factor = isPeak(time, period) ? 2 : 1
  // Writing to its cache costs nothing extra.
  return { input: input * factor, cached: cached * factor, output: output * factor, cacheWrite: input * factor }
}
