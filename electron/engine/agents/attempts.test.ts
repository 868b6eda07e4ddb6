/** Attempts, set-up and checks, with the real git and shell, against a herdr whose state each test sets. */
import { execFileSync, spawn as spawnProcess } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { attemptsSetUp as setUp, put } from '#testing/attempts.ts'
import { problemOf } from '#testing/reading.ts'
import { message } from './actions.ts'
import { changeCommands } from './commands/change.ts'
import { askForCheck, checkView, serveChecks, stopCommand } from './commands/check.ts'
import { projectAt, saveCommands } from './commands/projects.ts'
import { outputOf } from './commands/runs.ts'
import { Fleet } from './fleet.ts'
import { tryMerge } from './git/merge.ts'
import { HERE } from './machine.ts'
import { titleOf } from './names.ts'
import { nameOf, shownStatus } from './task.ts'

vi.setConfig({ testTimeout: 60_000 })
const eventually = (look) => vi.waitFor(look, { timeout: 30_000 })

test.each([
  ['Round the tax once. It is rounded for each line.', 'Round the tax once'],
  ['\n## Fix cart.js, e.g. The total\nmore', 'Fix cart.js, e.g. The total'],
  ['把税额只取整一次。现在每行都取整。', '把税额只取整一次'],
  ['word '.repeat(40), `${'word '.repeat(15)}word…`],
  ['???', '???'],
])('the objective %j gives the title %j', (objective, title) => {
  expect(titleOf(objective)).toBe(title)
})

describe('attempts', () => {
  test('each has its own worktree of the chosen branch, kind and letter, and they respect the slots', async () => {
    const { ask, git, commit, now, settings } = setUp()
    settings.maxParallelAgents = 2
    git('switch', '-qc', 'next')
    commit({ 'tax.js': 'next\n' })
    git('switch', '-q', 'main')
    const choices = [{ model: 'a/one' }, { model: 'a/two' }, { kind: 'claude' }]
    const all = await ask({}, { from: 'next', clientTaskId: 'key' }, choices)
    await Promise.all(all.map(({ started }) => started))
    const tasks = await Promise.all(all.map(({ task }) => now(task)))
    expect(tasks.map((task) => [nameOf(task), task.kind, task.model, shownStatus(task), task.worktree.from])).toEqual([
      ['A · Round the tax', 'pi', 'a/one', 'working', 'next'],
      ['B · Round the tax', 'pi', 'a/two', 'working', 'next'],
      ['C · Round the tax', 'claude', undefined, 'queued', 'next'],
    ])
    expect(new Set(tasks.map(({ cwd }) => cwd)).size).toBe(3)
    expect(readFileSync(join(tasks[1].cwd, 'tax.js'), 'utf8')).toBe('next\n')
    const again = await ask({}, { from: 'next', clientTaskId: 'key' }, choices)
    expect(again.map(({ task, isNew }) => [task.taskId, isNew])).toEqual(tasks.map(({ taskId }) => [taskId, false]))
  })

  test('none starts if one of them cannot', async () => {
    const { ask, fleet, settings } = setUp()
    const reasonOf = async (...args) => (await problemOf(ask({}, ...args))).reason
    expect(await reasonOf({}, [{}, { kind: 'opencode', thinking: 'high' }])).toBe('takes-no-effort')
    expect(await reasonOf({ from: 'main~0' }, [{}, {}])).toBe('no-such-branch')
    expect(await reasonOf({}, Array(6).fill({}))).toBe('bad-attempts')
    Object.assign(settings, { maxParallelAgents: 1, maxQueuedAgents: 1 })
    expect(await reasonOf({}, [{}, {}, {}])).toBe('queue-full')
    expect(await fleet.state.tasks()).toEqual([])
  })
})

