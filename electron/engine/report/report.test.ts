import { appendFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { ordinary } from '#testing/sessions.ts'
import { redactText, redactValue } from './redact.ts'
import { reportFile } from './report-file.ts'
import { printReport } from './report.ts'

function report(content, options = {}) {
  const path = sandbox().file('log', content instanceof LogBuilder ? content.zstd() : content)
  return reportFile({ path }, { limit: 20, salvage: false, ...options })
}

test('with no calls asked for, the counts and the samples of failures remain', async () => {
  const built = new LogBuilder()
  for (let turn = 0; turn < 12; turn++)
    built.turn('Go.', bash('make', '[exit code: 2]'), bash('x', 'no', { error: true }))
  const { calls, errors, processFailures, omissions } = await report(built, { limit: 0 })
  expect([calls.length, errors.length, processFailures.length]).toEqual([0, 10, 10])
  expect(omissions).toEqual({ calls: 24, errors: 2, processFailures: 2, outputBound: false })
})

test("events are counted as dsh-developer counts them, and a title does not take back a turn's end", async () => {
  const built = new LogBuilder({ version: 3 }).turn('Go.', bash('ls'), 'Done.')
  const before = await report(built)
  built.title('Listing')
  expect(await report(built)).toMatchObject({
    counts: { ...before.counts, ignoredEvents: before.counts.ignoredEvents + 1 },
    completion: { state: 'completed' },
  })
  built.event('sandbox/mode', { mode: 'read-only' })
  expect(await report(built)).toMatchObject({
    counts: { unknownEvents: before.counts.unknownEvents + 1 },
    completion: { state: 'unknown' },
  })
})

test("of pi's transcript, no known entry counts as unknown, and no retry as the end of a turn", async () => {
  const built = new PiBuilder().prompt('Go.').error('429', { retried: true }).bash('make', 'no', 2).answer('No.')
  expect(await report(built.entry('label').text())).toMatchObject({
    counts: { toolCalls: 1, failedTools: 0, processFailures: 1, turnEnds: 1, unknownEvents: 0 },
    completion: { state: 'completed' },
    processFailures: [{ command: 'make', kind: 'nonzero-exit', exitCode: 2 }],
  })
})

test('it stays within 64 KiB by dropping the oldest calls', async () => {
  const built = new LogBuilder()
  for (let turn = 0; turn < 100; turn++) built.turn('Go.', bash(`echo ${'长'.repeat(900)}`, '长'.repeat(2000)))
  const result = await report(built, { limit: 100 })
  expect(Buffer.byteLength(printReport(result))).toBeLessThanOrEqual(65_536)
  expect(result.calls.at(-1).turn).toBe(100)
  expect(result.omissions).toMatchObject({ calls: 100 - result.calls.length, outputBound: true })
})

test('it holds no conversation, also where that passes through a tool', async () => {
  const built = new LogBuilder().title('PRIVATE title').turn(
    'PRIVATE prompt',
    { thinking: 'PRIVATE thought', text: 'PRIVATE answer', calls: [bash('ls')] },
    { tool: 'subagent', args: { description: 'Audit', prompt: 'PRIVATE task' }, output: 'PRIVATE reply' },
    { tool: 'ask_user_question', args: { questions: [{ question: 'PRIVATE question' }] }, output: 'PRIVATE choice' },
    { tool: 'exit_plan_mode', args: { plan: 'PRIVATE plan' }, output: 'Error: their feedback: PRIVATE', error: true },
    { tool: 'job_output', args: { job_id: 'j1' }, output: 'PRIVATE reply from the background' },
    {
      tool: 'run_code',
      args: { code: "return tools.subagent({ prompt: 'PRIVATE task' })" },
      output: 'PRIVATE reply',
    },
  )
  const result = await report(built)
  expect(result.calls).toHaveLength(6)
  expect(printReport(result)).not.toContain('PRIVATE')
})

test('a call id is kept, however random it looks', async () => {
  const id = 'call_00_Zq8Xv2LmN4pR7sT1uW9yB3dF'
  expect((await report(new LogBuilder().turn('Go.', bash('ls', 'ok', { id })))).calls[0].callId).toBe(id)
})

test.each([
  ['SESSION_ZSTD_INVALID', () => ordinary().zstd().subarray(0, -3)],
  ['SESSION_JSON_INVALID', () => `${ordinary().text()}{"type":`],
  [
    'SESSION_UTF8_INVALID',
    () => Buffer.from(ordinary().text().replace('Thanks', 'Th\x01nks')).map((byte) => (byte === 1 ? 0xff : byte)),
  ],
])('a log that is not whole fails with %s, unless it is salvaged', async (code, content) => {
  expect(await problemOf(report(content()))).toMatchObject({ code })
  expect(await report(content(), { salvage: true })).toMatchObject({ complete: false, counts: { toolCalls: 3 } })
})

test('a file that changes while it is read does not pass for complete', async () => {
  const path = sandbox().file('log', ordinary().text())
  const whileGrowing = (salvage) => {
    const result = reportFile({ path }, { limit: 20, salvage })
    appendFileSync(path, '\n')
    return result
  }
  expect(await problemOf(whileGrowing(false))).toMatchObject({ code: 'SESSION_SOURCE_CHANGED' })
  expect(await whileGrowing(true)).toMatchObject({ complete: false })
})

test('it holds the error that the session ended on, masked, until a later turn ends well', async () => {
  const error = { message: 'Insufficient Balance for sk-a1b2c3d4e5f6a7b8c9d0', code: 'QUOTA' }
  const built = new LogBuilder().turn('Go.', bash('ls')).start('More.').refusal(error).end({ kind: 'error', error })
  expect((await report(built)).completion).toMatchObject({
    state: 'failed',
    error: { code: 'QUOTA', message: 'Insufficient Balance for [redacted]' },
  })
  expect((await report(built.turn('Again.', 'Done.'))).completion.error).toBeNull()
})

describe('redaction', () => {
  const filler = 'a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6'

  test('a failed command keeps its error, and loses the secrets in and around it', async () => {
    const { processFailures } = await report(
      new LogBuilder().turn(
        'Go.',
        bash('migrate', 'Error: no route to mysql://app:aster@db/shop\n[exit code: 1]'),
        bash('load', `login,pw\n${'ann,tulip\n'.repeat(9000)}bo,crocus\n[exit code: 1]`),
      ),
    )
    expect(processFailures.map(({ tellingLine }) => tellingLine)).toEqual([
      'Error: no route to mysql://app:[redacted]@db/shop',
      'bo,[redacted]',
    ])
    expect(JSON.stringify(processFailures)).not.toMatch(/aster|tulip|crocus/)
  })

  test('a value is hidden where its name stands beside it, or its flag before it', () => {
    expect(redactValue({ name: 'DB_PASSWORD', value: 'hunter22' }).value.value).toBe('[redacted]')
    expect(redactValue(['--token', 'hunter22', 'up']).value).toEqual(['--token', '[redacted]', 'up'])
  })

  test('a credential across the cut leaves no part behind', () => {
    expect(redactText(`${'x '.repeat(505)}\nsk-${filler}`).text).not.toContain('sk-')
  })

  test('values are hidden by their key, and bounded in depth', () => {
    const { value, truncated } = redactValue({ env: { apiKey: 'x' }, deep: [[[[[[[[1]]]]]]]] })
    expect(value).toEqual({ env: { apiKey: '[redacted]' }, deep: [[[[[['[omitted: value limit]']]]]]] })
    expect(truncated).toBe(true)
  })
})
