import { expect, test } from 'vitest'
import { amended, placeOn, startAt, travelled, visited, type History } from './history.ts'
import { fromStored, keeping, withSession } from './place.ts'

const start = startAt(fromStored(undefined))
const open = (history: History, key: string, rowId?: number): History =>
  visited(history, withSession(placeOn(history, 'sessions'), key, rowId))
const keep = (history: History, name: string, value: unknown): History =>
  amended(history, keeping(history.place, name, value))

test('Back and Forward return to a place as it was left, not as it was entered', () => {
  const first = keep(open(start, 'a'), 'scroll', 40)
  const second = keep(open(first, 'b'), 'scroll', 90)
  const back = travelled(second, 'back')
  expect(back.place).toBe(first.place)
  expect(travelled(back, 'forward').place).toBe(second.place)
})

test('a screen is returned to as it was left, also when Back left it', () => {
  const failures = keep(visited(start, placeOn(start, 'failures')), 'filter', 'npm')
  const elsewhere = open(travelled(failures, 'back'), 'a')
  expect(placeOn(elsewhere, 'failures').kept).toEqual({ filter: 'npm' })
})

test('preparing another screen changes neither this one nor the past', () => {
  const here = open(visited(start, placeOn(start, 'failures')), 'a')
  const prepared = amended(here, keeping(placeOn(here, 'failures'), 'cause', 'x'))
  expect(prepared.place).toBe(here.place)
  expect(placeOn(prepared, 'failures').kept).toEqual({ cause: 'x' })
  expect(travelled(prepared, 'back').place).toEqual({ screen: 'failures', kept: {} })
})

test('going to where one is adds no step, and going to another row does', () => {
  const here = open(start, 'a', 3)
  expect([open(here, 'a', 3), open(here, 'a', 4)].map(({ earlier }) => earlier.length)).toEqual([1, 2])
})

test('going on from an earlier place ends Forward, and there is nothing past either end', () => {
  const history = open(travelled(open(start, 'a'), 'back'), 'b')
  expect(travelled(history, 'forward')).toBe(history)
  expect(travelled(start, 'back')).toBe(start)
})

test('only the last hundred places are kept', () => {
  const { earlier } = Array.from({ length: 150 }, (_, index) => `s${index}`).reduce(
    (past, key) => open(past, key),
    start,
  )
  expect([earlier.length, earlier[0]!.key]).toEqual([100, 's49'])
})
