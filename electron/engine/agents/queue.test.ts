/** The queue and the removal of worktrees, against a herdr whose state each test sets. */
import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { fleetSetUp } from '#testing/fleet.ts'
import { problemOf } from '#testing/reading.ts'
import { message } from './actions.ts'
import { close, worktreeLoss } from './close.ts'
import { fleetView } from './fleet-view.ts'
import { HerdrError } from './herdr/transports.ts'
import { queuePath } from './queue-file.ts'
import { freeSlots, reconcile } from './reconcile.ts'
import { spawn, startAgain } from './spawn.ts'
import { taskDetail } from './task-detail.ts'
import { leaveQueue, serveQueue } from './turns.ts'

const BY_USER = { staysQueued: true }
const DEAD = { pid: process.pid, run: 'an earlier run', since: 1 }

function setUp() {
  const parts = fleetSetUp()
  const { fleet, box, herdr, live, settings } = parts
  settings.maxParallelAgents = 1
  const { prompt } = herdr
  const setStatus = (agent, status) =>
    Object.assign(agent, { agent_status: status, state_change_seq: agent.state_change_seq + 1 })
  herdr.prompt = (paneId, text) => (
    setStatus(
      live.agents.find((agent) => agent.pane_id === paneId),
      'working',
    ),
    prompt(paneId, text)
  )
  herdr.shellPid = async () => undefined
  herdr.closePane = async (paneId) => (live.agents = live.agents.filter((agent) => agent.pane_id !== paneId))
  const view = async () => fleetView(await fleet.state.tasks(), await reconcile(fleet), settings.maxParallelAgents, [])
  return {
    ...parts,
    view,
    row: async (name) => (await view()).agents.find((agent) => agent.name === name),
    serve: async () => serveQueue(fleet, await freeSlots(fleet)),
    finish: async (name) => {
      writeFileSync(
        `${(await fleet.task(name)).artifactDir}/result.md`,
        `---\nstatus: completed\n---\n${parts.prompts.length}`,
      )
      setStatus(
        live.agents.find((agent) => agent.name === name),
        'idle',
      )
      await reconcile(fleet)
    },
    ask: async (name, request, waiting = BY_USER) => {
      const { task, started } = await spawn(fleet, { prompt: `Do ${name}.`, cwd: box.root, name, ...request }, waiting)
      await started
      return fleet.task(task.taskId)
    },
    objectives: () => parts.prompts.map((text) => /Do (.*)\./.exec(text)[1]),
    stateFile: fleet.path('stateFile'),
    queueFile: queuePath(fleet.path('stateFile')),
  }
}

