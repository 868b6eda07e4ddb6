import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { LogBuilder } from '#testing/log-builder.ts'
import { watchDesktop } from './support/desktop.ts'
import { pressSteady } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'

test('messages are queued, steered and removed, each with its receipt, and a turn is cancelled', async ({
  sharedDsh: dsh,
  launch,
}) => {
  const id = await dsh.session('Work')
  const app = await launch()
  await app.open('Work')
  await expect(app.page.getByText('DSH connected')).toBeVisible()
  await app.send('Go SLOW.')
  await expect(app.receipt('Go SLOW.')).toContainText('read in turn 2')
  await expect(app.listed('Work')).toContainText('running')
  await expect(app.ledger.getByRole('row', { name: /^bash/ })).toContainText('running')

  await expect(app.composer.getByPlaceholder('a turn of its own')).toBeVisible()
  await app.send('\n  Afterwards.\n')
  await app.send('Never mind.')
  await app.composer.getByRole('radio', { name: 'Steer' }).click()
  await expect(app.composer.getByPlaceholder('joins this turn')).toBeVisible()
  await app.send('Meanwhile.')
  await pressSteady(app.receipt('Never mind.').getByRole('button', { name: 'Remove' }))
  await app.composer.getByRole('button', { name: /earlier/ }).click()
  await expect(app.receipt('Never mind.')).toContainText('removed')

  dsh.go()
  await expect(app.receipt('Meanwhile.')).toContainText(/Meanwhile\.answered$/)
  await expect(app.receipt('Afterwards.')).toContainText('answered')
  await app.receipt('Meanwhile.').getByRole('button', { name: 'answered' }).click()
  await expect(app.selectedRow).toHaveText('You said: Meanwhile.')
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'Go SLOW.', 'Meanwhile.', '  Afterwards.'])

  await app.send('ESCALATE and wait.')
  await expect(app.composer.getByRole('button', { name: 'Allow once' })).toBeInViewport({ ratio: 1 })
  await app.composer.getByRole('button', { name: 'Cancel the turn' }).click()
  await expect(app.receipt('ESCALATE')).toContainText('cancelled, with no answer')
  await app.send('We are BROKE.')
  await expect(app.receipt('BROKE')).toContainText('failed in turn 5 · Insufficient Balance')
  await app.composer.getByRole('button', { name: 'Show fewer' }).click()
  await app.send('Paid.')
  await expect(app.receipt('Paid.')).toContainText('answered')
  await pressSteady(app.receipt('BROKE').getByRole('button', { name: 'Dismiss' }))
  await expect(app.composer.getByRole('listitem')).toHaveText([/Paid/])
  await expect(app.composer).toContainText('6 earlier')
})

test('a cold session stays cold when viewed, shows what is parked, and wakes for a message', async ({
  dsh,
  launch,
}) => {
  const id = await dsh.session('Sleeper')
  const app = await launch()
  await app.open('Sleeper')
  await app.send('Go SLOW.')
  await expect(app.receipt('Go SLOW.')).toContainText(/read in turn 2$/)
  for (const text of ['Parked one.', 'Parked two.']) await dsh.prompt(id, text)
  await expect(app.receipt('Parked two.')).toContainText('parked')
  await dsh.kill()
  await expect(app.page.getByText('DSH not connected')).toBeVisible()
  await expect(app.receipt('Go SLOW.')).toContainText('interrupted')
  await dsh.start()
  await expect(app.composer).toContainText('The 2 parked messages will run first.')
  await expect(app.receipt('Go SLOW.')).toContainText('interrupted')
  await expect(app.page.getByText('DSH connected')).toBeVisible()
  await expect(app.listed('Sleeper')).toContainText('left open')
  await expect(app.listed('Sleeper')).not.toContainText(/cold|idle/)
  expect(await dsh.isLoaded(id)).toBe(false)

  await pressSteady(app.receipt('Parked one.').getByRole('button', { name: 'Remove' }))
  await expect(app.receipt('Parked one.')).toHaveCount(0)
  await dsh.kill()
  await dsh.start()
  await expect(app.composer).toContainText('will run first')
  await expect(app.composer.getByRole('button', { name: /^Model/ })).toBeVisible()
  await expect(app.composer.getByRole('radio')).toHaveCount(0)
  expect(await dsh.isLoaded(id)).toBe(false)
  await pressSteady(app.composer.getByRole('button', { name: 'Run it now' }))
  await expect(app.receipt('Parked two.')).toContainText('answered')
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'Go SLOW.', 'Parked two.'])
  await expect(app.listed('Sleeper')).toContainText('idle')
})

