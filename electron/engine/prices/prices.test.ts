import { waitForUpdate } from '@pydantic/genai-prices'
import { expect, test } from 'vitest'
import { costText } from '#shared/cost.ts'
import { PRICE_STEPS } from '#shared/prices.ts'
import { read } from '#testing/reading.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { turnCost } from '../views/turn-cost.ts'
import { costOf } from './prices.ts'

const SETTINGS = { prices: [], currency: '$' }
const NONE = { inputTokens: 0, cachedTokens: 0, outputTokens: 0, cacheWriteTokens: 0 }
const FLASH = { provider: 'deepseek-official', model: 'deepseek-v4-flash', time: Date.parse('2026-09-14T12:00Z') }
const SONNET = { provider: 'anthropic', model: 'claude-sonnet-4-5' }
const bill = (facts) => ({ ...NONE, ...FLASH, ...facts })

/** For a million uncached, cached and output tokens. */
async function rates(facts, currency = '$') {
  const costs = ['inputTokens', 'cachedTokens', 'outputTokens'].map((kind) =>
    costOf([bill({ ...facts, [kind]: 1e6 })], { prices: [], currency }),
  )
  return (await Promise.all(costs)).map(({ money }) => money[currency] && Number(money[currency].toFixed(9)))
}

test.each([
  ['2026-08-14T02:00', 'before there was a peak', [0.14, 0.0028, 0.28]],
  ['2026-08-16T15:59', 'the last minute of that', [0.14, 0.0028, 0.28]],
  ['2026-08-16T16:00', 'the rise', [0.22, 0.007, 0.66]],
  ['2026-08-22T02:00', 'a Saturday while every day had a peak', [0.44, 0.014, 1.32]],
  ['2026-08-23T02:00', 'the first Sunday without', [0.22, 0.007, 0.66]],
  ['2026-09-10T03:59', 'the last peak before the cut', [0.44, 0.014, 1.32]],
  ['2026-09-10T04:00', 'the cut', [0.15, 0.003, 0.6]],
  ['2026-09-14T00:59', 'before the peak', [0.15, 0.003, 0.6]],
  ['2026-09-14T01:00', 'the morning peak', [0.3, 0.006, 1.2]],
  ['2026-09-14T05:59', 'the lunch break', [0.15, 0.003, 0.6]],
  ['2026-09-14T09:59', 'the afternoon peak', [0.3, 0.006, 1.2]],
  ['2026-09-14T10:00', 'after it', [0.15, 0.003, 0.6]],
  ['2026-09-19T02:00', 'a Saturday', [0.15, 0.003, 0.6]],
  ['2026-10-07T09:00', 'the last day of a holiday', [0.15, 0.003, 0.6]],
  ['2026-10-08T01:00', 'the day after', [0.3, 0.006, 1.2]],
])("DeepSeek's flash at %s UTC, %s", async (at, _why, expected) => {
  expect(await rates({ time: Date.parse(`${at}Z`) })).toEqual(expected)
})

test("DeepSeek's other models and names, and its prices in yuan", async () => {
  expect(await rates({ model: 'deepseek-v4-pro' })).toEqual([0.66, 0.022, 1.98])
  for (const model of ['deepseek-flash', 'deepseek-v4-flash-vision-exp'])
    expect(await rates({ model, provider: 'deepseek' })).toEqual([0.15, 0.003, 0.6])
  expect(await rates({}, '¥')).toEqual([1, 0.02, 4])
  expect(await rates({ model: 'deepseek-v4-pro', time: Date.parse('2026-09-14T07:00Z') }, '元')).toEqual([9, 0.3, 27])
})

test.each([
  ['a reseller that the library does not know', { provider: 'siliconflow' }],
  ['one with DeepSeek in its name', { provider: 'my-deepseek' }],
  ["one to whom the library lends DeepSeek's prices", { provider: 'azure', model: 'deepseek-v3.2-exp' }],
  ["a proxy with a provider's name in its own", { provider: 'my-openai-proxy', model: 'gpt-5' }],
  ['a model that our table lacks', { model: 'deepseek-chat' }],
  ['a request to DeepSeek with no time', { time: undefined }],
  ['a provider that the log does not name', { provider: undefined }],
  ['no model', { model: undefined, provider: 'openai' }],
])('%s has no price, which is not zero', async (_what, facts) => {
  const unpriced = bill({ ...facts, inputTokens: 7, requests: 2 })
  expect(await costOf([unpriced], SETTINGS)).toEqual({ money: {}, unpricedRequests: 2, unpricedTokens: 7 })
  expect(costText(await costOf([unpriced, bill({ outputTokens: 1e6 })], SETTINGS))).toBe('≥ $0.60')
})

