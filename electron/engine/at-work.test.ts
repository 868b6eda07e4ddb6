import { expect, test } from 'vitest'
import { isAtWork } from './at-work.ts'

test.each([
  ['waiting', true],
  ['running', true],
  ['failed', false],
])('a completed task whose check is %s keeps the app at work: %s', async (status, expected) => {
  const agents = [{ group: 'finished', status: 'completed', check: { status } }]
  expect(await isAtWork({ presences: {} }, { agents }, async () => false)).toBe(expected)
})
