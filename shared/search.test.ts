import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { holds } from '#testing/properties.ts'
import { folded, patternOf } from './search.ts'

test('a word is found as it is typed, and its folded form is in that of any text that holds it', async () => {
  const text = fc.string({ unit: 'grapheme', minLength: 1 })
  const check = (before, word, after) => {
    const whole = `${before} ${word} ${after}`
    expect(patternOf([word]).test(whole)).toBe(true)
    expect(folded(whole)).toContain(folded(word))
  }
  await holds(fc.property(text, text, text, check), 1000)
})

test.each([
  ['cafe', 'Un CAFÉ noir', 'CAFÉ'],
  ['café', 'un cafe\u0301 noir', 'cafe\u0301'],
  ['한글', '한글'.normalize('NFD'), '한글'.normalize('NFD')],
  ['ΟΔΟΣ', 'η οδός', 'οδός'],
  ['a  b', 'a\nb', 'a\nb'],
  ['≠', 'a = b', undefined],
  ['か', 'が', undefined],
  ['a.*', 'abc', undefined],
])('%j in %j finds %j', (term, text, found) => {
  expect(patternOf([term]).exec(text)?.[0]).toBe(found)
})
