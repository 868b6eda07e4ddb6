import { expect, test } from 'vitest'
import { kindOf } from './kinds.ts'

test('a kind goes by the name that herdr will report for it', () => {
  const names = ['claude-code', 'cursor-agent', 'kiro-cli', 'pi', 'unheard-of']
  expect(names.map((name) => kindOf(name).name)).toEqual(['claude', 'cursor', 'kiro', 'pi', 'unheard-of'])
})
