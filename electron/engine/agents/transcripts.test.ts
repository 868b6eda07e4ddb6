import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { codesOf, readPath, rowsOf } from '#testing/reading.ts'
import { DATA, HAS_DATA } from '#testing/sandbox.ts'

describe.skipIf(!HAS_DATA)("pi's real transcripts, where ../shared/data is present", () => {
  const open = (name) => readPath(join(DATA, 'pi-sessions', `${name}.jsonl`))
  const endings = (log) => rowsOf(log, 'turn').map(({ ending }) => ending)

  test('each round is a turn, and a failed command is told from the calls that worked', async () => {
    const log = await open('worker')
    expect([endings(log), codesOf(log)]).toEqual([['completed', 'completed'], []])
    expect(rowsOf(log, 'call').filter(({ outcome }) => outcome !== 'ok')).toHaveLength(1)
  })

  test('only the last of four rate limits ends the turn', async () => {
    const log = await open('provider-error')
    expect(endings(log)).toEqual(['error'])
    expect(rowsOf(log, 'error').map(({ outcome }) => outcome)).toEqual(['retry', 'retry', 'retry', 'model-error'])
  })

  test('Escape ends a turn as aborted', async () => {
    expect(endings(await open('interrupted'))).toEqual(['aborted', 'completed'])
  })
})
