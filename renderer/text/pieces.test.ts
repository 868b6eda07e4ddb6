import { expect, test } from 'vitest'
import { batchStarts, piecesOf } from './pieces.ts'

test.each(['a line\n', 'aא b ', 'x😀'])('the pieces of many times %j are short and whole, and lose nothing', (unit) => {
  const text = unit.repeat(9000)
  const pieces = piecesOf(text)
  expect(pieces.join('')).toBe(text)
  expect(pieces.filter((piece) => piece.length > 4000 || !piece.isWellFormed())).toEqual([])
})

test('a batch ends after 100 lines, or sooner where they are long', () => {
  expect(batchStarts([])).toEqual([])
  expect(batchStarts(Array(250).fill('short'))).toEqual([0, 100, 200])
  expect(batchStarts(['a', 'x'.repeat(50_000), ...Array(6).fill('x'.repeat(2000))])).toEqual([0, 1, 2, 6])
})
