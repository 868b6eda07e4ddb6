import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { pressSteady } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'
import { age } from '#testing/sandbox.ts'

/** What the user can do while something waits: a message for DSH, or an approval for them. */

test("a click that lands on a card just moved into another's place answers nothing", async ({
  sharedDsh: dsh,
  launch,
}) => {
  const [first, second] = [await dsh.session('First'), await dsh.session('Second')]
  const app = await launch()
  const allow = (title) => app.page.getByRole('article', { name: title }).getByRole('button', { name: 'Allow once' })
  await app.goTo('Inbox')
  await dsh.prompt(first, 'ESCALATE.')
  await expect(allow('First')).toBeEnabled()
  await dsh.prompt(second, 'ESCALATE.')
  await expect(allow('Second')).toBeEnabled()

  // Clicked from within the page, in the very moment of the move, which no load on the machine can stretch.
  await allow('Second').evaluate((button) => {
    const cards = button.closest('article').parentElement
    new MutationObserver(() => button.click()).observe(cards, { childList: true })
  })
  await dsh.call('session/cancel', { sessionId: first })
  await expect(allow('First')).toHaveCount(0)
  await pressSteady(app.page.getByRole('button', { name: 'Reject', exact: true }))
  await app.goTo('Sessions')
  await app.open('Second')
  await expect(app.ledger).toContainText('rejected by you')
  expect(existsSync(join(dsh.project, 'granted.txt'))).toBe(false)
})

test('a session that waits opens at its waiting call, which is no failure until DSH is gone', async ({
  dsh,
  launch,
}) => {
  const id = await dsh.session('Waiting')
  for (let turn = 0; turn < 6; turn++) await dsh.prompt(id, `Say hello ${turn}.`)
  await dsh.prompt(id, 'ESCALATE.')
  await dsh.logged(id, 'tool/call')
  const app = await launch()
  await app.page.setViewportSize({ width: 1000, height: 650 })
  await expect(app.listed('Waiting')).toContainText('needs you')
  age(dsh.logOf(id))
  await app.open('Waiting')
  await expect(app.composer.getByRole('button', { name: 'Allow once' })).toBeVisible()
  await expect(app.ledger.getByRole('row').filter({ hasText: 'granted.txt' })).toBeInViewport()

  await app.goTo('Failures')
  const failures = app.page.getByRole('main')
  await expect(failures).toContainText('Nothing failed')
  await dsh.kill()
  await expect(failures).toContainText('no result')
})

test('a dialog closed in mid-send does not send twice, and a late refusal gives the text back', async ({
  sharedDsh: dsh,
  linkTo,
  launch,
}) => {
  await dsh.session('Work')
  const link = await linkTo(dsh)
  const app = await launch()
  const newSession = () => app.page.getByRole('button', { name: 'New session…' }).click()
  const box = app.page.getByLabel('First message')
  for (const [refusal, left] of [
    ['session/model-unavailable', 'Begin.\n\nNewer.'],
    [undefined, 'Newer.'],
  ]) {
    const { promise, resolve } = Promise.withResolvers()
    link.before['session/prompt'] = () => promise
    await newSession()
    await expect(app.page.getByLabel('Folder to work in')).toHaveValue(dsh.project)
    await box.fill('Begin.')
    await box.press('Enter')
    await expect(box).toHaveValue('')
    await box.press('Escape')
    await newSession()
    await box.fill('Newer.')
    await expect(app.page.getByRole('button', { name: 'Start', exact: true })).toBeDisabled()
    resolve({ refuse: refusal })
    await expect(app.page.getByRole('button', { name: 'Start', exact: true })).toBeEnabled()
    await box.press('Escape')
    await newSession()
    await expect(box).toHaveValue(left)
    await box.press('Escape')
  }
  await expect.poll(() => [...dsh.model.prompts.values()]).toEqual([['Hello.'], ['Begin.']])
})

