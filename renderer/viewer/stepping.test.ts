import { expect, test } from 'vitest'
import { stepFrom, tallyOf } from './stepping.ts'

const FOUND = [
  [2, 1],
  [5, 3],
]
const walk = (from, step) => Array.from({ length: 5 }, () => tallyOf(FOUND, (from = stepFrom(FOUND, from, step))).index)

test('find steps through the matches within a row, and goes round', () => {
  expect([walk(undefined, 1), walk(undefined, -1)]).toEqual([
    [1, 2, 3, 4, 1],
    [4, 3, 2, 1, 4],
  ])
})

test('from a row without a match it goes to the nearest in that direction', () => {
  const from = { rowId: 3, index: 0 }
  expect([1, 0, -1].map((step) => stepFrom(FOUND, from, step).rowId)).toEqual([5, 5, 2])
  expect(tallyOf(FOUND, from)).toEqual({ index: undefined, count: 4 })
})
