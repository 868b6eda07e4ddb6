import { describe, expect, test } from 'vitest'
import { background, bash, jobOutput, LogBuilder, overdue, sendMessage, subagent } from '#testing/log-builder.ts'
import { read, rowsOf } from '#testing/reading.ts'
import { sourcesOfRow } from '../../share/sources.ts'
import { detailOf } from '../../views/detail.ts'
import { factsOf } from '../../views/facts.ts'
import { groupFailures } from '../../views/failures.ts'
import { timeOf } from '../../views/time.ts'
import { TimelineLayout } from '../../views/timeline.ts'

const callsOf = async (built: LogBuilder) => rowsOf(await read(built), 'call')
const RED = bash('make', 'error: no rule\n[exit code: 2]')

describe('a job', () => {
  test.each([
    [0, { outcome: 'ok' }, 0],
    [4, { outcome: 'exit', detail: '4' }, 1],
    ['SIGKILL', { outcome: 'signal', detail: 'SIGKILL' }, 1],
    ['stopped', { outcome: 'stopped' }, 0],
  ])('that ends with %s after its turn gives its call that ending', async (end, expected, failures) => {
    for (const call of [background('make', 'j'), overdue('make', 'j')]) {
      const built = new LogBuilder().turn('Build.', call, 'Started.').wait(60_000).settle('j', end)
      const log = await read(built)
      const [row] = rowsOf(log, 'call')
      expect(row).toMatchObject({ ...expected, durationMs: built.time - row.time })
      expect(factsOf(log.session)).toMatchObject({ failures, processFailures: failures, inBackground: 0 })
      expect(rowsOf(log, 'note')).toEqual([])
    }
  })

  test('passes an earlier failure only by exiting with 0', async () => {
    const rerun = () => new LogBuilder().turn('Fix it.', RED, overdue('make', 'j'), 'It runs.')
    const logs = [rerun(), rerun().settle('j', 1), rerun().settle('j', 'stopped'), rerun().event('session/end-seed')]
    for (const built of logs) expect((await callsOf(built))[0].passedAt).toBeUndefined()
    const [failed, passed] = await callsOf(rerun().settle('j', 0))
    expect(failed.passedAt).toBe(passed.id)
  })

  test('that ends before its call returns is not left running', async () => {
    const built = new LogBuilder().start('Go.').step({ ...background('false', 'j'), id: 'c', output: null })
    built.settle('j', 1).result('c', { output: 'started background job j' })
    expect(await callsOf(built)).toMatchObject([{ outcome: 'exit', detail: '1' }])
  })

  test('without an end is left out of the failures while it can run, and is lost by a restart', async () => {
    const built = new LogBuilder().turn('Build.', background('make', 'j'), 'Started.')
    const { session } = await read(built)
    expect(factsOf(session)).toMatchObject({ ending: 'completed', inBackground: 1, failures: 0 })
    expect([true, false].map((isLoaded) => groupFailures(session, false, isLoaded).total)).toEqual([0, 1])

    const restarted = await read(built.event('session/end-seed'))
    expect(factsOf(restarted.session)).toMatchObject({ inBackground: 0, interrupted: true })
    expect(groupFailures(restarted.session, false, true).items).toMatchObject([{ kind: 'unknown' }])
  })

  test("is not a fork's, and a fork's restart leaves it alone", async () => {
    const parent = new LogBuilder().turn('Build.', background('make', 'j'), 'Started.')
    const log = await read(new LogBuilder({ id: 'fork' }).inherit(parent).turn('Why?', 'So.').event('session/end-seed'))
    expect(log.session.totals.outcomes).toEqual({})
    expect(rowsOf(log, 'call')).toMatchObject([{ outcome: 'background' }])
  })

  test('shows the output that was read of it, before its end or after, and fails once', async () => {
    const built = new LogBuilder().start('Go.').step(background('migrate', 'j'))
    built.step(jobOutput('j', 'error: column exists\nrolling back')).settle('j', 4)
    const log = await read(built.step(jobOutput('j', '(no new output)', 'completed, exit code: 4')))
    const [job, ...reads] = rowsOf(log, 'call')
    expect(job.tellingLine).toBe('error: column exists')
    expect(reads).toMatchObject([0, 1].map(() => ({ jobRowId: job.id, outcome: 'ok' })))
    const { sections, raw } = detailOf(log, job.id, new Map())
    expect(sections.at(-1).content.text).toContain('rolling back')
    expect(raw.at(-1).content.text).toContain('job/settled')
  })

  test('keeps the read that its telling line is from, which masking a secret needs', async () => {
    const built = new LogBuilder().start('Go.').step(background('login', 'j')).step(jobOutput('j', 'error: denied'))
    const log = await read(built.step(jobOutput('j', 'bye')).settle('j', 1))
    expect(sourcesOfRow(log, rowsOf(log, 'call')[0]).at(-1)).toContain('error: denied')
  })

  test('in the foreground is believed over the markers in its output', async () => {
    const ending = (output: string, code: number) => {
      const built = new LogBuilder().start('Go.').step(bash('x', null, { id: 'c', job: 'j' }))
      return callsOf(built.settle('j', code).result('c', { output }))
    }
    expect(await ending('a log that ends with\n[exit code: 3]', 0)).toMatchObject([{ outcome: 'ok' }])
    expect(await ending('[exit code: 3]\nA hook added this.', 3)).toMatchObject([{ outcome: 'exit', detail: '3' }])
  })

  test('inside run_code counts for its program', async () => {
    const built = new LogBuilder()
    built.turn('Go.', { tool: 'run_code', args: {}, during: (id) => built.nested(id, background('make', 'j')) })
    expect((await callsOf(built))[0].nestedFailures).toBeUndefined()
    const [program, nested] = await callsOf(built.settle('j', 2))
    expect([program.nestedFailures, nested.parentRowId, nested.outcome]).toEqual([1, program.id, 'exit'])
  })

  test('before format 4 ends by a notice, a read or a kill', async () => {
    const built = new LogBuilder({ version: 0 }).start('Go.')
    built.step({ calls: ['a', 'b', 'c'].map((id) => background(`run ${id}`, id)) })
    const notice =
      'background job a (bash: run a) finished [status: completed, exit code: 3]. Read its output with job_output.'
    built
      .message(notice, { kind: 'plugin', plugin: 'tool-jobs' })
      .step(jobOutput('b', 'fine', 'completed, exit code: 0'))
    built.step({ tool: 'job_kill', args: { job_id: 'c' }, output: 'requested cancellation of job c' })
    expect((await callsOf(built)).slice(0, 3).map(({ outcome }) => outcome)).toEqual(['exit', 'ok', 'stopped'])
  })

  test('is drawn for as long as it ran, and takes no time from the turn', async () => {
    const built = new LogBuilder().turn('Build.', background('make', 'j'), 'Started.').wait(60_000).settle('j', 1)
    const { session } = await read(built)
    const { bars, gaps } = new TimelineLayout(session, false, new Map()).cut({ widthPx: 1000, inherited: false })
    const bar = bars.find(({ lane }) => lane === 'tools')
    expect([bar.tone, bar.to - bar.from, gaps]).toEqual(['failed', bar.durationMs, []])
    const { split, turns } = timeOf(session)
    expect(split).toMatchObject({ tools: 11, background: 60_001, idle: 0 })
    expect(turns[0].durationMs).toBeLessThan(5000)
  })
})

