import { expect, test } from 'vitest'
import { en } from './en.ts'
import { zh } from './zh.ts'

function slotsByKey(catalogue, prefix = '') {
  return Object.entries(catalogue).flatMap(([key, value]) =>
    typeof value === 'string'
      ? [[prefix + key, new Set(value.match(/\{\{\w+/g))]]
      : slotsByKey(value, `${prefix}${key}.`),
  )
}

test('each Chinese text has the same slots as its English one', () => {
  const english = new Map(slotsByKey(en))
  for (const [key, slots] of slotsByKey(zh)) expect([key, slots]).toEqual([key, english.get(key)])
})