test('each refusal leaves the target untouched, and the draft survives it, a lost link and a restart', async ({
  dsh,
  sandbox,
  launch,
}) => {
  const id = await dsh.session('Parent', 'DELEGATE it.')
  await dsh.logged(id, 'turn/end', 2)
  await dsh.blank('Blank')
  sandbox.file(
    'elsewhere/p/stranger/session.v4.jsonl',
    new LogBuilder({ id: 'stranger' }).title('Stranger').turn('Hi.', 'Hi.').text(),
  )
  sandbox.file('data/settings.json', JSON.stringify({ allowResume: false, folders: [join(sandbox.root, 'elsewhere')] }))
  let app = await launch()
  const refusalOf = async (text) => {
    await app.composer.getByRole('textbox').fill(text)
    await app.composer.getByRole('button', { name: 'Send' }).click()
    const words = await app.composer.getByRole('alert').innerText()
    await expect(app.composer.getByRole('textbox')).toHaveValue(text)
    return words.split(' ').at(-1)
  }

  await app.open('Blank')
  await app.more('Ask on the side')
  await expect(app.page.getByRole('dialog')).toContainText('it has not finished a turn')
  await app.page.keyboard.press('Escape')
  await app.open('Stranger')
  expect(await refusalOf('Anyone there?')).toBe('not-found')
  await app.open('Parent')
  expect(await refusalOf('  ')).toBe('empty-body')
  expect(await refusalOf('x'.repeat(40_001))).toBe('too-long')
  await app.ledger.getByRole('button', { name: 'Open Helper' }).first().click()
  await expect(app.composer).toContainText('takes messages only from its parent')
  const child = [...dsh.model.prompts.keys()].find((other) => other !== id)
  expect(JSON.parse((await sandbox.runAsync('send', child, 'Hi.', '--json')).stderr).code).toBe('not-messageable')

  await app.open('Parent')
  await dsh.kill()
  await expect(app.page.getByText('DSH not connected')).toBeVisible()
  expect(await refusalOf('Are you up?')).toBe('DSH_UNREACHABLE')
  await dsh.start()
  await expect(app.composer.getByRole('alert')).toHaveCount(0)
  expect(await refusalOf('Keep this draft.')).toBe('resume-disabled')
  expect(await dsh.isLoaded(id)).toBe(false)
  await app.close()
  app = await launch()
  await app.open('Parent')
  await expect(app.composer.getByRole('textbox')).toHaveValue('Keep this draft.')
  await expect(app.composer.getByRole('listitem')).toHaveCount(0)
})

test('approvals and questions of all sessions are answered in the inbox', async ({ sharedDsh: dsh, launch }) => {
  const ids = {}
  for (const title of ['Allowed', 'Rejected', 'Curious', 'Elsewhere']) ids[title] = await dsh.session(title)
  await dsh.prompt(ids.Allowed, 'ESCALATE.')
  const app = await launch()
  const desktop = await watchDesktop(app)
  await desktop.goBehind()
  for (const [title, text] of [
    ['Rejected', 'ESCALATE.'],
    ['Curious', 'ASK.'],
    ['Elsewhere', 'ASK.'],
  ])
    await dsh.prompt(ids[title], text)
  await expect(app.listed('Curious')).toContainText('needs you')
  await app.goTo('Inbox 4')
  await expect.poll(desktop.notified).toContain('A session has a question: Curious')

  const card = (title) => app.page.getByRole('article', { name: title })
  await expect(card('Allowed')).toContainText(/echo granted > granted\.txt.*It writes a report\./s)
  await dsh.call('session/rename', { sessionId: ids.Allowed, title: 'Allowed, renamed' })
  await expect(card('Allowed')).toContainText('Allowed, renamed')
  await card('Curious').getByRole('textbox').fill('In JPY, please')
  await app.goTo('Sessions')
  await app.open('Curious')
  await expect(card('Curious').getByRole('textbox')).toHaveValue('In JPY, please')
  await app.goTo('Inbox')
  await dsh.call('session/cancel', { sessionId: ids.Elsewhere })
  await expect(card('Elsewhere')).toHaveCount(0)
  await pressSteady(card('Rejected').getByRole('button', { name: 'Reject', exact: true }))
  await pressSteady(card('Curious').getByRole('button', { name: 'Answer' }))
  await expect(app.page.getByRole('article')).toHaveCount(1)
  expect(existsSync(join(dsh.project, 'granted.txt'))).toBe(false)
  await pressSteady(card('Allowed').getByRole('button', { name: 'Allow once' }))
  await expect(app.page.getByText('Nobody is waiting for you')).toBeVisible()
  await expect.poll(() => existsSync(join(dsh.project, 'granted.txt'))).toBe(true)

  await app.goTo('Sessions')
  await app.open('Curious')
  await expect(app.ledger).toContainText(/The tool said: .*JPY/)
  await app.open('Rejected')
  await expect(app.ledger).toContainText('rejected by you')
})

