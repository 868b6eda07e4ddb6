import { expect, test, vi } from 'vitest'
import { evidenceOf } from './evidence.ts'

vi.mock('../engine/api.ts', () => ({ api: {} }))

const passed = { command: 'npm test', status: 'passed', startedAt: 2 }
const stateOf = (check, standing) => evidenceOf({ group: 'finished', check }, standing).checkState

test('a verdict is given only once the files have been compared for that very run', () => {
  expect(stateOf(passed, undefined)).toBe('comparing')
  expect(stateOf(passed, { check: { ...passed, startedAt: 1 } })).toBe('comparing')
  expect(stateOf(passed, { check: { ...passed, status: 'running' } })).toBe('comparing')
  expect(stateOf(passed, { check: passed })).toBe('passed')
  expect(stateOf(passed, { check: { ...passed, stale: { paths: ['tax.js'] } } })).toBe('stale')
})

test('the record overrules an earlier look', () => {
  const standing = { check: passed, isOnlyTests: true, merge: { kind: 'clean', branch: 'main' } }
  expect(stateOf({ ...passed, status: 'waiting' }, standing)).toBe('waiting')
  const check = { ...passed, stale: { paths: [] } }
  expect(evidenceOf({ group: 'working', check }, standing)).toEqual({ check, checkState: 'stale' })
})
