import { expect, test } from 'vitest'
import { completionsOf } from './completions.ts'

const COMMANDS = ['planet', 'plan', 'permission'].map((name) => ({ name, description: '' }))

test.each([
  ['/plan', ['/plan', '/planet']],
  ['/PE', ['/permission']],
  ['/permission r', ['/permission read-only']],
  ['/plan it', []],
  ['plan', []],
])('%j is completed by %j', (text, lines) => {
  expect(completionsOf(text, COMMANDS, ['read-only', 'workspace-write']).map(({ line }) => line)).toEqual(lines)
})
