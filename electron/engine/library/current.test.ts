import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { openLibrary } from '#testing/library.ts'
import { readPath, rowsOf, sandbox } from '#testing/reading.ts'
import { DATA, HAS_DATA, recordedCases } from '#testing/sandbox.ts'
import { reportFile } from '../report/report-file.ts'
import { detailOf } from '../views/detail.ts'
import { failureGroups } from './failures.ts'
import { search } from './search.ts'

const COUNTS = 'turns tool_calls nested_calls failed_tools failed_commands passed_later subagents'.split(' ')

describe.skipIf(!HAS_DATA)('what DSH 0.2.1 recorded, where ../shared/data is present', () => {
  const cases = HAS_DATA ? recordedCases('current') : []
  const logOf = (name: string) => readPath(cases.find((row) => row.case === name).path)

  test('every session agrees with every column of its case, in the library and in its report', async () => {
    const { catalog, index } = await openLibrary(sandbox(), [join(DATA, 'current/home/sessions')])
    expect(catalog.size).toBe(cases.length)
    for (const expected of cases) {
      const entry = catalog.entries().find(({ id }) => id === expected.session_id)
      const calls = rowsOf(await readPath(expected.path), 'call').filter(({ id }) => id >= entry.ownFrom)
      const actual = {
        turns: entry.turns,
        tool_calls: entry.toolCalls,
        nested_calls: calls.filter(({ origin }) => origin === 'nested').length,
        failed_tools: entry.failedTools,
        failed_commands: entry.processFailures,
        passed_later: calls.filter(({ passedAt }) => passedAt !== undefined).length,
        subagents: catalog.childrenOf(entry.key).filter(({ kind }) => kind === 'subagent').length,
      }
      const counts = Object.fromEntries(COUNTS.map((name) => [name, Number(expected[name])]))
      expect.soft([actual, entry.ending, entry.findings], expected.case).toEqual([counts, expected.outcome, []])

      const label = expected.case.split('/')[1]
      expect.soft(entry.title, expected.case).toEqual(label ?? expect.any(String))
      if (expected.find) {
        const { hits } = search(index, catalog, expected.find, { limit: 100 })
        expect
          .soft(
            hits.filter(({ rowId }) => rowId !== undefined).map(({ sessionId }) => sessionId),
            expected.case,
          )
          .toContain(entry.id)
      }
      // The report covers the whole file, inherited events included.
      if (entry.ownFrom > 0) continue
      const report = await reportFile({ path: expected.path }, { limit: 20, salvage: false })
      expect
        .soft(report.counts, expected.case)
        .toMatchObject({ failedTools: counts.failed_tools, processFailures: counts.failed_commands })
      expect.soft(report.processFailures.filter(({ kind }) => kind).length, expected.case).toBe(counts.failed_commands)
    }

    const sum = (numbers: unknown[]) => numbers.reduce<number>((total, one) => total + Number(one), 0)
    const groups = failureGroups(index, catalog, { imports: false }).filter(
      ({ kind }) => kind === 'exit' || kind === 'signal',
    )
    expect([sum(groups.map(({ count }) => count)), sum(groups.map(({ passedLater }) => passedLater))]).toEqual([
      sum(cases.map((row) => row.failed_commands)),
      sum(cases.map((row) => row.passed_later)),
    ])
  })

  test.each([
    ['background-fails', { outcome: 'exit', detail: '4' }],
    [
      'background-fails-read',
      { outcome: 'exit', durationMs: expect.closeTo(4050, -2), tellingLine: 'error: column coupon_id already exists' },
    ],
    ['timeout-passes', { outcome: 'ok', work: { kind: 'job' } }],
    ['background-signal', { outcome: 'signal', detail: 'SIGKILL' }],
    ['job-killed', { outcome: 'stopped' }],
    ['restarted', { outcome: 'unknown', durationMs: undefined }],
    ['subagent', { outcome: 'ok', durationMs: expect.closeTo(6450, -2) }],
    ['subagent-fails', { outcome: 'subagent-failed' }],
    ['subagent-unfinished', { outcome: 'background' }],
    [
      'workflow',
      { outcome: 'ok', subject: 'One agent for each part', childIds: [expect.any(String), expect.any(String)] },
    ],
    ['nested-error', { outcome: 'nested-error', nestedFailures: 1 }],
  ])('the first call of %s has the ending of its work', async (name, expected) => {
    expect(rowsOf(await logOf(name), 'call')[0]).toMatchObject(expected)
  })

  test('only a real restart is called one, no job has a row of its own, and no call is blank', async () => {
    for (const { case: name, path } of cases) {
      const log = await readPath(path)
      const topics = rowsOf(log, 'note').map(({ topic }) => topic)
      expect([topics.includes('restart'), topics.includes('job')], name).toEqual([name === 'restarted', false])
      for (const { tool, subject } of rowsOf(log, 'call'))
        if (tool !== 'get_goal') expect(subject, `${name} ${tool}`).not.toBe('')
      for (const { id } of log.session.rows) expect(detailOf(log, id, new Map()).raw.length).toBeGreaterThan(0)
    }
  })

  test.each([
    ['schedule', 'schedule', 'Count the rows of the order file.'],
    ['goal', 'goal', 'Check that every export has a comment'],
    ['subagent-follow-up/Review cart tests', 'parent', 'Now run that test file.'],
  ])('the last prompt of %s says where it is from', async (name, from, preview) => {
    expect(rowsOf(await logOf(name), 'prompt').at(-1)).toMatchObject({ from, preview })
  })
})