describe('a subagent', () => {
  const delegating = () => new LogBuilder().turn('Audit.', subagent('kid', 'Audit'), 'Started.').wait(9000)

  test.each([
    ['completed', 'ok'],
    ['error', 'subagent-failed'],
    ['aborted', 'stopped'],
  ])('whose work is %s leaves its call %s, with its reports', async (ending, outcome) => {
    const built = delegating().start().relay('kid', 'Half a cent.')
    expect(await callsOf(built)).toMatchObject([{ outcome: 'background', childIds: ['kid'] }])
    const log = await read(built.childEnded('kid', ending, 'That is all.'))
    const [call] = rowsOf(log, 'call')
    expect(call).toMatchObject({ outcome, durationMs: built.time - call.time })
    expect(rowsOf(log, 'report')).toMatchObject([
      { preview: 'Half a cent.' },
      { preview: 'That is all.', senderOutcome: outcome },
    ])
    expect(detailOf(log, call.id, new Map()).sections.map(({ label }) => label)).toEqual(['task', 'report', 'report'])
  })

  test('that is followed up works for that message, unless it was still at work', async () => {
    const built = delegating().turn('Hurry.', sendMessage('kid', 'Hurry.')).start().childEnded('kid', 'completed')
    built.step(sendMessage('kid', 'More.')).childEnded('kid', 'error')
    expect((await callsOf(built)).map(({ outcome }) => outcome)).toEqual(['ok', 'ok', 'subagent-failed'])
  })

  test('that is interrupted has stopped, with or without a notice, unless one says otherwise', async () => {
    const interrupt = {
      tool: 'interrupt_agent',
      args: { agent_id: 'kid' },
      output: 'interrupt requested for agent kid',
    }
    const interrupted = () => delegating().start('Stop it.').step(sendMessage('kid', 'Wait.')).step(interrupt)
    const outcomes = async (built: LogBuilder) => (await callsOf(built)).map(({ outcome }) => outcome)
    expect(await outcomes(interrupted())).toEqual(['stopped', 'ok', 'ok'])
    expect(await outcomes(interrupted().childEnded('kid', 'completed'))).toEqual(['ok', 'ok', 'ok'])
    expect(await outcomes(interrupted().step(sendMessage('kid', 'Go on.')))).toEqual([
      'stopped',
      'ok',
      'ok',
      'background',
    ])
  })

  test('ends when its notice is queued, and that notice does not end a later follow-up', async () => {
    const built = delegating().start('Go on.')
    const { data: notice } = new LogBuilder().childEnded('kid', 'completed').rows[0]
    built.event('agent/inbox/spliced', { target: 'next-step', start: 0, inserted: [notice] })
    built.step(sendMessage('kid', 'More.')).event('user/message', notice)
    expect((await callsOf(built)).map(({ outcome }) => outcome)).toEqual(['ok', 'background'])
  })

  test('is known by its name, and ends for a stated reason, as in later versions', async () => {
    const built = new LogBuilder()
    const named = (name: string) => ({
      tool: 'subagent',
      args: { description: 'Audit' },
      output: `started subagent ${name}`,
      during: () => built.event('subagent/catalog', { version: 3, childId: `id-${name}`, name, label: 'Audit' }),
    })
    built.turn('Go.', { calls: [named('ada'), named('bo')] })
    built.message('Ended.', { kind: 'subagent-settled', senderSessionId: 'id-bo', stopReason: 'max-tokens' })
    built.turn('Again.', { tool: 'send_message', args: { agent: 'bo', message: 'Go on.' } })
    expect(await callsOf(built)).toMatchObject([
      { outcome: 'background', childIds: ['id-ada'] },
      { outcome: 'subagent-failed', detail: 'max-tokens', childIds: ['id-bo'] },
      { outcome: 'background' },
    ])
  })

  test("has its parent's task and follow-up as prompts, and is restarted only if it was cut off", async () => {
    const parent = delegating()
    const child = parent.child('kid', 'Audit', 'Audit it.').step('Done.').end().event('session/end-seed')
    const log = await read(child.start().relay(parent.id, 'And the tests.'))
    expect(rowsOf(log, 'prompt')).toMatchObject([
      { preview: 'Audit it.' },
      { preview: 'And the tests.', from: 'parent' },
    ])
    expect(rowsOf(log, 'note')).toEqual([])
    expect(rowsOf(await read(child.end({ kind: 'interrupted' }).event('session/end-seed')), 'note')).toMatchObject([
      { topic: 'restart' },
    ])
  })

  test('whose task is a message from its parent, as in later versions, is titled by it', async () => {
    const child = new LogBuilder({ id: 'kid', parentSession: 'p', origin: 'subagent' }).start().relay('p', 'Audit it.')
    expect(factsOf((await read(child)).session).title).toBe('Audit it.')
  })
})