describe('a new worktree', () => {
  test('gets the ignored files that are named, and then its set-up, which is no change of the agent', async () => {
    const { repo, start, finish, fleet, git, commit } = setUp({ '.gitignore': '.env\nkeys/\ncache/\n' })
    git('branch', 'early')
    commit({ '.gitignore': '.env\nkeys/\ncache/\nlater.key\n', '.worktreeinclude': '.env\nnotes.txt\nlater.key\n' })
    put(repo, { '.env': 'A=1\n', 'keys/dev é.pem': 'key', 'cache/big': '', 'notes.txt': 'mine', 'later.key': '' })
    symlinkSync('dev é.pem', join(repo, 'keys/link'))
    const task = await start({ setUp: 'cat .env keys/link > made.txt; echo ready', copy: ['keys/'] }, { from: 'early' })
    expect(readFileSync(join(task.cwd, 'made.txt'), 'utf8')).toBe('A=1\nkey')
    // The last is ignored only on the other branch, so here it would be committed.
    expect(['cache', 'notes.txt', 'later.key'].filter((name) => existsSync(join(task.cwd, name)))).toEqual([])
    expect(await outputOf(fleet, task, 'setUp')).toBe('ready\n')
    expect((await finish(task, { 'tax.js': 'new\n' })).changed.files).toBe(1)
  })

  test('has nothing copied through a link in its branch', async () => {
    const { repo, box, start, git } = setUp({ '.gitignore': '*.pem\n' })
    mkdirSync(join(box.root, 'outside'))
    git('switch', '-qc', 'linked')
    symlinkSync(join(box.root, 'outside'), join(repo, 'keys'))
    git('add', '.')
    git('commit', '-qm', 'Link')
    git('switch', '-q', 'main')
    put(repo, { 'keys/dev.pem': 'key' })
    expect(shownStatus(await start({ copy: ['*.pem'] }, { from: 'linked' }))).toBe('working')
    expect(existsSync(join(box.root, 'outside/dev.pem'))).toBe(false)
  })

  test('gets no agent if its set-up fails, times out or is cancelled', async () => {
    const { start, ask, now, fleet, prompts, settings } = setUp()
    const failed = await start({ setUp: 'echo fetching; echo "Error: no such package" >&2; exit 4' })
    expect(failed.ending.problem).toMatchObject({ reason: 'set-up-failed', detail: 'Error: no such package' })

    const [{ task, started }] = await ask({ setUp: 'echo begun; sleep 600' })
    const ended = problemOf(started)
    await eventually(async () => expect(await outputOf(fleet, task, 'setUp')).toBe('begun\n'))
    await stopCommand(fleet, task)
    expect((await ended).reason).toBe('spawn-aborted')
    expect(shownStatus(await now(task))).toBe('interrupted')

    settings.commandTimeoutMs = 200
    expect((await start({ setUp: 'trap "" TERM; sleep 600' })).ending.problem.reason).toBe('set-up-timeout')
    expect(prompts).toEqual([])
  })

  test("runs the folder's own commands, and none from a tool's arguments", async () => {
    const { repo, fleet, call } = setUp()
    saveCommands(fleet, undefined, repo, { check: ' npm test ' })
    expect(await projectAt(fleet, repo)).toMatchObject({ branch: 'main', commands: { check: 'npm test' } })
    const own = { setUp: 'touch ran', check: 'touch ran' }
    await call('herdr_spawn_agent', { prompt: 'Go.', cwd: repo, isolated: true, wait: false, commands: own, ...own })
    expect((await fleet.state.tasks())[0].commands).toEqual({ check: 'npm test' })
  })
})