test('another provider has its list price, with cache writes and long prompts dearer', async () => {
  const dollars = async (facts) => (await costOf([bill({ ...SONNET, ...facts })], SETTINGS)).money.$
  expect(await dollars({ inputTokens: 100_000 })).toBeCloseTo(0.3)
  expect(await dollars({ inputTokens: 100_000, cacheWriteTokens: 100_000 })).toBeCloseTo(0.375, 5)
  expect(await dollars({ inputTokens: 300_000 })).toBeCloseTo(1.8)
  expect(await dollars({ inputTokens: 300_000, requests: 3 })).toBeCloseTo(0.9)
  const resold = await rates({ provider: 'openrouter', model: 'deepseek/deepseek-v4-flash' })
  expect(resold[0]).toBeGreaterThan(0)
  expect(resold).not.toEqual(await rates({}))
})

test("the user's prices come first, then our table, then what the agent logged", async () => {
  const logged = { inputTokens: 1e6, cacheWriteTokens: 5e5, loggedDollars: 9 }
  const text = async (facts, prices = []) => costText(await costOf([bill(facts)], { prices, currency: '$' }))
  expect(await text(logged, ['deepseek-v4-flash = 2, 0, 0'])).toBe('$2.00')
  expect(await text(logged, ['deepseek-v4-flash = 2, 0, 0, write 4'])).toBe('$3.00')
  expect(await text(logged, ['deepseek-v4-flash = 2,000, 0, 0'])).toBe('$0.15')
  expect(await text(logged)).toBe('$0.15')
  expect(await text({ ...logged, ...SONNET })).toBe('$9.00')
})

test('currencies are never added', async () => {
  const bills = [
    bill({ inputTokens: 1e6 }),
    bill({ ...SONNET, outputTokens: 1e5 }),
    bill({ model: 'mine', inputTokens: 1e6 }),
  ]
  const text = async (currency) => costText(await costOf(bills, { prices: ['mine = 5, 0, 0'], currency }))
  expect(await text('¥')).toBe('$1.50 + ¥6.00')
  expect(await text('€')).toBe('$1.65 + €5.00')
  expect(await text('US$')).toBe('US$6.65')
})

test('what is not free never reads as zero, nor as at least less than something', () => {
  const cost = (amount, unpricedRequests = 0) => ({ money: { $: amount }, unpricedRequests, unpricedTokens: 0 })
  expect([0, 0.00001, 0.0012, 1234.5].map((amount) => costText(cost(amount)))).toEqual([
    '$0.00',
    '<$0.0001',
    '$0.0012',
    '$1,234.50',
  ])
  expect(costText(cost(0.00001, 1))).toBe('≥ $0.0000')
})

test("requests are added up only where the library's prices cannot differ", async () => {
  const prices = (await waitForUpdate())
    .filter(({ id }) => id !== 'deepseek')
    .flatMap(({ models }) => models.flatMap((model) => (Array.isArray(model.prices) ? model.prices : model)))
  const starts = prices
    .flatMap((one) => Object.values(one.prices).flatMap((price) => price?.tiers ?? []))
    .map(({ start }) => start)
  expect(PRICE_STEPS).toEqual(expect.arrayContaining([...new Set(starts)]))
  expect(prices.filter(({ constraint }) => constraint && constraint.type !== 'start_date')).toEqual([])
})

test("each request of a turn has its own price, and an inherited turn is not the fork's", async () => {
  const ask = (log, inputTokens, source = FLASH) => {
    const at = { turn: log.turnNumber, step: log.seq }
    const message = { id: `m${log.seq}`, role: 'assistant', content: [], source: { kind: 'model', ...source } }
    return log
      .event('step/start', at)
      .event('assistant/message', { ...at, message, usage: { inputTokens, outputTokens: 0 } })
  }
  const parent = ask(new LogBuilder().start('Go.'), 1e6).end()
  const fork = new LogBuilder({ id: 'fork' }).inherit(parent)
  fork.time = Date.parse('2026-11-02T00:58Z')
  ask(ask(fork.start('Into the peak.'), 1e6).wait(180_000), 1e6).end()
  ask(ask(fork.start('A short and a long prompt.'), 100_000, SONNET), 250_000, SONNET).end()
  const { session } = await read(fork)
  const costs = await Promise.all(session.turns.rowIds.map((rowId) => turnCost(session, rowId + 1, SETTINGS)))
  expect(costs.map((cost) => costText(cost))).toEqual(['', '$0.45', '$1.80'])
})
