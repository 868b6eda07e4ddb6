import { rmSync } from 'node:fs'
import { dirname } from 'node:path'
import { pressSteady } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'

/** Whatever happens to DSH, a text runs at most once, and one that did not run can be found. */

const card = (app, name) => app.page.getByRole('article', { name })

test('a frozen DSH is noticed, and a message sent again as it thaws runs once', async ({ dsh, linkTo, launch }) => {
  const id = await dsh.session('Frozen')
  const link = await linkTo(dsh)
  let app = await launch()
  await app.open('Frozen')
  await expect(app.page.getByText('DSH connected')).toBeVisible()
  link.before['session/prompt'] = () => void dsh.process.kill('SIGSTOP')
  await app.send('First.')
  await app.goTo('Inbox')
  await app.goTo('Sessions')
  await expect(app.composer.getByRole('button', { name: 'Send', exact: true })).toBeDisabled()
  await expect(app.composer.getByRole('textbox')).toHaveValue('')
  await app.composer.getByRole('textbox').fill('First. And more.')
  await expect(app.page.getByRole('button', { name: 'DSH is not responding' })).toBeVisible()
  await pressSteady(app.receipt('First.').getByRole('button', { name: 'Send again' }))
  await expect(app.page.getByRole('alert')).toContainText('is not responding')
  dsh.process.kill('SIGCONT')
  await expect(app.receipt('First.')).toContainText('answered')
  await expect(app.page.getByText('DSH connected')).toBeVisible()
  await expect(app.composer.getByRole('textbox')).toHaveValue('First. And more.')

  // This time DSH answers everything but the prompt, until Send again has been pressed.
  const held = Promise.withResolvers()
  link.before['session/prompt'] = () => held.promise
  await app.send('Second.')
  const again = app.receipt('Second.').getByRole('button', { name: 'Send again' })
  await pressSteady(again)
  await expect(again).toBeDisabled()
  held.resolve()
  await expect(app.receipt('Second.')).toContainText('answered')
  await app.close()
  app = await launch()
  await app.open('Frozen')
  await expect(app.composer.getByRole('textbox')).toHaveValue('')
  expect(link.calls.filter((method) => method === 'session/prompt')).toHaveLength(2)
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'First.', 'Second.'])
})

test('a message and an answer that DSH dies with are kept, also when dismissed, and sent only when asked', async ({
  dsh,
  launch,
}) => {
  const id = await dsh.session('Fragile')
  await dsh.prompt(id, 'ASK.')
  let app = await launch()
  await app.open('Fragile')
  await card(app, 'Question').getByRole('textbox').fill('Francs, rounded to five cents')
  dsh.process.kill('SIGSTOP')
  await app.composer.getByLabel('Message this session').fill('Did this arrive?')
  await app.page.keyboard.press('Enter')
  await expect(app.receipt('Did this arrive?')).toContainText('sent')
  await dsh.kill()
  await expect(card(app, 'Answer not delivered')).toContainText('Francs, rounded to five cents')
  await pressSteady(app.receipt('Did this arrive?').getByRole('button', { name: 'Dismiss' }))
  await expect(app.receipt('Did this arrive?')).toHaveCount(0)

  await app.close()
  await dsh.start()
  app = await launch()
  await app.goTo('Inbox 1')
  await pressSteady(card(app, 'Answer not delivered').getByRole('button', { name: 'Put in the message box' }))
  await expect(app.composer.getByRole('textbox')).toHaveValue('> Which currency?\nFrancs, rounded to five cents')
  await app.page.keyboard.press('Enter')
  await expect(app.receipt('Francs')).toContainText('answered')

  await app.goTo('Inbox')
  await app.page.getByRole('button', { name: 'Dismissed, and not delivered: 1' }).click()
  await card(app, 'Message not confirmed').getByRole('button', { name: 'Send again' }).dblclick()
  await expect(app.page.getByRole('article')).toHaveCount(0)
  await dsh.prompt(id, 'The end.')
  await expect
    .poll(() => dsh.model.prompts.get(id))
    .toEqual(['Hello.', 'ASK.', '> Which currency?\nFrancs, rounded to five cents', 'Did this arrive?', 'The end.'])
})

test('an answer that arrives with no word of it leaves neither its card nor a copy behind', async ({
  sharedDsh: dsh,
  linkTo,
  launch,
}) => {
  const id = await dsh.session('Curt')
  const link = await linkTo(dsh)
  link.before['$events/result'] = () => ({ drop: 'reply' })
  await dsh.prompt(id, 'ASK.')
  await dsh.prompt(id, 'ESCALATE.')
  const app = await launch()
  await app.goTo('Inbox 1')
  await card(app, 'Question').getByRole('textbox').fill('Swiss "francs"')
  await pressSteady(card(app, 'Question').getByRole('button', { name: 'Answer' }))
  await expect(card(app, 'Question')).toHaveCount(0)
  await pressSteady(app.page.getByRole('button', { name: 'Reject', exact: true }))
  await expect(app.page.getByText('Nobody is waiting for you')).toBeVisible()
  expect(dsh.model.results.get('ASK.')).toContain('francs')
})