describe('a task that the user queued', () => {
  test('it is not in state.json, outlasts the time-out, and starts once, in its turn', async () => {
    const { ask, serve, finish, objectives, settings, stateFile, queueFile, view } = setUp()
    settings.queueTimeoutMs = 0
    for (const name of ['a', 'b', 'c']) await ask(name)
    expect(Object.values(JSON.parse(readFileSync(stateFile)).tasks)).toMatchObject([{ name: 'a' }])
    expect([JSON.parse(readFileSync(queueFile)).formatVersion, statSync(queueFile).mode & 0o077]).toEqual([1, 0])
    expect((await view()).slots).toEqual({ used: 1, max: 1, queued: 2 })
    await finish('a')
    await Promise.all([serve(), serve(), serve()])
    expect(objectives()).toEqual(['a', 'b'])
  })

  test('it does not start again after a crash between the writes of the two files', async () => {
    const { ask, serve, finish, objectives, queueFile } = setUp()
    for (const name of ['a', 'b']) await ask(name)
    const before = readFileSync(queueFile)
    for (const name of ['a', 'b']) {
      await finish(name)
      await serve()
      writeFileSync(queueFile, before)
    }
    expect(objectives()).toEqual(['a', 'b'])
  })

  test('it waits for herdr, and a caller that waits behind it starts it', async () => {
    const { ask, serve, finish, herdr, objectives, row, settings } = setUp()
    for (const name of ['a', 'b']) await ask(name)
    await finish('a')
    vi.spyOn(herdr, 'snapshot').mockRejectedValueOnce(new HerdrError({ code: 'server_not_running' }))
    await serve()
    expect(await row('b')).toMatchObject({ status: 'queued' })
    settings.queueTimeoutMs = 1
    expect(await problemOf(ask('c', {}, {}))).toMatchObject({ reason: 'queue-timeout' })
    expect([objectives(), await row('c')]).toEqual([['a', 'b'], undefined])
  })

  test('it can be cancelled, and then started again', async () => {
    const { ask, serve, finish, fleet, objectives, row } = setUp()
    await ask('a')
    const task = await ask('b')
    await leaveQueue(fleet, task)
    await finish('a')
    await serve()
    expect([objectives(), await row('b')]).toMatchObject([['a'], { status: 'closed', canStartAgain: true }])
    await (
      await startAgain(fleet, task, BY_USER)
    ).started
    expect([objectives(), await problemOf(startAgain(fleet, task))]).toMatchObject([
      ['a', 'b'],
      { reason: 'already-started' },
    ])
  })

  test('a task that was taken back is not started again over what the user has its agent doing', async () => {
    const { fleet, record, start, live } = setUp()
    const task = await record({ objective: 'Do it.', status: 'interrupted', promptedAt: undefined })
    start({ name: 'one', agent_status: 'working' })
    expect([await problemOf(startAgain(fleet, task)), live.agents.length]).toMatchObject([{ reason: 'pane-in-use' }, 1])
  })

  test('a crash before its agent is up queues it again, but only once', async () => {
    const { fleet, record, serve, row, herdr } = setUp()
    await record({
      objective: 'Do it.',
      status: 'starting',
      owner: DEAD,
      unsent: true,
      promptedAt: undefined,
      requeuesAfterCrash: true,
    })
    await reconcile(fleet)
    expect(await row('one')).toMatchObject({ status: 'queued', unseen: false })
    herdr.startAgent = vi.fn(() => new Promise(() => {}))
    void serve()
    await vi.waitFor(() => expect(herdr.startAgent).toHaveBeenCalled())
    await fleet.state.patch(await fleet.task('one'), ({ state }) => ({ state: { ...state, owner: DEAD } }))
    await reconcile(fleet)
    expect(await row('one')).toMatchObject({
      status: 'failed',
      canStartAgain: true,
      problem: { reason: 'start-cut-short' },
    })
  })

  test('a failed start is kept as data, with its English for older readers, who may replace it', async () => {
    const { ask, herdr, row, stateFile } = setUp()
    herdr.startAgent = () => Promise.reject(new HerdrError({ code: 'agent_start_failed', message: 'no pi' }))
    const { reason, message: english } = await problemOf(ask('a'))
    expect(await row('a')).toMatchObject({ status: 'failed', unseen: true, problem: { reason }, error: undefined })
    expect(Object.values(JSON.parse(readFileSync(stateFile)).tasks)).toMatchObject([{ error: english }])
    writeFileSync(stateFile, String(readFileSync(stateFile)).replace(/"error": ".*"/, '"error": "theirs"'))
    expect(await row('a')).toMatchObject({ problem: { reason: 'agent-failed', detail: 'theirs' }, error: 'theirs' })
  })

  test('a newer queue is never written, and a damaged one is kept aside', async () => {
    const { ask, fleet, queueFile } = setUp()
    const newer = '{"formatVersion":2,"waiting":[]}'
    writeFileSync(queueFile, newer)
    await ask('a')
    expect([await problemOf(ask('b')), String(readFileSync(queueFile))]).toMatchObject([
      { reason: 'newer-data' },
      newer,
    ])
    writeFileSync(queueFile, '{"wai')
    await ask('b')
    expect(String(readFileSync(fleet.state.notice.name))).toBe('{"wai')
  })
})

describe('a follow-up with no free slot', () => {
  async function crowded() {
    const parts = setUp()
    const task = await parts.ask('a')
    await parts.finish('a')
    await parts.ask('b')
    return { ...parts, task, send: (waiting = BY_USER) => message(parts.fleet, task, { text: 'Do more.' }, waiting) }
  }

  test('it waits its turn, and is sent once', async () => {
    const { send, serve, finish, objectives, view, row, settings } = await crowded()
    settings.queueTimeoutMs = 1
    expect(await problemOf(send({}))).toMatchObject({ reason: 'queue-timeout' })
    expect(await send()).toMatchObject({ isQueued: true })
    expect(await problemOf(send())).toMatchObject({ reason: 'already-queued' })
    expect([(await view()).slots, await row('a')]).toMatchObject([
      { used: 1, queued: 1 },
      { queued: { text: 'Do more.' } },
    ])
    await finish('b')
    await Promise.all([serve(), serve()])
    await finish('a')
    await serve()
    expect(objectives()).toEqual(['a', 'b', 'more'])
  })

  test('if its pane has gone by then, the user is told, and its text is kept', async () => {
    const { send, serve, finish, fleet, herdr, task, row } = await crowded()
    await send()
    await herdr.closePane(task.paneId)
    await finish('b')
    await serve()
    expect(await row('a')).toMatchObject({ queued: undefined, unseen: true, problem: { reason: 'pane-gone' } })
    expect((await taskDetail(fleet, await fleet.task('a'))).messages).toMatchObject([
      { type: 'UNSENT', text: 'Do more.' },
    ])
  })
})

