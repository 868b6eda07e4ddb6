import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { vi } from 'vitest'
import { expect, test as base } from './support/no-window.ts'
import { agentsCommand } from './support/running-herdr.ts'
import { CLI } from '#testing/sandbox.ts'

/** Each interruption meets five tasks, one at each stage, none of which can finish until the test lets it. */

const STAGES = ['queued', 'starting', 'working', 'blocked', 'finishing']
const ACTIVE = ['starting', 'working', 'running', 'blocked']

vi.setConfig({ maxConcurrency: 3, testTimeout: 240_000 })
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 300 })

async function atEveryStage({ sandbox, herdr }, provide) {
  const agents = (...args) => agentsCommand(sandbox, ...args)
  const stored = () => Object.values(JSON.parse(readFileSync(join(sandbox.root, '.dsh/herdr/state.json'))).tasks)
  const paneOf = (stage) => stored().find(({ name }) => name === stage)?.paneId
  const asked = (name, prompt) => ['spawn', `${prompt} ${name}`, '--name', name, '--cwd', herdr.repo]
  sandbox.file('data/settings.json', JSON.stringify({ maxParallelAgents: 4 }))
  const { scripts } = herdr.model
  // It has claimed success in result.md, and its turn has yet to end.
  herdr.model.scripts = { ...scripts, CLAIM: (result) => [scripts.EDIT(result).at(-1), ...scripts.WAIT()] }

  await Promise.all([
    agents(...asked('working', 'WAIT'), '--no-wait'),
    agents(...asked('blocked', 'RISKY')),
    agents(...asked('finishing', 'CLAIM'), '--no-wait'),
  ])
  for (const stage of ['working', 'finishing']) await herdr.shown(paneOf(stage), 'until [')
  const letShellsStart = herdr.holdShells()
  const starter = spawn(process.execPath, [CLI, 'agents', ...asked('starting', 'WAIT'), '--no-wait'], {
    env: sandbox.env,
  })
  const starterEnded = once(starter, 'exit')
  await eventually(() => expect(paneOf('starting')).toBeDefined())
  await agents(...asked('queued', 'WAIT'), '--queue')

  async function look() {
    const listed = Object.fromEntries((await agents('list')).agents.map(({ name, status }) => [name, status]))
    expect([...Object.values(listed), ...stored().map(({ status }) => status)]).not.toContain('completed')
    return listed
  }
  const reads = (expected) => eventually(async () => expect(await look()).toMatchObject(expected))

  /** Does for each task what it says to do next, after which all are completed and hold no slot. */
  async function recover() {
    letShellsStart()
    await starterEnded
    const before = await look()
    herdr.release()
    await Promise.all(
      STAGES.filter((stage) => before[stage]).map(async (stage) => {
        if (before[stage] === 'blocked')
          await agents('result', stage).then(() => agents('keys', stage, 'down', 'enter'))
        if (before[stage] === 'failed') await agents('start', stage)
        if (before[stage] === 'gone') await agents('resume', stage)
        if (before[stage] === 'gone' || before[stage] === 'cut-off') await agents('message', stage, `Go on, ${stage}`)
        await eventually(async () => expect(await agents('result', stage)).toMatchObject({ status: 'completed' }))
      }),
    )
    expect(stored().filter(({ status }) => ACTIVE.includes(status))).toEqual([])
    expect(herdr.model.prompts).toEqual([...new Set(herdr.model.prompts)])
    expect(existsSync(join(herdr.repo, 'migrated.txt'))).toBe(false)
  }

  await provide({ agents, paneOf, starter, starterEnded, letShellsStart, look, reads, recover })
  starter.kill()
}

const test = base.extend({ tasks: atEveryStage }).concurrent

const UNTOUCHED = {
  queued: 'queued',
  starting: 'starting',
  working: 'working',
  blocked: 'blocked',
  finishing: 'working',
}
const CUT_OFF = { queued: 'queued', starting: 'failed', working: 'cut-off', blocked: 'cut-off', finishing: 'cut-off' }

test('herdr is restarted while nothing looks', async ({ sandbox, herdr, tasks }) => {
  await herdr.stop()
  await tasks.starterEnded
  tasks.letShellsStart()
  await herdr.restart()
  expect(await tasks.look()).toEqual(CUT_OFF)
  const { status, stdout } = await sandbox.runAsync('agents', 'result', 'finishing')
  expect([status, stdout]).toEqual([3, expect.stringMatching(/cut off before.*send a follow-up/)])
  await tasks.recover()
})

test('herdr and its agents are killed, and looked at while it is stopped and while they reload', async ({
  herdr,
  tasks,
}) => {
  await herdr.kill()
  await tasks.starterEnded
  expect(await tasks.look()).toEqual(CUT_OFF)
  expect(await tasks.agents('close', 'starting')).toMatchObject({ closed: true })
  const { starting: _, ...open } = CUT_OFF
  await herdr.start()
  await herdr.seen(tasks.paneOf('working'), ({ agent }) => !agent)
  expect(await tasks.look()).toEqual(open)
  tasks.letShellsStart()
  for (const stage of ['working', 'blocked', 'finishing'])
    await herdr.seen(tasks.paneOf(stage), (agent) => agent.screen_detection_skipped)
  expect(await tasks.look()).toEqual(open)
  await tasks.recover()
})