test('the first message of a session that DSH dies with is in the Inbox, and starts it in its folder', async ({
  dsh,
  linkTo,
  launch,
}) => {
  const link = await linkTo(dsh)
  const app = await launch()
  await app.page.getByRole('button', { name: 'New session…' }).click()
  await app.page.getByLabel('Folder to work in').fill(dsh.project)
  link.before['session/prompt'] = async () => {
    const [{ sessionId }] = await dsh.list()
    await dsh.kill()
    // Whether DSH had written the new log by then is a matter of milliseconds.
    if (dsh.logOf(sessionId)) rmSync(dirname(dsh.logOf(sessionId)), { recursive: true })
    return { drop: 'request' }
  }
  await app.page.getByLabel('First message').fill('Begin the audit.')
  await app.page.keyboard.press('Enter')
  await expect(card(app, 'Message not confirmed')).toContainText(/no log here.*Begin the audit\./)
  await expect(app.page.getByText('No log shows that your message arrived')).toBeVisible()

  link.before = {}
  await dsh.start()
  await pressSteady(card(app, 'Message not confirmed').getByRole('button', { name: 'Send again' }))
  await expect(app.page.getByText('Nobody is waiting for you')).toBeVisible()
  await expect.poll(() => [...dsh.model.prompts.values()]).toEqual([['Begin the audit.']])
  expect(await dsh.list()).toMatchObject([{ cwd: dsh.project }])
})

test('an archived session refuses a message until it is unarchived, and one that it dropped is kept', async ({
  sharedDsh: dsh,
  linkTo,
  sandbox,
  launch,
}) => {
  const sessionId = await dsh.session('Shelved')
  const archive = () => dsh.call('workspace/archiveSession', { sessionId })
  await archive()
  const link = await linkTo(dsh)
  const { status, stderr } = await sandbox.runAsync('send', sessionId, 'Hi.')
  expect([status, stderr]).toEqual([1, expect.stringContaining('is archived')])

  const app = await launch()
  const archived = app.list.locator('[aria-expanded]').filter({ hasText: 'Archived' })
  await app.toEnd(app.list, archived)
  await archived.click()
  await app.open('Shelved')
  await expect(app.composer).toContainText('This session is archived')
  await app.composer.getByRole('textbox').fill('Back to work.')
  await app.page.keyboard.press('Enter')
  await expect(app.composer.getByRole('alert')).toContainText('is archived')
  await app.composer.getByRole('button', { name: 'Unarchive' }).click()
  await expect(app.page.getByText('DSH connected')).toBeVisible()
  await app.composer.getByRole('textbox').press('Enter')
  await expect(app.receipt('Back to work.')).toContainText('answered')

  link.before['session/prompt'] = archive
  await app.send('Too late.')
  await app.goTo('Inbox 1')
  const dropped = card(app, 'Message never read')
  await expect(dropped).toContainText('Too late.')
  await dropped.getByRole('button', { name: 'Discard…' }).click()
  await pressSteady(dropped.getByRole('button', { name: 'Discard for good' }))
  // The blocked turn is an item of its own, unless it was seen before the session was left.
  await expect(dropped).toHaveCount(0)
  expect(dsh.model.prompts.get(sessionId)).toEqual(['Hello.', 'Back to work.'])
})

test("a new session's draft keeps its folder, and typing on after Start goes to that session", async ({
  sharedDsh: dsh,
  sandbox,
  launch,
}) => {
  await dsh.session('Here')
  const { project } = dsh
  let app = await launch()
  const newSession = () => app.page.getByRole('button', { name: 'New session…' }).click()
  await newSession()
  await expect(app.page.getByLabel('Folder to work in')).toHaveValue(project)
  await app.page.keyboard.type('Begin.')
  await app.close()

  dsh.project = dirname(sandbox.file('other/file', ''))
  await dsh.session('There')
  app = await launch()
  await expect(app.listed('There')).toBeVisible()
  await newSession()
  await expect(app.page.getByLabel('First message')).toHaveValue('Begin.')
  await expect(app.page.getByLabel('Folder to work in')).toHaveValue(project)
  await app.page.keyboard.press('Enter')
  const more = 'and then, when that is done, go on with the rest of it'
  await app.page.keyboard.type(more, { delay: 30 })
  await expect(app.composer.getByRole('textbox')).toHaveValue(more)
  await app.page.keyboard.press('Enter')
  await expect(app.receipt(more)).toContainText('answered')
  const begun = (await dsh.list())
    .filter(({ cwd }) => cwd === project)
    .map((row) => dsh.model.prompts.get(row.sessionId))
  expect(begun).toEqual([['Begin.', more], ['Hello.']])
})