test('a name that herdr cannot take is what the task is shown and found by', async () => {
  const { ask, fleet, row, live } = setUp()
  const { taskId } = await ask('修复购物车')
  expect([(await fleet.task('修复购物车')).taskId, (await row('修复购物车')).id]).toEqual([taskId, taskId])
  expect(live.agents[0].name).toMatch(/^worker-pi-/)
  expect(await problemOf(ask('修复购物车'))).toMatchObject({ reason: 'name-taken' })
  expect(await problemOf(ask('长'.repeat(65)))).toMatchObject({ reason: 'bad-name' })
})

describe('removing a worktree', () => {
  async function withWorktree() {
    const parts = setUp()
    const { box, ask, finish, fleet } = parts
    const repo = join(box.root, 'repo')
    box.file('repo/.gitignore', '.env\n')
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Begin']])
      execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', ...args], {
        cwd: repo,
        env: box.env,
        stdio: 'pipe',
      })
    const { worktree } = await ask('a', { cwd: repo, isolated: true })
    await finish('a')
    return {
      ...parts,
      repo,
      path: worktree.path,
      write: (name) => writeFileSync(join(worktree.path, name), 'mine'),
      remove: async (discardWork) => close(fleet, await fleet.task('a'), { removeWorktree: true, discardWork }),
    }
  }

  test('consent holds only for what was named, be it a stamp or a flag', async () => {
    const { fleet, write, remove, row, path } = await withWorktree()
    write('.env')
    const { stamp } = await worktreeLoss(fleet, await fleet.task('a'))
    expect(await problemOf(remove())).toMatchObject({
      reason: 'unmerged-work',
      message: expect.stringContaining('".env" (ignored, 4 B)'),
    })
    write('late')
    for (const consent of [true, stamp])
      expect(await problemOf(remove(consent))).toMatchObject({
        reason: 'work-changed',
        message: expect.stringContaining('late'),
      })
    expect(await row('a')).toMatchObject({ status: 'completed', worktree: 'present' })
    await remove(true)
    expect([existsSync(path), await row('a')]).toMatchObject([
      false,
      { worktree: 'removed', hasFolder: false, canResume: false },
    ])
  })

  test('a flag that answers no refusal says what it discarded', async () => {
    const { write, remove } = await withWorktree()
    write('.env')
    expect((await remove(true)).message).toContain('".env" (ignored, 4 B)')
  })

  test('what is written while the pane closes is not lost', async () => {
    const { herdr, write, remove, path } = await withWorktree()
    herdr.closePane = async () => write('last words')
    expect([await problemOf(remove()), existsSync(path)]).toMatchObject([{ reason: 'unmerged-work' }, true])
  })

  test('it is refused while a reviewer works there or waits to, whose project is the repository', async () => {
    const { ask, finish, serve, remove, row, path, repo } = await withWorktree()
    await ask('busy')
    await ask('reviewer', { cwd: path })
    for (const name of ['busy', 'reviewer']) {
      expect(await problemOf(remove(true))).toMatchObject({ reason: 'worktree-in-use', name: 'reviewer' })
      await finish(name)
      await serve()
    }
    await remove()
    expect(await row('reviewer')).toMatchObject({ project: repo, hasFolder: false })
  })

  test('a tool cannot discard a file, even by force', async () => {
    const { call, write, path } = await withWorktree()
    write('.env')
    await expect(call('herdr_close_agent', { target: 'a', force: true, remove_worktree: true })).rejects.toThrow(
      'Only the user',
    )
    expect(existsSync(join(path, '.env'))).toBe(true)
  })
})
