import { expect, test } from 'vitest'
import { background, bash, LogBuilder } from '#testing/log-builder.ts'
import { read, rowsOf } from '#testing/reading.ts'
import { activityOf, countsOf } from './counts.ts'

test('a call counts as pending until it has a result and its job has ended', async () => {
  const built = new LogBuilder().start('Go.').step(background('make', 'a')).step(background('serve', 'b'))
  const log = await read(built.settle('a', 0).step(bash('sleep 9', '', { output: null })))
  const calls = rowsOf(log, 'call')
  expect(countsOf(log.session, calls).pendingCalls).toBe(2)
  expect(activityOf(log.session, calls).callsWithoutResult).toBe(1)
})