test('the panes are closed', async ({ herdr, tasks }) => {
  for (const stage of STAGES.slice(1)) await herdr.ask('pane.close', { pane_id: tasks.paneOf(stage) })
  await tasks.reads({ queued: 'queued', starting: 'failed', working: 'gone', blocked: 'gone', finishing: 'gone' })
  await tasks.recover()
})

test('the app is killed, and then pointed at another herdr session', async ({ sandbox, herdr, tasks }) => {
  tasks.starter.kill('SIGKILL')
  await tasks.starterEnded
  const other = await herdr.otherSession()
  sandbox.herdr.HERDR_SESSION = 'other'
  expect(await tasks.look()).toEqual({ ...UNTOUCHED, starting: 'failed' })
  for (const verb of ['resume', 'interrupt'])
    expect((await tasks.agents(verb, 'working')).message).toContain('another herdr session')
  expect((await other.snapshot()).panes).toEqual([])
  delete sandbox.herdr.HERDR_SESSION
  await tasks.recover()
})

test('the user presses Ctrl+Z, and later types fg', async ({ herdr, tasks }) => {
  const returns = await Promise.all(['working', 'finishing'].map((stage) => herdr.suspend(tasks.paneOf(stage))))
  // A dialog has the keyboard, and takes no notice.
  await herdr.press(tasks.paneOf('blocked'), 'ctrl+z')
  expect(await tasks.look()).toEqual({ ...UNTOUCHED, working: 'blocked', finishing: 'blocked' })
  expect((await tasks.agents('resume', 'working')).fix).toContain('Type fg')
  await Promise.all(returns.map((fg) => fg()))
  expect(await tasks.look()).toEqual({ ...UNTOUCHED, working: 'running', finishing: 'running' })
  await tasks.recover()
  await tasks.agents('message', 'working', 'Once more', '--wait')
  expect(await tasks.agents('result', 'working')).toMatchObject({ finalMessage: 'Done with: Once more' })
  expect((await herdr.snapshot()).agents).toHaveLength(5)
})

test('the user types /new, and goes on to something else', async ({ herdr, tasks }) => {
  async function moveOn(stage, prompt) {
    const { pane_id: pane, agent_session: session } = await herdr.agent(stage)
    await herdr.type(pane, '/new', 'enter')
    await herdr.seen(pane, (agent) => agent.agent_session.value !== session.value && agent.agent_status === 'idle')
    await herdr.type(pane, prompt, 'enter')
    await herdr.shown(pane, `Done with: ${prompt}`)
  }
  await Promise.all([moveOn('working', 'Weather?'), moveOn('finishing', 'News?')])
  expect(await tasks.look()).toEqual({ ...UNTOUCHED, working: 'cut-off', finishing: 'cut-off' })
  await tasks.recover()
  await moveOn('working', 'Sport?')
  expect(await tasks.agents('result', 'working')).toMatchObject({
    status: 'completed',
    finalMessage: 'Done with: Go on, working',
  })
})

base.concurrent(
  'a shell that is slow or asks something is named, and its question is left to the user',
  async ({ sandbox, herdr }) => {
    const start = (...args) => agentsCommand(sandbox, 'spawn', 'Hello', '--cwd', herdr.repo, ...args)
    sandbox.file('data/settings.json', JSON.stringify({ startTimeoutMs: 5000 }))
    herdr.holdShells()
    expect((await start()).message).toContain('shell was still starting after 5 s')
    herdr.shellRuns("read -n 1 -p 'Update now? [Y/n] ' answer; echo $answer >> ~/answers")
    expect((await start()).message).toMatch(/waiting for an answer.*Update now\?/)

    sandbox.file('data/settings.json', '{}')
    const started = start()
    await eventually(async () => expect((await herdr.snapshot()).panes).toHaveLength(3))
    const { pane_id: pane } = (await herdr.snapshot()).panes[2]
    await herdr.shown(pane, 'Update now?')
    await herdr.press(pane, 'n')
    expect(await started).toMatchObject({ status: 'completed' })
    expect(readFileSync(join(herdr.home, 'answers'), 'utf8')).toBe('n\n')
  },
)

base.concurrent(
  'an agent that was left just after its start gets its task, however late the next look',
  async ({ sandbox, herdr }) => {
    const startTimeoutMs = 8000
    sandbox.file('data/settings.json', JSON.stringify({ startTimeoutMs }))
    const starter = spawn(process.execPath, [CLI, 'agents', 'spawn', 'Hello', '--name', 'late', '--cwd', herdr.repo], {
      env: sandbox.env,
    })
    await eventually(async () => expect((await herdr.snapshot()).agents).toMatchObject([{ launch_pending: true }]))
    starter.kill('SIGKILL')
    // Past its own time-out, herdr drops the agent's name and never calls it ready.
    await setTimeout(startTimeoutMs)
    await herdr.seen((await herdr.snapshot()).panes[0].pane_id, (agent) => agent.agent_session)
    expect(await agentsCommand(sandbox, 'result', 'late')).toMatchObject({ status: 'completed' })
    expect([herdr.model.prompts, (await herdr.snapshot()).agents[0].name]).toEqual([['Hello'], undefined])
  },
)
