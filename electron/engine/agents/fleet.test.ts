/** The steps of a task, against a herdr whose state each test sets. */
import { setImmediate } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { PiBuilder } from '#testing/pi-builder.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { HERDR_ACTIONS } from '../tools/herdr-actions.ts'
import { HERDR_READERS } from '../tools/herdr-readers.ts'
import { claimNews } from '../tools/wake-ups.ts'
import { close, message } from './actions.ts'
import { agentResult } from './agent-result.ts'
import { HerdrError } from './herdr/transports.ts'
import { settled } from './reconcile.ts'
import { Fleet } from './fleet.ts'
import { resume, spawn } from './spawn.ts'
import { decodeTask } from './stored-task.ts'
import { transcriptMessages } from './transcript-messages.ts'

function setUp() {
  const box = sandbox()
  const settings = { ...defaultSettings(), homeDir: box.root, aliasesFile: box.root, grantUnsandboxed: true }
  const live = { version: '0.9.5', workspaces: [], tabs: [], panes: [], agents: [] }
  const prompts = []
  const addPane = (workspaceId, cwd) => {
    const id = String(live.panes.length)
    live.panes.push({ pane_id: `p${id}`, terminal_id: `term${id}`, tab_id: id, workspace_id: workspaceId, cwd })
    return live.panes.at(-1)
  }
  const addAgent = (pane, fields) => {
    live.agents.push({ ...pane, agent: 'pi', agent_status: 'idle', state_change_seq: 1, ...fields })
    return live.agents.at(-1)
  }
  const herdr = {
    snapshot: async () => structuredClone(live),
    async createWorkspace(cwd, label) {
      await setImmediate()
      live.workspaces.push({ workspace_id: `w${live.workspaces.length}`, label })
      return addPane(live.workspaces.at(-1).workspace_id, cwd)
    },
    createTab: async (workspaceId, cwd) => addPane(workspaceId, cwd),
    startAgent: async (pane, name) => addAgent(pane, { name }),
    prompt: async (_target, text) => prompts.push(text),
    screen: async () => '',
  }
  const fleet = new Fleet(() => settings)
  const real = fleet.herdr.bind(fleet)
  fleet.herdr = (machine) => (machine === undefined ? herdr : real(machine))
  const record = (fields) => {
    const known = { taskId: 't1', name: 'one', kind: 'pi', role: 'worker', cwd: box.root, artifactDir: box.root }
    const times = { createdAt: 1, updatedAt: 1, promptedAt: 1 }
    const place = { paneId: 'p0', terminalId: 'term0', sessionPath: box.file('own.jsonl', '') }
    return fleet.state.edit((edit) =>
      edit.put(decodeTask({ ...known, ...times, ...place, status: 'completed', ...fields })),
    )
  }
  const call = (name, args) =>
    [...HERDR_ACTIONS, ...HERDR_READERS]
      .find((tool) => tool.name === name)
      .run(args, {
        fleet,
        caller: { sessionId: 's', callId: 'c', workspace: box.root, directory: box.root },
        signal: new AbortController().signal,
      })
  return {
    box,
    settings,
    live,
    prompts,
    herdr,
    fleet,
    record,
    call,
    start: (fields) => addAgent(addPane('w', box.root), fields),
  }
}

