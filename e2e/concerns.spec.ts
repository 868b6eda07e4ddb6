import { appendFileSync } from 'node:fs'
import { LogBuilder } from '#testing/log-builder.ts'
import { change, falseClaim, green } from '#testing/trouble.ts'
import { test as base, expect } from './support/app.ts'
import { agentsCommand, herdr as herdrFixture } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })
const press = (within, name) => within.getByRole('button', { name, exact: true }).click()

test('a false claim shows under its answer, is put to the agent after the draft, and can be dismissed', async ({
  sandbox,
  launch,
}) => {
  const log = falseClaim()
  const path = sandbox.session(log)
  sandbox.session(new LogBuilder({ id: 'calm' }).title('Calm').turn('Hello.', 'Hello.'))
  const app = await launch({ reads: 'conversation' })
  await expect(app.listed('Fix the cart')).toContainText('1 concern')
  await app.open('Fix the cart')
  const card = app.conversation.getByRole('article', { name: 'Unsupported claim' })
  await expect(card).toContainText(/The last test run failed.*npm test.*250 == 500/)
  await expect(app.page.locator('main header').first()).toContainText('1 concern')

  const box = app.composer.getByRole('textbox')
  await box.fill('My own words.')
  for (const _ of ['once', 'again']) await press(card, 'Reply with the evidence…')
  await expect(box).toBeFocused()
  await expect(box).toHaveValue(
    /^My own words\.\n\nThe answer says: “All tests pass\.”\n\nThe last test run failed\n[^“]*reports\.$/,
  )

  await press(card, 'Show')
  await expect(app.inspector).toContainText('failing tests')

  await press(card, 'It is fine')
  await expect(card).toBeHidden()
  await expect(app.listed('Fix the cart')).not.toContainText('concern')
  await press(app.conversation, 'Undo')
  await expect(card).toBeVisible()

  await app.goTo('Failures')
  await app.page.getByRole('radio', { name: 'Concerns 1' }).click()
  await press(app.page.getByRole('complementary', { name: 'Evidence' }), 'Show')
  await expect(app.title).toHaveText('Fix the cart')

  appendFileSync(path, Buffer.concat(log.turn('They do not.', change(), green(), 'Now the tests pass.').takeFrames()))
  await expect(app.conversation).toContainText(/has passed since.*Now the tests pass.*The last test run passed/s)
  await expect(app.listed('Fix the cart')).not.toContainText('concern')
})

test("a task's result has its concerns, and a reply goes to the task's box", async ({ sandbox, herdr, launch }) => {
  const { concerns } = await agentsCommand(
    sandbox,
    'spawn',
    'the cart. All tests pass.',
    '--name',
    'boaster',
    '--cwd',
    herdr.repo,
  )
  expect(concerns).toMatchObject([{ kind: 'unsupported-claim', message: expect.stringContaining('No tests were run') }])

  const app = await launch()
  await app.goTo('Agents')
  await app.page.getByRole('treeitem').filter({ hasText: 'boaster' }).click()
  const task = app.page.getByRole('complementary', { name: 'Task' })
  await task.getByRole('radio', { name: 'Result' }).click()
  await press(task.getByRole('article', { name: 'Unsupported claim' }), 'Reply with the evidence…')
  await expect(task.getByRole('textbox')).toHaveValue(/No tests were run/)
  await expect(task.getByRole('textbox')).toBeFocused()
})
