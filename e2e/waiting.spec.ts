import { existsSync, globSync } from 'node:fs'
import { join } from 'node:path'
import { bash, LogBuilder } from './support/log-builder.ts'
import { expect, test } from './support/running-dsh.ts'
import { age } from './support/sandbox.ts'

/** What the user can do while something waits: a message for DSH, or an approval for them. */

test('a message to a frozen DSH is unconfirmed after ten seconds, and is no draft after leaving or quitting', async ({
  dsh,
  launch,
}) => {
  await dsh.session('Frozen')
  let app = await launch()
  await app.open('Frozen')
  await expect(app.composer).toContainText('starts a turn now')
  dsh.process.kill('SIGSTOP')
  await app.send('First.')
  await app.goTo('Inbox')
  await app.goTo('Sessions')
  await expect(app.composer.getByRole('button', { name: 'Send', exact: true })).toBeDisabled()
  await expect(app.composer.getByRole('textbox')).toHaveValue('')
  await app.composer.getByRole('textbox').fill('First. And more.')
  await expect(app.receipt('First.')).toContainText('unconfirmed')
  await expect(app.composer.getByRole('button', { name: 'Send', exact: true })).toBeEnabled()
  await expect(app.composer.getByRole('textbox')).toHaveValue('First. And more.')

  await app.send('Second.')
  await app.close()
  dsh.process.kill('SIGCONT')
  app = await launch()
  await app.open('Frozen')
  await expect(app.receipt('Second.')).toBeVisible()
  await expect(app.composer.getByRole('textbox')).toHaveValue('')
})

test("a click that lands on a card just moved into another's place answers nothing", async ({ dsh, launch }) => {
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
  await dsh.call('session.cancel', { sessionId: first })
  await expect(allow('First')).toHaveCount(0)
  await app.page.getByRole('button', { name: 'Reject', exact: true }).click()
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
  const app = await launch()
  await app.page.setViewportSize({ width: 1000, height: 650 })
  await expect(app.listed('Waiting')).toContainText('needs you')
  await expect(app.listed('Waiting')).toContainText('8 turns')
  age(globSync(join(dsh.sandbox.places.home, 'sessions/*', id, '*'))[0])
  await app.open('Waiting')
  await expect(app.composer.getByRole('button', { name: 'Allow once' })).toBeVisible()
  await expect(app.ledger.getByRole('row').filter({ hasText: 'granted.txt' })).toBeInViewport()

  await app.goTo('Failures')
  const failures = app.page.getByRole('main')
  await expect(failures).toContainText('Nothing failed')
  await dsh.kill()
  await expect(failures).toContainText('no result')
})

test.describe('over the slash protocol', () => {
  test.use({ protocol: 'slash' })

  test('a dialog closed in mid-send does not send twice, and a late refusal gives the text back', async ({
    dsh,
    launch,
  }) => {
    await dsh.session('Work')
    const app = await launch()
    const newSession = () => app.page.getByRole('button', { name: 'New session…' }).click()
    const box = app.page.getByLabel('First message')
    for (const [refusal, left] of [
      ['session/model-unavailable', 'Begin.\n\nNewer.'],
      [undefined, 'Newer.'],
    ]) {
      const { promise, resolve } = Promise.withResolvers()
      dsh.double.holdPrompts = promise
      await newSession()
      await expect(app.page.getByLabel('Folder to work in')).toHaveValue(dsh.project)
      await box.fill('Begin.')
      await box.press('Enter')
      await expect(box).toHaveValue('')
      await box.press('Escape')
      await newSession()
      await box.fill('Newer.')
      await expect(app.page.getByRole('button', { name: 'Start', exact: true })).toBeDisabled()
      resolve(refusal)
      await expect(app.page.getByRole('button', { name: 'Start', exact: true })).toBeEnabled()
      await box.press('Escape')
      await newSession()
      await expect(box).toHaveValue(left)
      await box.press('Escape')
    }
    await expect.poll(() => [...dsh.model.prompts.values()]).toEqual([['Hello.'], ['Begin.']])
  })

  test('Enter during a send waits its turn, and sends nothing twice', async ({ dsh, launch }) => {
    const id = await dsh.session('Work')
    const app = await launch()
    await app.open('Work')
    const { promise, resolve } = Promise.withResolvers()
    dsh.double.holdPrompts = promise
    await app.send('One.')
    await app.page.keyboard.type('\nTwo.\n\n')
    resolve()
    await expect(app.receipt('Two.')).toContainText('answered')
    await app.send('Three.')
    await expect.poll(() => dsh.model.prompts.get(id)).toEqual(['Hello.', 'One.', 'Two.', 'Three.'])
  })

  test('odd asks keep the link up and hide nothing, and a command that is logged late is shown', async ({
    dsh,
    sandbox,
    launch,
  }) => {
    const id = await dsh.session('Work')
    const app = await launch()
    await app.goTo('Inbox')
    await expect(app.page.getByText('Nobody is waiting for you')).toBeVisible()
    dsh.double.ask('odd', id, 'user-questions/request', { questions: 'Which?' })
    dsh.double.ask('bare', id, 'approval/request', { toolName: 'edit', callId: null, reason: null })
    dsh.double.ask('late', 'session-test', 'approval/request', { toolName: 'bash', callId: 'a', reason: 'Safe\u202e.' })
    const card = (name) => app.page.getByRole('article', { name })
    await expect(card('Question')).toContainText('Answer it in DSH')
    await expect(card('Allow edit?').getByRole('button', { name: 'Allow once' })).toBeEnabled()
    await expect(card('Allow bash?')).toContainText(/could not be read.*Safe\\u\{202e\}\./)
    expect(dsh.double.passed).toEqual(['odd'])

    const call = {
      ...bash('', null, { id: 'a' }),
      args: { command: `ls${'\n'.repeat(200)}rm -r src`, workdir: '/tmp\u3164' },
    }
    sandbox.session(new LogBuilder().start('Go.').step({ calls: [call] }))
    await expect(card('Allow bash?')).toContainText(/201 lines.*\/tmp\\u\{3164\}.*ls\s+⋯ 199 blank lines ⋯\s+rm -r src/)

    // The command line answers none of them.
    await sandbox.runAsync('send', id, 'Hi.', '--wait')
    expect(dsh.double.passed.toSorted()).toEqual(['bare', 'late', 'odd', 'odd'])
    await expect(card('Question')).toHaveCount(0)
  })
})
