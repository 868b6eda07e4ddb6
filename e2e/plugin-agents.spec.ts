import { installPlugin, newsIn, setSettings } from './support/installed-plugin.ts'
import { pressSteady } from './support/press.ts'
import { test as base, expect } from './support/running-dsh.ts'
import { agentsCommand, herdr as herdrFixture } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })

const STARTED = { timeout: 40_000 }

test('a session spawns pi once the user allows it, is woken with the result, and has the task in its timeline', async ({
  herdr,
  dsh,
  sandbox,
  launch,
}) => {
  const id = await dsh.session('Planner')
  await installPlugin(sandbox)
  const app = await launch()
  await app.open('Planner')
  const spawn = (args) =>
    dsh.tool(id, 'herdr_spawn_agent', { prompt: 'WAIT for the cart', name: 'helper', wait: false, ...args })
  const answer = (name) => pressSteady(app.composer.getByRole('button', { name, exact: true }))

  // The agent would start where the session has moved to, which is no more its workspace than before.
  await dsh.tool(id, 'working_directory', { cd: herdr.repo })
  const refused = spawn({ agent_args: ['--no-skills'] })
  await expect(app.composer).toContainText(
    /outside this session's sandbox, and works outside this session's workspace.*"--no-skills".*WAIT for the cart/,
  )
  await expect(app.composer).toContainText(JSON.stringify(herdr.repo))
  await answer('Reject')
  expect(await refused).toContain('HERDR_SPAWN_REFUSED')
  expect((await herdr.snapshot()).panes).toEqual([])
  await expect(app.composer.getByRole('article')).toBeHidden()

  await dsh.tool(id, 'working_directory', { cd: dsh.project })
  const allowed = spawn()
  await answer('Allow once')
  const { taskId, status } = JSON.parse(await allowed)
  expect(status).toBe('running')
  herdr.release()
  await expect
    .poll(() => newsIn(dsh, id), STARTED)
    .toEqual([expect.stringMatching(`${taskId} \\(helper\\) is now: completed.*Done with: WAIT for the cart`)])

  const lead = app.ledger.getByRole('button', { name: 'Open helper' })
  await expect(
    app.ledger.getByRole('row').filter({ has: app.page.getByRole('button', { name: 'Open helper' }) }),
  ).toContainText('completed')
  await lead.click()
  await app.page.getByRole('complementary', { name: 'Task' }).getByRole('button', { name: 'Planner' }).click()
  await expect(app.title).toHaveText('Planner')

  const json = async (name, args) => JSON.parse(await dsh.tool(id, name, { target: 'helper', ...args }))
  expect(await json('herdr_message_agent', { message: 'And the tax?', wait: true })).toMatchObject({
    delivered: true,
    startedTurn: true,
    status: 'completed',
  })
  expect(await json('herdr_get_agent_result')).toMatchObject({ taskId, finalMessage: 'Done with: And the tax?' })
  expect(await json('herdr_read_agent', { limit: 1 })).toMatchObject({
    taskId,
    messages: [{ role: 'user' }],
    nextFrom: 1,
  })
  expect(await json('herdr_inbox')).toMatchObject({ messages: [], remaining: 0 })
  expect(await json('herdr_doctor')).toMatchObject({ ok: true })

  await herdr.run('pane', 'close', (await herdr.agent('helper')).pane_id)
  setSettings(sandbox, { grantUnsandboxed: true })
  expect(await json('herdr_resume', { message: 'Still there?' })).toMatchObject({
    taskId,
    finalMessage: 'Done with: Still there?',
  })
  expect(await json('herdr_close_agent')).toMatchObject({ closed: true })
  expect(herdr.model.prompts).toEqual(['WAIT for the cart', 'And the tax?', 'Still there?'])
  expect(newsIn(dsh, id)).toHaveLength(1)
})

test('the app, the command line and the plugin send and spawn at once, and nothing is lost or done twice', async ({
  herdr,
  dsh,
  sandbox,
  launch,
}) => {
  const [planner, target] = [await dsh.session('Planner'), await dsh.session('Target')]
  setSettings(sandbox, { grantUnsandboxed: true })
  await installPlugin(sandbox)
  const app = await launch()
  await app.open('Target')
  const inTurn = async (sender, send) => {
    for (const number of [1, 2, 3]) await send(`${sender} ${number}`)
  }
  const [fromCommand, fromPlugin] = await Promise.all([
    agentsCommand(sandbox, 'spawn', 'Once', '--cwd', dsh.project, '--client-task-id', 'same'),
    dsh.tool(planner, 'herdr_spawn_agent', { prompt: 'Once', client_task_id: 'same', wait: false }).then(JSON.parse),
    inTurn('Window', (text) => app.send(text)),
    inTurn('Command', (text) => sandbox.runAsync('send', target, text)),
    inTurn('Plugin', (message) => dsh.tool(planner, 'sessions_send', { session_id: target, message })),
  ])
  expect(fromCommand.taskId).toBe(fromPlugin.taskId)
  await expect.poll(() => herdr.model.prompts, STARTED).toEqual(['Once'])

  const all = ['Command', 'Plugin', 'Window'].flatMap((sender) => [1, 2, 3].map((number) => `${sender} ${number}`))
  await expect
    .poll(() =>
      dsh.model.prompts
        .get(target)
        .join()
        .match(/(Command|Plugin|Window) \d/g)
        .toSorted(),
    )
    .toEqual(all)
  await app.composer.getByRole('button', { name: /^Show \d+ earlier/ }).click()
  await expect(app.receipt('answered')).toHaveCount(all.length)
})