test.each([
  [{ kind: 'schedule' }, '[SCHEDULE REMINDER]\nreminder_prompt_json: "Count \\"rows\\"."', 'schedule'],
  [{ kind: 'goal', round: 1 }, '<goal_round>\nObjective: "Count \\"rows\\"."\nRound: 1/256', 'goal'],
])('a turn that %j starts has a prompt, which titles the session', async (source, text, from) => {
  const log = await read(new LogBuilder().start().message(text, source))
  expect(rowsOf(log, 'prompt')).toMatchObject([{ from }])
  expect(factsOf(log.session).title).toBe('Count "rows".')
})

test("a program's own error counts, and one that it passes on does not count twice", async () => {
  const failing = async (output: string) => {
    const built = new LogBuilder()
    const during = (id: string) => built.nested(id, { tool: 'read', args: {}, output: 'Error: not found', error: true })
    built.turn('Go.', { tool: 'run_code', args: {}, during, error: 'CODE_RUN_FAILED', output })
    return factsOf((await read(built)).session)
  }
  expect(await failing('Error: code run failed (exception): ToolCallError: not found')).toMatchObject({
    failures: 1,
    failedTools: 1,
  })
  expect(await failing('Error: code run failed (exception): TypeError: x')).toMatchObject({
    failures: 2,
    failedTools: 2,
  })
})
