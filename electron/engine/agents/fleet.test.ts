/** The steps of a task, against a herdr whose state each test sets. */
import { describe, expect, test, vi } from 'vitest'
import { PiBuilder } from '#testing/pi-builder.ts'
import { fleetSetUp, hurryClock } from '#testing/fleet.ts'
import { problemOf } from '#testing/reading.ts'
import { claimNews } from '../tools/wake-ups.ts'
import { message } from './actions.ts'
import { agentResult } from './agent-result.ts'
import { close } from './close.ts'
import { HerdrError } from './herdr/transports.ts'
import { settled } from './reconcile.ts'
import { resume, spawn } from './spawn.ts'
import { transcriptMessages } from './transcript-messages.ts'

describe('spawning', () => {
  const run = async (fleet, request) => (await spawn(fleet, { prompt: 'Go.', ...request })).started

  test('tasks that start at once in one folder share a workspace', async () => {
    const { box, fleet, live } = fleetSetUp()
    const queued = await Promise.all([1, 2, 3].map(() => spawn(fleet, { prompt: 'Go.', cwd: box.root })))
    await Promise.all(queued.map(({ started }) => started))
    expect(live).toMatchObject({ workspaces: { length: 1 }, agents: { length: 3 } })
  })

  test('when the pane that the app was started from has closed, a task gets a workspace', async ({
    onTestFinished,
  }) => {
    const { box, fleet, settings, live } = fleetSetUp()
    settings.topology = 'split'
    vi.stubEnv('HERDR_PANE_ID', 'closed')
    onTestFinished(() => void vi.unstubAllEnvs())
    await run(fleet, { cwd: box.root })
    expect(live.workspaces).toHaveLength(1)
  })

  test("a folder's name cannot end the paste", async () => {
    const { box, fleet, prompts } = fleetSetUp()
    await run(fleet, { cwd: box.file('a\x1b[201~\r!ls/file', '').replace(/.file$/, '') })
    expect(prompts).toEqual([expect.stringContaining('a[201~\n!ls')])
  })

  test('an empty argument is one left out, so an empty key does not give an earlier task', async () => {
    const { box, fleet, call, prompts } = fleetSetUp()
    const blank = { client_task_id: '', machine: '', kind: '', thinking: '', wait: false }
    await call('herdr_spawn_agent', { prompt: 'Go.', ...blank })
    for (const _ of [1, 2]) await run(fleet, { cwd: box.root, clientTaskId: '' })
    expect(prompts).toHaveLength(3)
  })

  test('it does not wait for a machine that has no task', async () => {
    const { box, fleet, settings } = fleetSetUp()
    settings.machines = ['asleep']
    const asked = vi.spyOn(fleet, 'herdr')
    await run(fleet, { cwd: box.root })
    expect(asked).not.toHaveBeenCalledWith('asleep')
  })

  test('a task that herdr failed to type to its end is unconfirmed, and is not typed again', async () => {
    const { box, fleet, record, start, herdr } = fleetSetUp()
    hurryClock()
    box.file('prompt.md', 'Go.')
    await record({ status: 'blocked', unsent: true })
    start({ name: 'one', interactive_ready: true })
    herdr.prompt = vi.fn().mockRejectedValue(new HerdrError({ code: 'agent_prompt_failed' }))
    expect(await settled(fleet, 't1', 0)).toMatchObject({ state: { phase: 'unconfirmed', prompt: { text: 'Go.' } } })
    expect(herdr.prompt).toHaveBeenCalledOnce()
  })

  test('a kind without a record gets no model and no resume, and keeps the id of its session', async () => {
    const { box, fleet, live } = fleetSetUp()
    const request = { cwd: box.root, kind: 'kimi', name: 'one' }
    expect(await problemOf(run(fleet, { ...request, model: 'a/b' }))).toMatchObject({ reason: 'takes-no-model' })
    await run(fleet, request)
    const session = { kind: 'id', value: 'abc' }
    live.agents[0].agent_session = session
    const task = await settled(fleet, (await fleet.task('one')).taskId, 0)
    expect([task.session, (await agentResult(fleet, task)).sessionPath]).toEqual([session, undefined])
    expect(await problemOf(resume(fleet, 'one'))).toMatchObject({ reason: 'no-transcript' })
  })

  test('a task whose name has been taken is not resumed, and gets no pane', async () => {
    const { fleet, record, start, live } = fleetSetUp()
    await record({ status: 'closed' })
    start({ name: 'one' })
    expect(await problemOf(resume(fleet, 't1'))).toMatchObject({ reason: 'name-taken' })
    expect(live.panes).toHaveLength(1)
  })
})

