import { expect, test } from 'vitest'
import { withLive } from './live-items.ts'

const said = (body, isRemark) => ({ kind: 'said', row: { body }, isRemark })
const end = (rest) => ({ kind: 'end', turn: { turn: 2 }, modelSeq: 10, hasSteps: false, ...rest })
const live = (thinking, text) => [{ afterSeq: 12, turn: 2, thinking, text }]

test.each([
  ['a thought has its line at once', [end()], live('Hm', ''), ['steps', 'end'], 'Hm'],
  ['a turn has only one line', [end({ hasSteps: true })], live('Hm', 'So'), ['So', 'end'], undefined],
  ['an answer takes the place of a remark', [said('Now.', true), end()], live('', 'So'), ['So', 'end'], undefined],
  ['what is logged is not added', [said('So'), end({ modelSeq: 13 })], live('', 'So'), ['So', 'end'], undefined],
  ['a failed turn gets nothing', [end({ turn: { turn: 2, ending: 'error' } })], live('Hm', 'So'), ['end'], undefined],
])('%s', (_name, logged, answers, shown, latest) => {
  const { items, thought } = withLive(logged, answers)
  expect([items.map(({ kind, row }) => row?.body ?? kind), thought]).toEqual([shown, latest])
})
