import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs'
import { connect, createServer } from 'node:net'
import { join } from 'node:path'
import { vi } from 'vitest'
import { eventually, expect, test as base } from './support/no-window.ts'
import { agentsCommand, REAL_HERDR, write } from './support/running-herdr.ts'
import { CLI } from '#testing/sandbox.ts'

/** The built command, with the real pi and git. Much of each test is waiting, so they run at once. */
const test = base.extend({
  agents: ({ sandbox }, provide) => provide((...args) => agentsCommand(sandbox, ...args)),
}).concurrent

vi.setConfig({ maxConcurrency: 3 })

const refused = (code) => ({ code })
const configure = (sandbox, settings) => sandbox.file('data/settings.json', JSON.stringify(settings))
const tasksOf = (sandbox) =>
  Object.values(JSON.parse(readFileSync(join(sandbox.root, '.dsh/herdr/state.json'), 'utf8')).tasks)

/** Stands before herdr's socket. When herdr has carried out a request, `swallows` decides whether the answer is lost. */
async function lossyLink(sandbox, herdr, swallows) {
  const socketPath = join(sandbox.root, 'lossy.sock')
  const server = createServer((client) =>
    client
      .on('error', () => {})
      .once('data', (line) => {
        const upstream = connect(herdr.socketPath).on('error', () => {})
        upstream.write(line)
        upstream.once('data', (reply) =>
          reply.includes('"result"') && swallows(JSON.parse(line).method)
            ? client.destroy()
            : client.write(reply) && upstream.pipe(client),
        )
      }),
  )
  await once(server.listen(socketPath).unref(), 'listening')
  return socketPath
}

for (const transport of ['socket', 'cli']) {
  test(`over the ${transport}, a task runs in its own worktree, which is removed only with consent`, async ({
    sandbox,
    herdr,
    agents,
  }) => {
    configure(sandbox, { transport, allowCwd: [herdr.repo] })
    sandbox.file('.pi/agent/model-aliases.md', '| Alias | Model |\n|---|---|\n| `cheap` | `scripted/other` |\n')
    symlinkSync(sandbox.root, join(herdr.repo, 'way-out'))
    const start = (...args) => agents('spawn', 'EDIT the cart', '--cwd', herdr.repo, ...args)
    expect(await start('--cwd', join(herdr.repo, 'way-out'))).toMatchObject(refused('CWD_NOT_ALLOWED'))
    expect(await start('--model', 'chea')).toMatchObject(refused('VALIDATION_ERROR'))
    expect(await start('--kind', 'opencode', '--model', 'cheap')).toMatchObject(refused('VALIDATION_ERROR'))

    const options = ['--isolated', '--model', 'cheap', '--thinking', 'high', '--client-task-id', 'once']
    const task = await start(...options)
    expect(task).toMatchObject({
      status: 'completed',
      summary: 'Totals are summed.',
      files: ['cart.js', 'new notes.md'],
    })
    expect(readFileSync(task.sessionPath, 'utf8')).toMatch(/"modelId":"other".*"thinkingLevel":"high"/s)
    expect(readFileSync(join(herdr.repo, 'cart.js'), 'utf8')).toContain('() => 0')
    expect(await start(...options)).toMatchObject({ taskId: task.taskId })

    await agents('message', task.taskId, 'RISKY step', '--wait')
    const blocked = await agents('result', task.taskId)
    expect(blocked).toMatchObject({
      summary: 'blocked',
      blocked: { question: expect.stringContaining('Run this command?') },
    })
    expect(await agents('message', task.taskId, 'Yes')).toMatchObject(refused('AGENT_BLOCKED'))
    await agents('keys', task.taskId, 'down', 'enter')
    await eventually(async () =>
      expect(await agents('result', task.taskId)).toMatchObject({
        status: 'completed',
        finalMessage: 'Done with: RISKY step',
      }),
    )
    await agents('message', task.taskId, 'BROKE now', '--wait')
    expect(await agents('result', task.taskId)).toMatchObject({
      status: 'failed',
      error: { message: expect.stringContaining('402') },
    })
    expect(herdr.model.prompts).toEqual(['EDIT the cart', 'RISKY step', 'BROKE now'])

    expect((await agents('close', task.taskId, '--remove-worktree')).message).toMatch(
      /"new notes.md" \(new, 6 B\).*"Sum"/,
    )
    expect(await agents('close', task.taskId, '--remove-worktree', '--discard-work')).toMatchObject({ closed: true })
    expect([existsSync(task.worktree.path), herdr.git('log', '-1', '--format=%s', task.worktree.branch)]).toEqual([
      false,
      'Sum\n',
    ])
  })
}