test('a new session is started, and an answer is relayed to it in a frame', async ({ dsh, launch }) => {
  const source = await dsh.session('Source "one"')
  const app = await launch()
  await app.page.getByRole('button', { name: 'New session…' }).click()
  await expect(app.page.getByLabel('Folder to work in')).toHaveValue(dsh.project)
  await app.page.getByLabel('First message').fill('Begin.')
  await app.page.keyboard.press('Enter')
  await expect(app.receipt('Begin.')).toContainText('answered')

  await app.open('Source "one"')
  await app.ledger.getByText('You said: Hello.').click()
  await app.inspector.getByRole('button', { name: 'Relay to another session' }).click()
  await app.page.getByRole('option').click()
  await app.page.getByLabel('Text to relay').fill('  You said: Hello. Check it.')
  await app.page.getByLabel('Find a session by its title').fill('no such title')
  await expect(app.page.getByRole('button', { name: 'Send to' })).toHaveCount(0)
  await app.page.getByLabel('Find a session by its title').fill('')
  await expect(app.page.getByRole('option')).toHaveAttribute('aria-selected', 'false')
  await app.page.getByRole('dialog').getByRole('button', { name: 'Close' }).click()
  await app.inspector.getByRole('button', { name: 'Relay to another session' }).click()
  await app.page.getByRole('option').click()
  await expect(app.page.getByLabel('Text to relay')).toHaveValue(/Check it/)
  await app.page.getByRole('button', { name: 'Send to Untitled work' }).click()
  await expect(app.receipt('You said: Hello.')).toContainText(/from.*answered/)
  const [, prompts] = [...dsh.model.prompts].find(([id]) => id !== source)
  expect(prompts.at(-1).split('\n')).toEqual([
    'Cross-session message from another session of this harness.',
    `from-session: ${source} ("Source \\"one\\"")`,
    'delivery: queue',
    '--- message begins ---',
    '  You said: Hello. Check it.',
    '--- message ends ---',
  ])
})

test('the commands send, wait for the answer and check the set-up, and the window settles their receipts', async ({
  dsh,
  sandbox,
  launch,
}) => {
  const { sessionId: fork } = await dsh.call('session/fork', { sessionId: await dsh.session('Original') })
  const run = async (...args) => {
    const { status, stdout } = await sandbox.runAsync(...args, '--json')
    return { status, ...JSON.parse(stdout) }
  }
  expect(await run('send', fork, 'To a fork.', '--wait')).toMatchObject({
    status: 0,
    state: 'answered',
    reply: 'You said: To a fork.',
  })
  expect(await run('send', fork, 'BROKE', '--wait')).toMatchObject({
    status: 2,
    state: 'failed',
    error: 'Insufficient Balance',
  })
  expect(await run('send', fork, 'Go SLOW.', '--mode', 'steer')).toMatchObject({
    status: 0,
    state: expect.stringMatching(/accepted|read/),
  })
  const { ok, checks } = await run('doctor')
  expect([ok, checks.find(({ label }) => label === 'Connection to DSH').detail]).toEqual([
    true,
    expect.stringContaining('slash'),
  ])

  await dsh.call('session/rename', { sessionId: fork, title: 'Copy' })
  dsh.go()
  await expect.poll(async () => (await run('list')).sessions.find(({ id }) => id === fork).outcome).toBe('completed')
  await dsh.kill()
  const app = await launch()
  await app.open('Copy')
  await expect(app.receipt('Go SLOW.')).toContainText('answered')
})

test('in the smallest window the timeline and the summary give way to the ledger, until they are asked for', async ({
  sharedDsh: dsh,
  sandbox,
  launch,
}) => {
  await dsh.session('Small')
  const old = sandbox.file('old.jsonl', new LogBuilder().title('Of another year').turn('Hello.', 'Hi.').text())
  const app = await launch({ files: [old] })
  const { page, ledger, inspector } = app
  const timeline = page.locator('canvas')
  await expect(app.title).toHaveText('Of another year')
  await page.setViewportSize({ width: 900, height: 560 })
  await expect(timeline).toBeHidden()
  // Earlier tests' sessions stand above it.
  await app.toEnd(app.list, app.listed('Of another year'))
  await expect(app.listed('Of another year').getByText('Of another year')).toBeInViewport({ ratio: 1 })

  await app.list.press('Home')
  await app.open('Small')
  await app.send('One more.')
  await expect(app.receipt('One more.')).toContainText('answered')
  await expect(inspector).toBeHidden()
  expect((await ledger.boundingBox()).height).toBeGreaterThan(250)
  await ledger.getByText('You said: One more.').click()
  await expect(inspector).toContainText('You said: One more.')
  expect((await ledger.boundingBox()).height).toBeGreaterThan(190)
  await page.keyboard.press('Escape')
  await expect(inspector).toBeHidden()

  await page.getByRole('button', { name: 'Timeline' }).click()
  await expect(timeline).toBeVisible()
  await page.getByRole('button', { name: 'Timeline' }).click()
  await page.getByRole('button', { name: 'Inspector' }).click()
  await expect(inspector).toContainText('Where the time went')
  await expect(timeline).toBeHidden()
  await page.setViewportSize({ width: 1440, height: 900 })
  await expect(timeline).toBeVisible()
})
