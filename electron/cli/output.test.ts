import { expect, test } from 'vitest'
import { columns } from './output.ts'

test('a Chinese character takes two cells of a column', () => {
  expect(
    columns([
      ['核对库存', 5, 'a'],
      ['stock', 120, 'b'],
    ]),
  ).toEqual(['核对库存    5  a', 'stock     120  b'])
})