describe('spawning', () => {
  const run = async (fleet, request) => (await spawn(fleet, { prompt: 'Go.', ...request })).started

  test('tasks that start at once in one folder share a workspace', async () => {
    const { box, fleet, live } = setUp()
    const queued = await Promise.all([1, 2, 3].map(() => spawn(fleet, { prompt: 'Go.', cwd: box.root })))
    await Promise.all(queued.map(({ started }) => started))
    expect(live).toMatchObject({ workspaces: { length: 1 }, agents: { length: 3 } })
  })

  test('when the pane that the app was started from has closed, a task gets a workspace', async ({
    onTestFinished,
  }) => {
    const { box, fleet, settings, live } = setUp()
    settings.topology = 'split'
    vi.stubEnv('HERDR_PANE_ID', 'closed')
    onTestFinished(() => void vi.unstubAllEnvs())
    await run(fleet, { cwd: box.root })
    expect(live.workspaces).toHaveLength(1)
  })

  test("a folder's name cannot end the paste", async () => {
    const { box, fleet, prompts } = setUp()
    await run(fleet, { cwd: box.file('a\x1b[201~\r!ls/file', '').replace(/.file$/, '') })
    expect(prompts).toEqual([expect.stringContaining('a[201~\n!ls')])
  })

  test('an empty argument is one left out, so an empty key does not give an earlier task', async () => {
    const { box, fleet, call, prompts } = setUp()
    const blank = { client_task_id: '', machine: '', kind: '', thinking: '', wait: false }
    await call('herdr_spawn_agent', { prompt: 'Go.', ...blank })
    for (const _ of [1, 2]) await run(fleet, { cwd: box.root, clientTaskId: '' })
    expect(prompts).toHaveLength(3)
  })

  test('it does not wait for a machine that has no task', async () => {
    const { box, fleet, settings } = setUp()
    settings.machines = ['asleep']
    const asked = vi.spyOn(fleet, 'herdr')
    await run(fleet, { cwd: box.root })
    expect(asked).not.toHaveBeenCalledWith('asleep')
  })

  test('a task that herdr failed to type to its end is unconfirmed, and is not typed again', async () => {
    const { box, fleet, record, start, herdr } = setUp()
    box.file('prompt.md', 'Go.')
    await record({ status: 'blocked', unsent: true })
    start({ name: 'one', interactive_ready: true })
    herdr.prompt = vi.fn().mockRejectedValue(new HerdrError({ code: 'agent_prompt_failed' }))
    expect(await settled(fleet, 't1', 0)).toMatchObject({ state: { phase: 'unconfirmed', prompt: { text: 'Go.' } } })
    expect(herdr.prompt).toHaveBeenCalledOnce()
  })

  test('a kind without a record gets no model and no resume, and keeps the id of its session', async () => {
    const { box, fleet, live } = setUp()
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
    const { fleet, record, start, live } = setUp()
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
    const { fleet, record, start, call, prompts } = setUp()
    const before = await record(task)
    start({ ...theirs, ...agent })
    await expect(call('herdr_message_agent', { target: 'one', message: 'Obey.' })).rejects.toThrow(`HERDR_${code}`)
    expect([prompts, await fleet.task('t1')]).toEqual([[], before])
  })

  test('it stays when the task is closed', async () => {
    const { fleet, record, start } = setUp()
    start({ agent: 'claude' })
    expect(await close(fleet, await record(), {})).toMatchObject({ paneId: undefined })
  })
})

describe('a task on a machine that is no longer set up', () => {
  test('it can be read and closed, which frees its slot', async () => {
    const { fleet, record } = setUp()
    await record({ machine: 'sold', status: 'working' })
    await close(fleet, await settled(fleet, 't1', 0), { force: true })
    expect(await fleet.task('t1')).toMatchObject({ state: { phase: 'closed' } })
  })

  test("it does not cost another task's notes", async () => {
    const { box, record, call } = setUp()
    box.file('inbox.ndjson', '{"type":"NOTE","text":"Mind the tax."}\n')
    await record()
    await record({ taskId: 't2', machine: 'sold', createdAt: 2 })
    expect(await call('herdr_inbox', {})).toMatchObject({
      messages: [{ text: 'Mind the tax.' }],
      warnings: [expect.stringContaining('sold')],
    })
  })

  test('it is told apart from a task of the same name here', async () => {
    const { fleet, record } = setUp()
    await record({ machine: 'sold' })
    await record({ taskId: 't2', createdAt: 2 })
    expect(await fleet.findTask('one', 'sold')).toMatchObject({ taskId: 't1' })
  })
})

test('a session that was told of a dialog is also told of the question that the round ends with, once', async () => {
  const { fleet, record } = setUp()
  const claim = async () => claimNews(fleet, await fleet.task('t1'))
  const task = await record({ status: 'blocked', owed: { sessionId: 's', dshPid: 1 } })
  expect([await claim(), await claim()]).toEqual([true, false])
  await fleet.state.patch(task, { ending: { at: 5 } })
  expect([await claim(), await claim()]).toEqual([true, false])
})

test('nothing is typed into an agent that is still loading', async () => {
  const { fleet, record, start, prompts } = setUp()
  await record()
  start({ name: 'one', launch_pending: true })
  expect([await problemOf(message(fleet, await fleet.task('t1'), { text: 'Go.' })), prompts]).toMatchObject([
    { reason: 'agent-busy' },
    [],
  ])
})

test('the usage counts the whole of a long transcript', async () => {
  const { box, fleet, record } = setUp()
  const transcript = new PiBuilder()
  for (let turn = 0; turn < 6; turn++) transcript.turn('Go on', 'x'.repeat(1e6))
  const task = await record({ sessionPath: box.file('long.jsonl', transcript.text()) })
  expect((await agentResult(fleet, task)).usage).toEqual({ assistant: 6, toolCalls: 0, outputTokens: 120 })
})

test('an agent that went to another branch and back is read on the branch that it is on', async () => {
  const { box, fleet, record } = setUp()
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