test("without herdr's pi integration, only result.md completes a task, and the answer is the end of the pane", async ({
  sandbox,
  herdr,
  agents,
}) => {
  rmSync(join(sandbox.root, '.pi/agent/extensions/herdr-agent-state.ts'))
  const { taskId } = await agents('spawn', 'WAIT a little', '--no-wait', '--cwd', herdr.repo)
  herdr.release()
  expect(await agents('result', taskId)).toMatchObject({
    status: 'stopped',
    error: { code: 'RESULT_UNKNOWN' },
    transcriptTail: expect.stringContaining('Done with: WAIT a little'),
  })
  expect(await agents('spawn', 'EDIT the cart', '--cwd', herdr.repo)).toMatchObject({ status: 'completed' })
})

test('a prompt whose reply is lost is proved from the transcript, and not repeated', async ({
  sandbox,
  herdr,
  agents,
}) => {
  configure(sandbox, { socketPath: await lossyLink(sandbox, herdr, (method) => method === 'agent.prompt') })
  expect(await agents('spawn', 'Only once', '--cwd', herdr.repo)).toMatchObject({ status: 'completed' })
  expect(herdr.model.prompts).toEqual(['Only once'])
})

test('after a crash at any step of a spawn, the pane is found again and no slot is lost', async ({
  sandbox,
  herdr,
  agents,
}) => {
  let [child, fatal] = []
  const socketPath = await lossyLink(sandbox, herdr, (method) => method === fatal && child.kill('SIGKILL'))
  configure(sandbox, { socketPath, maxParallelAgents: 1, queueTimeoutMs: 0 })
  const outcomes = { 'workspace.create': 'failed', 'agent.start': 'completed', 'agent.prompt': 'completed' }
  for (const [step, status] of Object.entries(outcomes)) {
    const name = step.replace('.', '-')
    child = spawn(process.execPath, [CLI, 'agents', 'spawn', step, '--name', name, '--cwd', herdr.repo], {
      env: sandbox.env,
    })
    fatal = step
    expect((await once(child, 'exit'))[1]).toBe('SIGKILL')
    fatal = undefined
    await eventually(async () => expect((await agents('result', name)).status).toBe(status))
    await agents('close', name)
    expect((await herdr.snapshot()).panes).toEqual([])
  }
  expect(herdr.model.prompts).toEqual(['agent.start', 'agent.prompt'])
})

test('two writers share the record and its cap, and a wait in the queue has an end', async ({
  sandbox,
  herdr,
  agents,
}) => {
  const theirs = {
    schemaVersion: 1,
    taskId: 'told1',
    name: 'theirs',
    kind: 'pi',
    role: 'worker',
    cwd: herdr.repo,
    artifactDir: sandbox.root,
    status: 'completed',
    createdAt: 1,
    updatedAt: 1,
    inboxOffset: 4,
  }
  sandbox.file('.dsh/herdr/state.json', JSON.stringify({ schemaVersion: 1, tasks: { told1: theirs }, workspaces: {} }))
  configure(sandbox, { maxParallelAgents: 2, queueTimeoutMs: 2000 })
  const results = await Promise.all(
    ['a', 'b', 'c'].map((name) => agents('spawn', 'WAIT', '--no-wait', '--name', name, '--cwd', herdr.repo)),
  )
  expect(results.map(({ status, code }) => code ?? status).toSorted((a, b) => a.localeCompare(b))).toEqual([
    'CONCURRENCY_LIMIT',
    'running',
    'running',
  ])
  expect(tasksOf(sandbox)).toEqual([theirs, expect.anything(), expect.anything()])
  expect(readdirSync(join(sandbox.root, '.dsh/herdr/tasks')).filter((name) => name !== 'snapshots')).toHaveLength(2)
  expect((await agents('list')).agents.map(({ name }) => name)).toContain('theirs')
})

test('a herdr older than 0.9 is refused, and `auto` uses the program when the socket is elsewhere', async ({
  sandbox,
  herdr,
  agents,
  skip,
}) => {
  skip(REAL_HERDR !== undefined, 'Only the double can claim another version.')
  await herdr.stop()
  herdr.install('0.8.2')
  await herdr.otherSession('other')
  sandbox.herdr.HERDR_BIN = join(sandbox.root, 'other-herdr')
  write(sandbox.herdr.HERDR_BIN, `#!/bin/sh\nexec '${herdr.program}' --session other "$@"\n`, 0o755)
  expect(await agents('spawn', 'Hello', '--cwd', herdr.repo)).toMatchObject(refused('HERDR_TOO_OLD'))
  configure(sandbox, { transport: 'socket' })
  expect(await agents('spawn', 'Hello', '--cwd', herdr.repo)).toMatchObject(refused('HERDR_UNAVAILABLE'))
})