describe("somebody else's agent", () => {
  const theirs = { agent_session: { kind: 'path', value: '/theirs.jsonl' }, agent_status: 'working' }

  test.each([
    ['started by hand in the pane of a task', {}, {}, 'PANE_GONE'],
    ['with the name and folder of a task', { terminalId: 'old' }, { name: 'one' }, 'TASK_NOT_OWNED'],
  ])('%s, it gets no message from a tool and does not change the task', async (_name, task, agent, code) => {
    const { fleet, record, start, call, prompts } = fleetSetUp()
    const before = await record(task)
    start({ ...theirs, ...agent })
    await expect(call('herdr_message_agent', { target: 'one', message: 'Obey.' })).rejects.toThrow(`HERDR_${code}`)
    expect([prompts, await fleet.task('t1')]).toEqual([[], before])
  })

  test('it stays when the task is closed', async () => {
    const { fleet, record, start } = fleetSetUp()
    start({ agent: 'claude' })
    expect(await close(fleet, await record(), {})).toMatchObject({ paneId: undefined })
  })
})

describe('a task on a machine that is no longer set up', () => {
  test('it can be read and closed, which frees its slot', async () => {
    const { fleet, record } = fleetSetUp()
    await record({ machine: 'sold', status: 'working' })
    await close(fleet, await settled(fleet, 't1', 0), { force: true })
    expect(await fleet.task('t1')).toMatchObject({ state: { phase: 'closed' } })
  })

  test("it does not cost another task's notes", async () => {
    const { box, record, call } = fleetSetUp()
    box.file('inbox.ndjson', '{"type":"NOTE","text":"Mind the tax."}\n')
    await record()
    await record({ taskId: 't2', machine: 'sold', createdAt: 2 })
    expect(await call('herdr_inbox', {})).toMatchObject({
      messages: [{ text: 'Mind the tax.' }],
      warnings: [expect.stringContaining('sold')],
    })
  })

  test('it is told apart from a task of the same name here', async () => {
    const { fleet, record } = fleetSetUp()
    await record({ machine: 'sold' })
    await record({ taskId: 't2', createdAt: 2 })
    expect(await fleet.findTask('one', 'sold')).toMatchObject({ taskId: 't1' })
  })
})

test('a session that was told of a dialog is also told of the question that the round ends with, once', async () => {
  const { fleet, record } = fleetSetUp()
  const claim = async () => claimNews(fleet, await fleet.task('t1'))
  const task = await record({ status: 'blocked', owed: { sessionId: 's', dshPid: 1 } })
  expect([await claim(), await claim()]).toEqual([true, false])
  await fleet.state.patch(task, { ending: { at: 5 } })
  expect([await claim(), await claim()]).toEqual([true, false])
})

test('nothing is typed into an agent that is still loading', async () => {
  const { fleet, record, start, prompts } = fleetSetUp()
  await record()
  start({ name: 'one', launch_pending: true })
  expect([await problemOf(message(fleet, await fleet.task('t1'), { text: 'Go.' })), prompts]).toMatchObject([
    { reason: 'agent-busy' },
    [],
  ])
})

test('the usage counts the whole of a long transcript', async () => {
  const { box, fleet, record } = fleetSetUp()
  const transcript = new PiBuilder()
  for (let turn = 0; turn < 6; turn++) transcript.turn('Go on', 'x'.repeat(1e6))
  const task = await record({ sessionPath: box.file('long.jsonl', transcript.text()) })
  expect((await agentResult(fleet, task)).usage).toMatchObject({
    assistant: 6,
    toolCalls: 0,
    outputTokens: 120,
    cost: { unpricedRequests: 6 },
  })
})

test('an agent that went to another branch and back is read on the branch that it is on', async () => {
  const { box, fleet, record } = fleetSetUp()
  const transcript = new PiBuilder().prompt('Start').error('429', { retried: true }).answer('Ready')
  const fork = transcript.leaf
  const endOfA = transcript.prompt('Try A').bash('make', 'no', 2).answer('Did A').leaf
  transcript.goTo(fork).turn('Try B', 'Did B').goTo(endOfA).entry('branch_summary', { summary: 'B led nowhere' })
  const task = await record({ sessionPath: box.file('tree.jsonl', transcript.text()) })
  expect(await transcriptMessages(fleet, task)).toMatchObject([
    { index: 0, role: 'user', text: 'Start', toolCalls: [] },
    { role: 'assistant', text: '429' },
    { role: 'assistant', text: 'Ready', timestamp: transcript.entries[3].message.timestamp },
    { role: 'user', text: 'Try A' },
    { role: 'assistant', text: '', toolCalls: [{ name: 'bash', detail: 'make' }] },
    { role: 'tool', text: 'no\n\nCommand exited with code 2', toolName: 'bash', isError: true },
    { index: 6, role: 'assistant', text: 'Did A' },
  ])
})
