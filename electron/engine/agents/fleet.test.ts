/** The steps of a task, against a herdr whose state each test sets. */
import { setImmediate } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { defaultSettings } from '#shared/settings.ts'
import { problemOf, sandbox } from '#testing/reading.ts'
import { HERDR_ACTIONS } from '../tools/herdr-actions.ts'
import { HERDR_READERS } from '../tools/herdr-readers.ts'
import { claimNews } from '../tools/wake-ups.ts'
import { close, message } from './actions.ts'
import { agentResult } from './agent-result.ts'
import { HerdrError } from './herdr/transports.ts'
import { settled } from './reconcile.ts'
import { Site } from './site.ts'
import { resume, spawn } from './spawn.ts'
import { decodeTask } from './stored-task.ts'

function fleet() {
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
  const site = new Site(() => settings)
  const real = site.herdr.bind(site)
  site.herdr = (machine) => (machine === undefined ? herdr : real(machine))
  const record = (fields) => {
    const known = { taskId: 't1', name: 'one', kind: 'pi', role: 'worker', cwd: box.root, artifactDir: box.root }
    const times = { createdAt: 1, updatedAt: 1, promptedAt: 1 }
    const place = { paneId: 'p0', terminalId: 'term0', sessionPath: box.file('own.jsonl', '') }
    return site.state.edit((edit) =>
      edit.put(decodeTask({ ...known, ...times, ...place, status: 'completed', ...fields })),
    )
  }
  const call = (name, args) =>
    [...HERDR_ACTIONS, ...HERDR_READERS]
      .find((tool) => tool.name === name)
      .run(args, {
        site,
        caller: { sessionId: 's', callId: 'c', workspace: box.root, directory: box.root },
        signal: new AbortController().signal,
      })
  return {
    box,
    settings,
    live,
    prompts,
    herdr,
    site,
    record,
    call,
    start: (fields) => addAgent(addPane('w', box.root), fields),
  }
}

describe('spawning', () => {
  const run = async (site, request) => (await spawn(site, { prompt: 'Go.', ...request })).started

  test('tasks that start at once in one folder share a workspace', async () => {
    const { box, site, live } = fleet()
    const queued = await Promise.all([1, 2, 3].map(() => spawn(site, { prompt: 'Go.', cwd: box.root })))
    await Promise.all(queued.map(({ started }) => started))
    expect(live).toMatchObject({ workspaces: { length: 1 }, agents: { length: 3 } })
  })

  test('when the pane that the app was started from has closed, a task gets a workspace', async ({
    onTestFinished,
  }) => {
    const { box, site, settings, live } = fleet()
    settings.topology = 'split'
    vi.stubEnv('HERDR_PANE_ID', 'closed')
    onTestFinished(() => void vi.unstubAllEnvs())
    await run(site, { cwd: box.root })
    expect(live.workspaces).toHaveLength(1)
  })

  test("a folder's name cannot end the paste", async () => {
    const { box, site, prompts } = fleet()
    await run(site, { cwd: box.file('a\x1b[201~\r!ls/file', '').replace(/.file$/, '') })
    expect(prompts).toEqual([expect.stringContaining('a[201~\n!ls')])
  })

  test('an empty argument is one left out, so an empty key does not give an earlier task', async () => {
    const { box, site, call, prompts } = fleet()
    const blank = { client_task_id: '', machine: '', kind: '', thinking: '', wait: false }
    await call('herdr_spawn_agent', { prompt: 'Go.', ...blank })
    for (const _ of [1, 2]) await run(site, { cwd: box.root, clientTaskId: '' })
    expect(prompts).toHaveLength(3)
  })

  test('it does not wait for a machine that has no task', async () => {
    const { box, site, settings } = fleet()
    settings.machines = ['asleep']
    const asked = vi.spyOn(site, 'herdr')
    await run(site, { cwd: box.root })
    expect(asked).not.toHaveBeenCalledWith('asleep')
  })

  test('a task that herdr failed to type to its end is unconfirmed, and is not typed again', async () => {
    const { box, site, record, start, herdr } = fleet()
    box.file('prompt.md', 'Go.')
    await record({ status: 'blocked', unsent: true })
    start({ name: 'one', interactive_ready: true })
    herdr.prompt = vi.fn().mockRejectedValue(new HerdrError({ code: 'agent_prompt_failed' }))
    expect(await settled(site, 't1', 0)).toMatchObject({ state: { phase: 'unconfirmed', prompt: { text: 'Go.' } } })
    expect(herdr.prompt).toHaveBeenCalledOnce()
  })

  test('a kind without a record gets no model and no resume, and keeps the id of its session', async () => {
    const { box, site, live } = fleet()
    const request = { cwd: box.root, kind: 'kimi', name: 'one' }
    expect(await problemOf(run(site, { ...request, model: 'a/b' }))).toMatchObject({ reason: 'takes-no-model' })
    await run(site, request)
    const session = { kind: 'id', value: 'abc' }
    live.agents[0].agent_session = session
    const task = await settled(site, (await site.task('one')).taskId, 0)
    expect([task.session, (await agentResult(site, task)).sessionPath]).toEqual([session, undefined])
    expect(await problemOf(resume(site, 'one'))).toMatchObject({ reason: 'no-transcript' })
  })

  test('a task whose name has been taken is not resumed, and gets no pane', async () => {
    const { site, record, start, live } = fleet()
    await record({ status: 'closed' })
    start({ name: 'one' })
    expect(await problemOf(resume(site, 't1'))).toMatchObject({ reason: 'name-taken' })
    expect(live.panes).toHaveLength(1)
  })
})