test('a dialog that was left while it worked does not close the next one', async ({
  sharedDsh: dsh,
  linkTo,
  launch,
}) => {
  await dsh.session('Slow to rename')
  const link = await linkTo(dsh)
  const app = await launch()
  const { keyboard } = app.page
  const { promise, resolve } = Promise.withResolvers()
  link.before['session/rename'] = () => promise
  await app.open('Slow to rename')
  await app.more('Rename…')
  await app.page.getByRole('dialog').getByRole('textbox').fill('Renamed late')
  await keyboard.press('Enter')
  await keyboard.press('Escape')
  await app.page.getByRole('button', { name: 'New session…' }).click()
  resolve({})
  await expect(app.page.locator('h1')).toHaveText('Renamed late')
  await app.page.getByLabel('First message').fill('Still here.')
})

test('Enter during a send waits its turn, and sends nothing twice', async ({ sharedDsh: dsh, linkTo, launch }) => {
  const id = await dsh.session('Work')
  const link = await linkTo(dsh)
  const app = await launch()
  await app.open('Work')
  const { promise, resolve } = Promise.withResolvers()
  link.before['session/prompt'] = () => promise
  await app.send('One.')
  await app.page.keyboard.type('\nTwo.\n\n')
  resolve()
  await expect(app.receipt('Two.')).toContainText('answered')
  await app.send('Three.')
  await expect.poll(() => dsh.model.prompts.get(id)).toEqual(['Hello.', 'One.', 'Two.', 'Three.'])
})

test('odd asks keep the link up and hide nothing, and a command that is logged late is shown', async ({
  sharedDsh: dsh,
  linkTo,
  sandbox,
  launch,
}) => {
  const id = await dsh.session('Work')
  const link = await linkTo(dsh)
  sandbox.file('elsewhere/p/other.txt', '')
  sandbox.file('data/settings.json', JSON.stringify({ folders: [join(sandbox.root, 'elsewhere')] }))
  const app = await launch()
  await app.goTo('Inbox')
  await expect(app.page.getByText('Nobody is waiting for you')).toBeVisible()
  link.ask('odd', id, 'user-questions/request', { questions: 'Which?' })
  link.ask('bare', id, 'approval/request', { toolName: 'edit', callId: null, reason: null })
  link.ask('late', 'session-test', 'approval/request', { toolName: 'bash', callId: 'a', reason: 'Safe\u202e.' })
  const card = (name) => app.page.getByRole('article', { name })
  await expect(card('Question')).toContainText('Answer it in DSH')
  await expect(card('Allow edit?').getByRole('button', { name: 'Allow once' })).toBeEnabled()
  await expect(card('Allow bash?')).toContainText(/could not be read.*Safe\\u\{202e\}\./)

  const call = {
    ...bash('', null, { id: 'a' }),
    args: { command: `ls${'\n'.repeat(200)}rm -r src`, workdir: '/tmp\u3164' },
  }
  sandbox.file(
    'elsewhere/p/session-test/session.v4.jsonl',
    new LogBuilder()
      .start('Go.')
      .step({ calls: [call] })
      .text(),
  )
  await expect(card('Allow bash?')).toContainText(/201 lines.*\/tmp\\u\{3164\}.*ls\s+⋯ 199 blank lines ⋯\s+rm -r src/)

  link.ask('new', id, 'cards/request', {})
  await expect(card('Question')).toHaveCount(2)
  expect(link.calls).not.toContain('$events/result')
})

test('no command, and no window that is closed, settles what a session waits for', async ({
  sharedDsh: dsh,
  sandbox,
  launch,
}) => {
  const [approving, asking, other] = [
    await dsh.session('Approving'),
    await dsh.session('Asking'),
    await dsh.session('Other'),
  ]
  await dsh.prompt(approving, 'ESCALATE.')
  await dsh.prompt(asking, 'ASK.')
  await Promise.all([approving, asking].map((id) => dsh.logged(id, 'tool/call')))
  await sandbox.runAsync('doctor')
  expect(await sandbox.runAsync('send', other, 'Hi.', '--wait')).toMatchObject({ status: 0 })
  for (let time = 0; time < 2; time++) {
    const app = await launch()
    await app.goTo('Sessions')
    for (const title of ['Approving', 'Asking']) await expect(app.listed(title)).toContainText('needs you')
    await app.goTo('Inbox')
    await app.close()
  }
  for (const id of [approving, asking]) expect(await dsh.logged(id, 'tool/result', 0)).toEqual([])
})
