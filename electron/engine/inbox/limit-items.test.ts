import { expect, test } from 'vitest'
import { limitNews, withLimits } from './limit-items.ts'

const record = (id, outcome, at = 100) => ({ id, outcome, at, spender: { id: 's', key: 'k', runsIn: 'dsh' } })
const finished = { id: 'finished', kind: 'finished', sessionId: 's' }
function listed(records, { promptedAt = 50, read = [] } = {}) {
  const limits = limitNews(records, new Map(read.map((name) => [name, 100])))
  const digest = { entry: { id: 's', promptedAt, origin: { kind: 'live' } } }
  return withLimits([finished], limits, [digest]).map(({ id }) => id)
}

test('work that was stopped at a limit is not called finished, until a prompt goes on with it', () => {
  const stops = [record('first', 'stopped'), record('again', 'stopped', 110)]
  expect(listed(stops)).toEqual(['limit again'])
  expect(listed(stops, { read: ['limit again'] })).toEqual([])
  expect(listed(stops, { promptedAt: 120 })).toEqual(['finished'])
})

test('a limit that stopped nothing is listed until it is read', () => {
  const records = [record('blind', 'uncounted'), record('over', 'reached')]
  expect(listed(records, { promptedAt: 120 })).toEqual(['finished', 'limit blind', 'limit over'])
  expect(listed(records, { read: ['limit over'] })).toEqual(['finished', 'limit blind'])
})