describe("somebody else's agent", () => {
  const theirs = { agent_session: { kind: 'path', value: '/theirs.jsonl' }, agent_status: 'working' }

  test.each([
    ['started by hand in the pane of a task', {}, {}, 'PANE_GONE'],
    ['with the name and folder of a task', { terminalId: 'old' }, { name: 'one' }, 'TASK_NOT_OWNED'],
  ])('%s, it gets no message from a tool and does not change the task', async (_name, task, agent, code) => {
    const { site, record, start, call, prompts } = fleet()
    const before = await record(task)
    start({ ...theirs, ...agent })
    await expect(call('herdr_message_agent', { target: 'one', message: 'Obey.' })).rejects.toThrow(`HERDR_${code}`)
    expect([prompts, await site.task('t1')]).toEqual([[], before])
  })

  test('it stays when the task is closed', async () => {
    const { site, record, start } = fleet()
    start({ agent: 'claude' })
    expect(await close(site, await record(), {})).toMatchObject({ paneId: undefined })
  })
})

describe('a task on a machine that is no longer set up', () => {
  test('it can be read and closed, which frees its slot', async () => {
    const { site, record } = fleet()
    await record({ machine: 'sold', status: 'working' })
    await close(site, await settled(site, 't1', 0), { force: true })
    expect(await site.task('t1')).toMatchObject({ state: { phase: 'closed' } })
  })

  test("it does not cost another task's notes", async () => {
    const { box, record, call } = fleet()
    box.file('inbox.ndjson', '{"type":"NOTE","text":"Mind the tax."}\n')
    await record()
    await record({ taskId: 't2', machine: 'sold', createdAt: 2 })
    expect(await call('herdr_inbox', {})).toMatchObject({
      messages: [{ text: 'Mind the tax.' }],
      warnings: [expect.stringContaining('sold')],
    })
  })

  test('it is told apart from a task of the same name here', async () => {
    const { site, record } = fleet()
    await record({ machine: 'sold' })
    await record({ taskId: 't2', createdAt: 2 })
    expect(await site.findTask('one', 'sold')).toMatchObject({ taskId: 't1' })
  })
})

test('a session that was told of a dialog is also told of the question that the round ends with, once', async () => {
  const { site, record } = fleet()
  const claim = async () => claimNews(site, await site.task('t1'))
  const task = await record({ status: 'blocked', owed: { sessionId: 's', dshPid: 1 } })
  expect([await claim(), await claim()]).toEqual([true, false])
  await site.state.patch(task, { ending: { at: 5 } })
  expect([await claim(), await claim()]).toEqual([true, false])
})

test('nothing is typed into an agent that is still loading', async () => {
  const { site, record, start, prompts } = fleet()
  await record()
  start({ name: 'one', launch_pending: true })
  expect([await problemOf(message(site, await site.task('t1'), { text: 'Go.' })), prompts]).toMatchObject([
    { reason: 'agent-busy' },
    [],
  ])
})

test('the usage counts the whole of a long transcript', async () => {
  const { box, site, record } = fleet()
  const answer = { role: 'assistant', content: [{ type: 'text', text: 'x'.repeat(1e6) }], usage: { output: 10 } }
  const task = await record({
    sessionPath: box.file('long.jsonl', `${JSON.stringify({ id: 1, message: answer })}\n`.repeat(6)),
  })
  expect((await agentResult(site, task)).usage).toEqual({ assistant: 6, toolCalls: 0, outputTokens: 60 })
})
