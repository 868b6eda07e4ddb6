import { describe, expect, test } from 'vitest'
import { parseLimit } from '#shared/spending.ts'
import { decide, withEnding } from './decide.ts'

const cost = (money, unpricedRequests = 0) => ({ money, unpricedRequests, unpricedTokens: 0 })
const spender = (id, dollars, rest = {}) => ({
  id,
  key: id,
  title: id,
  runsIn: 'dsh',
  memberIds: [id],
  cost: cost({ $: dollars }),
  promptedAt: 0,
  isRunning: true,
  hasSpentMore: true,
  ...rest,
})

/** Looks one after another, a second apart, each with what the last left. */
function night(initial) {
  let state = { now: 0, session: '', day: '', from: 0, stops: true, queued: [], marks: {}, records: [], ...initial }
  const look = (spenders, change = {}) => {
    state = { ...state, now: state.now + 1000, ...change }
    const total = state.total ?? spenders.reduce((sum, one) => sum + (one.cost.money.$ ?? 0), 0)
    const limits = { session: parseLimit(state.session), day: parseLimit(state.day) }
    const { marks, steps } = decide({
      ...state,
      limits,
      spenders,
      today: { from: state.from, cost: cost({ $: total }) },
    })
    state = { ...state, marks, records: [...state.records, ...steps] }
    return steps.map((step) => `${step.scope} ${step.stops ? 'stop' : step.outcome} ${step.spender?.id ?? ''}`.trim())
  }
  return Object.assign(look, { justNow: () => state.now + 500 })
}

test.each([
  ['', {}],
  ['5', { '': 5 }],
  ['$2.50', { $: 2.5 }],
  ['５ USD + 30元', { $: 5, '¥': 30 }],
  ['￥.5', { '¥': 0.5 }],
  ...['0', '-1', '1,500', '5k', '5万', '$', '$5 + 6 USD', '$5 +', '1e3', '$5¥', '5 dollars'].map((text) => [
    text,
    undefined,
  ]),
])('the limit "%s" is %o', (text, limit) => expect(parseLimit(text)).toEqual(limit))

describe("a session's limit", () => {
  test('stops it once, and leaves the others', () => {
    const look = night({ session: '5' })
    expect(look([spender('a', 4.99)])).toEqual([])
    expect(look([spender('a', 5), spender('b', 1)])).toEqual(['session stop a'])
    expect(look([spender('a', 5, { hasSpentMore: false })])).toEqual([])
  })

  test('stops a turn that starts by itself, and gives one that the user starts as much again', () => {
    const look = night({ session: '5' })
    look([spender('a', 5.5)])
    expect(look([spender('a', 5.6)])).toEqual(['session stop a'])
    // DSH says that it runs before its log has the user's prompt.
    expect(look([spender('a', 5.6, { hasSpentMore: false })])).toEqual([])
    const promptedAt = look.justNow()
    expect(look([spender('a', 6, { promptedAt })])).toEqual([])
    expect(look([spender('a', 10.4, { promptedAt: undefined })])).toEqual([])
    expect(look([spender('a', 10.5, { promptedAt })])).toEqual(['session stop a'])
    expect(look([spender('a', 10.6, { promptedAt })])).toEqual(['session stop a'])
  })

  test('that is raised holds at its new amount', () => {
    const look = night({ session: '5' })
    look([spender('a', 5.5)])
    expect(look([spender('a', 6)], { session: '8' })).toEqual([])
    expect(look([spender('a', 8, { promptedAt: look.justNow() })])).toEqual(['session stop a'])
  })

  test('that only notifies does so once, and stops at the next request once it is told to', () => {
    const look = night({ session: '5', stops: false })
    expect(look([spender('a', 5)])).toEqual(['session reached a'])
    expect(look([spender('a', 6)])).toEqual([])
    expect(look([spender('a', 7)], { stops: true })).toEqual(['session stop a'])
  })

  test('that the last request reaches is told, with nothing to stop', () => {
    expect(night({ session: '5' })([spender('a', 5, { isRunning: false })])).toEqual(['session reached a'])
  })

  test('never adds currencies', () => {
    const both = (dollars, yuan) => [spender('a', 0, { cost: cost({ $: dollars, '¥': yuan }) })]
    expect(night({ session: '5' })(both(4, 4))).toEqual([])
    const look = night({ session: '$5 + ¥30' })
    expect(look(both(4, 29))).toEqual([])
    expect(look(both(4, 30))).toEqual(['session stop a'])
    expect(look([{ ...both(5, 31)[0], promptedAt: look.justNow() }])).toEqual(['session stop a'])
  })

  test('says once what it cannot count', () => {
    const look = night({ session: '¥30' })
    const unseen = [spender('dollars', 99), spender('unpriced', 0, { cost: cost({ '¥': 1 }, 2) })]
    expect(look(unseen)).toEqual(['session uncounted dollars', 'session uncounted unpriced'])
    expect(look(unseen)).toEqual([])
    expect(night({})(unseen)).toEqual([])
  })
})

describe("a day's limit", () => {
  test('stops all that runs, once each, and lets only those go on that the user prompts', () => {
    const look = night({ session: '3', day: '5' })
    const idle = spender('idle', 1, { isRunning: false })
    expect(look([spender('a', 3), spender('b', 1), idle])).toEqual(['day stop a', 'day stop b'])
    const promptedAt = look.justNow()
    expect(look([spender('a', 3.1), spender('b', 1.1, { promptedAt }), spender('new', 1, { promptedAt })])).toEqual([
      'day stop a',
    ])
  })

  test('stops a task that was queued before it was reached', () => {
    const look = night({ day: '5', total: 5, queued: ['task'] })
    expect(look([])).toEqual(['day reached'])
    expect(look([spender('task', 0.1, { promptedAt: look.justNow() })], { queued: [] })).toEqual(['day stop task'])
    expect(look([spender('task', 0.2, { promptedAt: look.justNow() })])).toEqual([])
  })

  test('starts afresh at midnight', () => {
    const look = night({ day: '5', total: 5 })
    look([spender('a', 5)])
    expect(look([spender('a', 6)], { from: 86_400_000, total: 1 })).toEqual([])
    expect(look([spender('a', 10)], { total: 5 })).toEqual(['day stop a'])
  })
})

test('a stop that fails again is no news, until the limit is reached again', () => {
  const failed = (id, at) => ({ id, at, scope: 'session', outcome: 'not-stopped', spender: { id: 'a' } })
  const records = [failed('first', 1), { ...failed('second', 2), outcome: 'reached' }]
  const after = (markedAt) => withEnding({ marks: { 'session a': { at: markedAt } }, records }, failed('second', 2))
  expect(after(1)).toEqual([failed('first', 1)])
  expect(after(2)).toEqual([failed('first', 1), failed('second', 2)])
})
