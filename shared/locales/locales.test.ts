import { expect, test } from 'vitest'
import { ERROR_CODES } from '../error-codes.ts'
import * as en from './en.ts'
import * as zh from './zh.ts'

function slotsByKey(catalogue, prefix = '') {
  return Object.entries(catalogue).flatMap(([key, value]) =>
    typeof value === 'string'
      ? [[prefix + key, new Set(value.match(/(?<=\{\{)\w+/g))]]
      : slotsByKey(value, `${prefix}${key}.`),
  )
}

test('Chinese has the keys and slots of English, without the singular forms', () => {
  const english = slotsByKey(en).filter(([key]) => !key.endsWith('_one'))
  expect(Object.fromEntries(slotsByKey(zh))).toEqual(Object.fromEntries(english))
})

test('every error that has words has a code', () => {
  expect(Object.keys(en.errors).toSorted()).toEqual(Object.keys(ERROR_CODES).toSorted())
})
