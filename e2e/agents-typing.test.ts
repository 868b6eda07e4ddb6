import { existsSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { vi } from 'vitest'
import { eventually, expect, test as base } from './support/no-window.ts'
import { agentsCommand, REAL_HERDR, write } from './support/running-herdr.ts'

/** No key is pressed blind: the built command, against the screens of a real pi. */
const test = base.extend({
  agents: ({ sandbox }, provide) => provide((...args) => agentsCommand(sandbox, ...args)),
}).concurrent

vi.setConfig({ maxConcurrency: 3 })

const refusedFor = (words) => ({ code: 'AGENT_BLOCKED', message: expect.stringContaining(words) })

function fatesOf(sandbox, taskId) {
  const lines = readFileSync(join(sandbox.root, '.dsh/herdr/tasks', taskId, 'sent.ndjson'), 'utf8')
    .trim()
    .split('\n')
  return lines.map((line) => JSON.parse(line)).map(({ text, type = 'sent' }) => [text, type])
}

test('inside herdr no pane gets too narrow, and in one that the user narrows the question of trust is still theirs', async ({
  sandbox,
  herdr,
  agents,
}) => {
  herdr.addUntrustedExtension()
  Object.assign(sandbox.herdr, await herdr.insidePane())
  const tasks = await Promise.all([1, 2, 3].map(() => agents('spawn', 'Hello', '--cwd', herdr.repo)))
  expect(tasks.map(({ status }) => status)).toEqual(['blocked', 'blocked', 'blocked'])
  const widths = (await herdr.snapshot()).layouts.flatMap(({ panes }) => panes.map(({ rect }) => rect.width))
  expect(widths).toEqual([67, 67, 134, 134])

  const { taskId, agent } = tasks[0]
  for (const _ of [1, 2, 3]) await herdr.split(agent.paneId)
  await eventually(async () => expect(await herdr.screen(agent.paneId)).not.toContain('Do not trust (this'))
  expect(await agents('result', taskId)).toMatchObject({ status: 'blocked' })
  expect(await agents('send', taskId)).toMatchObject(refusedFor('dialog'))
  expect(await agents('interrupt', taskId)).toMatchObject({ interrupted: true })
  expect(await agents('result', taskId)).toMatchObject({ status: 'interrupted' })
  expect([herdr.model.prompts, existsSync(join(herdr.repo, 'ran'))]).toEqual([[], false])
})

test('a draft, a shell command and a picker are left alone, and the message goes once they are cleared', async ({
  sandbox,
  herdr,
  agents,
}) => {
  const { taskId, agent } = await agents('spawn', 'QUICK one', '--cwd', herdr.repo)
  const { paneId } = agent
  for (const draft of ['half a thought', '!echo']) {
    await herdr.type(paneId, draft)
    await herdr.shown(paneId, draft)
    expect(await agents('message', taskId, 'Tax?', '--go-ahead')).toMatchObject(refusedFor('holds text'))
    await herdr.press(paneId, 'ctrl+u')
  }
  await herdr.type(paneId, '/model', 'enter')
  await herdr.shown(paneId, 'Model Name')
  expect(await agents('message', taskId, 'Tax?')).toMatchObject(refusedFor('picker'))
  await herdr.press(paneId, 'esc')
  await eventually(async () => expect(await herdr.screen(paneId)).not.toContain('Model Name'))
  const long = `QUICK two\n\t税 /etc/hosts\n${'and so on, '.repeat(5000)}`
  expect(await agents('message', taskId, long, '--wait')).toMatchObject({ delivered: true, status: 'completed' })

  // The round before it has ended well, which says nothing of this message.
  expect(await sandbox.runAsync('agents', 'message', taskId, 'DROPPED once', '--wait')).toMatchObject({
    status: 2,
    stdout: expect.stringMatching(/^Unconfirmed/),
  })
  await herdr.type(paneId, 'mine')
  await herdr.shown(paneId, 'mine')
  expect(await agents('send', taskId)).toMatchObject(refusedFor('holds text'))
  await herdr.press(paneId, 'ctrl+u')
  expect(await agents('send', taskId)).toMatchObject({ delivered: true })
  await agents('result', taskId)
  expect(herdr.model.prompts).toEqual(['QUICK one', 'QUICK two', 'DROPPED once'])
})

test('a follow-up to an agent at work is sent only once it is read, and an interrupt takes it back', async ({
  sandbox,
  herdr,
  agents,
}) => {
  const spawning = ['spawn', 'WAIT here', '--client-task-id', 'once', '--cwd', herdr.repo]
  const { taskId, agent, sessionPath } = await agents(...spawning, '--no-wait')
  await herdr.shown(agent.paneId, 'until [')
  for (const _ of [1, 2])
    expect(await agents('message', taskId, 'Delete it all')).toMatchObject({ delivered: false, receipt: 'queued' })
  expect(await agents('interrupt', taskId)).toMatchObject({ interrupted: true })
  expect(await agents('message', taskId, 'Never mind, WAIT')).toMatchObject({ delivered: true })
  expect(readFileSync(sessionPath, 'utf8')).not.toContain('Delete it all')

  await eventually(async () => expect((await herdr.screen(agent.paneId)).split('until [')).toHaveLength(3))
  expect(await agents('message', taskId, 'And the tax')).toMatchObject({ receipt: 'queued' })
  herdr.release()
  expect(await agents('result', taskId)).toMatchObject({ status: 'completed', finalMessage: 'Done with: And the tax' })
  expect(fatesOf(sandbox, taskId)).toEqual([
    ['Delete it all', 'UNSENT'],
    ['Never mind, WAIT', 'sent'],
    ['And the tax', 'sent'],
  ])

  herdr.model.scripts = {
    STUBBORN: () => ['echo migrate', 'sleep 5', 'touch went-on'].map((command) => ['bash', { command }]),
  }
  expect(await agents('message', taskId, 'STUBBORN step', '--wait')).toMatchObject({ status: 'blocked' })
  expect(await agents('interrupt', taskId)).toMatchObject({ interrupted: true })
  expect((await herdr.snapshot()).agents).toMatchObject([{ agent_status: expect.stringMatching(/idle|done/) }])
  expect(await agents('result', taskId)).toMatchObject({ status: 'interrupted' })
  expect(await sandbox.runAsync('agents', ...spawning, '--queue')).toMatchObject({ status: 3 })
  expect(existsSync(join(herdr.repo, 'went-on'))).toBe(false)
})

test('a kind whose screens are not known starts, and is typed into only on a go-ahead', async ({
  herdr,
  agents,
  skip,
}) => {
  skip(REAL_HERDR !== undefined, 'Only the double takes any program for an agent.')
  const typed = join(herdr.home, 'typed')
  const program = `#!${process.execPath}\nprocess.title = 'kimi'
process.getBuiltinModule('readline').createInterface(process.stdin).on('line', (line) => {
  process.getBuiltinModule('fs').appendFileSync(${JSON.stringify(typed)}, line + '\\n')
  console.log('── * Working')
})`
  write(join(dirname(herdr.program), 'kimi'), program, 0o755)
  const { taskId, status, warnings } = await agents('spawn', 'Hello', '--kind', 'kimi', '--cwd', herdr.repo)
  expect([status, warnings]).toEqual(['blocked', [expect.stringContaining(`agents send ${taskId}`)]])
  expect(await agents('result', taskId)).toMatchObject({ status: 'blocked' })
  expect(existsSync(typed)).toBe(false)
  expect(await agents('send', taskId)).toMatchObject({ receipt: 'typed' })
  expect(await agents('message', taskId, 'Tax?')).toMatchObject(refusedFor('cannot be checked'))
  expect(await agents('message', taskId, 'Tax?', '--go-ahead')).toMatchObject({ delivered: false, receipt: 'typed' })
  await eventually(() => expect(readFileSync(typed, 'utf8').match(/Hello|Tax\?/g)).toEqual(['Hello', 'Tax?']))
})