describe('the check', () => {
  test('runs once for each round, whoever looks, and is stale exactly while the files differ', async () => {
    const { start, finish, standing, fleet, settings, box, now } = setUp({ '.gitignore': 'coverage/\n' })
    const runs = join(box.root, 'runs')
    const task = await start({ check: `echo >> '${runs}'; grep -q new tax.js || { echo "Error: old"; exit 1; }` })
    await serveChecks(fleet)
    expect((await standing(task)).check.status).toBe('not-yet')
    await finish(task, { 'tax.js': 'wrong\n' })
    await Promise.all([serveChecks(fleet), serveChecks(new Fleet(() => settings))])
    await serveChecks(fleet)
    expect((await standing(task)).check).toMatchObject({ status: 'failed', exitCode: 1, line: 'Error: old' })
    expect(readFileSync(runs, 'utf8')).toBe('\n')

    await message(fleet, await now(task), { text: 'Again.' })
    expect((await standing(task)).check.stale).toEqual({ paths: [] })
    await finish(task, { 'tax.js': 'new\n' })
    expect((await standing(task)).check.status).toBe('waiting')
    await serveChecks(fleet)
    put(task.cwd, { 'tax.js': 'New\n', 'more.js': '', 'coverage/report': '' })
    expect((await standing(task)).check).toMatchObject({ status: 'passed', stale: { paths: ['more.js', 'tax.js'] } })
    execFileSync('sh', ['-c', 'rm more.js; echo new > tax.js'], { cwd: task.cwd })
    expect((await standing(task)).check).not.toHaveProperty('stale')
  })

  test('is not made stale by a report that it writes, but is by a change to what it checks', async () => {
    const { start, finish, standing, fleet, now } = setUp()
    const task = await finish(await start({ check: 'echo more >> report.txt' }), { 'tax.test.js': '' })
    await serveChecks(fleet)
    await askForCheck(fleet, await now(task))
    await serveChecks(fleet)
    expect(readFileSync(join(task.cwd, 'report.txt'), 'utf8')).toBe('more\nmore\n')
    expect(await standing(task)).toMatchObject({ isOnlyTests: true, check: { status: 'passed', made: ['report.txt'] } })
    expect((await standing(task)).check).not.toHaveProperty('stale')

    const fixing = await finish(await start({ check: 'echo fixed > tax.js' }))
    await serveChecks(fleet)
    expect((await standing(fixing)).check.stale).toEqual({ paths: ['tax.js'] })
  })

  test('of one project take turns, and a follow-up or the user stops one', async () => {
    const { start, finish, fleet, now } = setUp()
    const check = 'echo begun; sleep 600'
    const [first, second] = [await finish(await start({ check })), await finish(await start({ check }))]
    const statuses = () => Promise.all([first, second].map(async (task) => checkView(await now(task)).status))
    const serving = serveChecks(fleet)
    await eventually(async () => expect(await outputOf(fleet, first, 'check')).toBe('begun\n'))
    await serveChecks(fleet)
    expect(await statuses()).toEqual(['running', 'waiting'])
    await stopCommand(fleet, second)
    await message(fleet, await now(first), { text: 'One more thing.' })
    await serving
    expect(await statuses()).toEqual(['cancelled', 'cancelled'])
  })

  test('ends with the process that runs it, and is then marked as cut short, with its output', async () => {
    const { start, finish, fleet, now, settings, box } = setUp()
    const fifo = join(box.root, 'held')
    execFileSync('mkfifo', [fifo])
    const task = await finish(await start({ check: `sleep 600 > '${fifo}' & echo begun; wait` }))
    const from = (file) => `await import(${JSON.stringify(new URL(file, import.meta.url))})`
    const script = `(${from('commands/check.ts')}).serveChecks(new (${from('fleet.ts')}).Fleet(() => (${JSON.stringify(settings)})))`
    const host = spawnProcess(process.execPath, ['--input-type=module', '-e', script], { stdio: 'inherit' })
    // It ends when the command's own child has.
    const reader = spawnProcess('cat', [fifo])
    onTestFinished(() => [host, reader].forEach((child) => child.kill('SIGKILL')))
    await eventually(async () => expect(await outputOf(fleet, task, 'check')).toBe('begun\n'))
    expect(checkView(await now(task)).status).toBe('running')
    host.kill('SIGKILL')
    await eventually(() => expect([reader.exitCode, host.signalCode]).toEqual([0, 'SIGKILL']))
    await serveChecks(fleet)
    expect(checkView(await now(task)).status).toBe('cut-short')
  })

  test('that is replaced gives no verdict for the new one, in any attempt, even one that is queued', async () => {
    const { ask, finish, standing, fleet, now, settings, repo } = setUp()
    settings.maxParallelAgents = 2
    const all = await ask({ check: 'echo more >> report.txt' }, {}, [{}, {}, {}])
    await Promise.all(all.map(({ started }) => started))
    const [first, second, queued] = await Promise.all(all.map(({ task }) => now(task)))
    await finish(first)
    await serveChecks(fleet)
    expect((await standing(first)).check.status).toBe('passed')

    const commands = { setUp: 'make', check: 'echo more >> report.txt; false' }
    await changeCommands(fleet, await now(second), commands)
    expect(checkView(await now(first))).toEqual({ command: commands.check, status: 'waiting' })
    expect((await now(second)).commands).toEqual({ check: commands.check })
    expect((await now(queued)).commands).toEqual(commands)
    expect((await projectAt(fleet, repo)).commands).toEqual(commands)
    await serveChecks(fleet)
    const { check } = await standing(first)
    expect([check.status, check.stale]).toEqual(['failed', undefined])
  })

  test('keeps the end of a long output, and says so', async () => {
    const { start, finish, fleet } = setUp()
    const task = await finish(await start({ check: String.raw`seq 600000; printf '10%%\r\033[32mdone\033[0m\r\n'` }))
    await serveChecks(fleet)
    const output = await outputOf(fleet, task, 'check')
    expect([output.split('\n')[0], output.slice(-12)]).toEqual([expect.stringContaining('not kept'), '600000\ndone\n'])
  })
})

test('a trial merge counts uncommitted work, follows the branch, and leaves the repository as it was', async () => {
  const { start, finish, standing, commit, git, repo, box } = setUp({ '.gitattributes': '* merge=own filter=own\n' })
  const task = await finish(await start({}))
  expect((await standing(task)).merge).toEqual({ kind: 'nothing-to-merge', branch: 'main' })
  put(task.cwd, { 'tax.js': 'mine\n', 'new é.js': 'mine\n' })
  commit({ 'other.js': '' })
  expect((await standing(task)).merge).toEqual({ kind: 'clean', branch: 'main' })

  commit({ 'tax.js': 'theirs\n', 'new é.js': 'theirs\n' })
  const mark = `touch '${join(box.root, 'ran')}'`
  for (const key of ['merge.own.driver', 'filter.own.clean']) git('config', key, mark)
  mkdirSync(join(repo, '.git/hooks'), { recursive: true })
  writeFileSync(join(repo, '.git/hooks/post-index-change'), `#!/bin/sh\n${mark}\n`, { mode: 0o755 })
  const contents = () => String(execFileSync('sh', ['-c', 'find . -type f | sort | xargs -d"\n" cksum'], { cwd: repo }))
  const before = contents()
  expect((await standing(task)).merge).toEqual({ kind: 'conflicts', branch: 'main', paths: ['new é.js', 'tax.js'] })
  expect(contents()).toBe(before)
  expect(existsSync(join(box.root, 'ran'))).toBe(false)
  expect(await tryMerge(HERE, task.cwd, 'gone', box.root)).toEqual({ kind: 'no-branch', branch: 'gone' })
})
