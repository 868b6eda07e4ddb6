import { expect, test } from 'vitest'
import { liveRows } from './live-rows.ts'

const prompt = { kind: 'prompt', seq: 10, turn: 2 }
const first = { afterSeq: 12, turn: 2, thinking: 'First this.\nThen that', text: 'Looking.' }
const second = { afterSeq: 16, turn: 2, thinking: '', text: 'Found' }

test.each([
  ['nothing before the log has its turn', [{ kind: 'answer', seq: 5, turn: 1 }], 'all', []],
  ['every request that the log lacks', [prompt], 'all', ['Then that', 'Looking.', 'Found']],
  ['nothing among the tools', [prompt], 'tools', []],
  [
    'nothing that the log has',
    [prompt, { kind: 'answer', seq: 13, turn: 2 }, { kind: 'call', seq: 14, turn: 2 }],
    'all',
    ['Found'],
  ],
])('the ledger goes on with %s', (_name, logged, filter, shown) => {
  expect(liveRows([first, second], logged, filter).map(({ body, preview }) => body ?? preview)).toEqual(shown)
})
