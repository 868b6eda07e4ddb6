import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { DRAFTS } from '#shared/drafts.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { falseClaim } from '#testing/trouble.ts'
import { MessageStore } from '../electron/engine/messaging/message-store.ts'
import { markWhereUnreadBegins } from '../electron/engine/read-marks.ts'
import { pressSteady } from './support/press.ts'
import { expect, test as base } from './support/running-dsh.ts'
import { agentsCommand, herdr as herdrFixture } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })

const card = (app, title) => app.page.getByRole('article', { name: title })
const finished = (app, title) =>
  app.page.getByRole('region', { name: 'Finished' }).getByRole('listitem', { name: title })

test('what happened with the app closed is in the Inbox, and is retried and replied to there', async ({
  sharedDsh: dsh,
  sandbox,
  launch,
}) => {
  await dsh.session('History')
  markWhereUnreadBegins(sandbox.places.data)
  const broke = await dsh.session('Broke', 'BROKE.')
  await dsh.session('Done')
  const app = await launch()
  await app.goTo('Inbox 2')
  await expect(app.page.getByText(/Since .*: 2 sessions ran/)).toBeVisible()
  await expect(card(app, 'Broke')).toContainText('Insufficient Balance')
  await card(app, 'Broke').getByRole('button', { name: 'Retry' }).click()
  await dsh.logged(broke, 'turn/end', 2)

  await expect(finished(app, 'Done')).toContainText('You said: Hello.')
  await finished(app, 'Done').getByRole('button', { name: 'Reply…' }).click()
  await expect(finished(app, 'Done').getByRole('textbox')).toBeFocused()
  await app.page.keyboard.type('Once more.')
  await app.page.keyboard.press('Enter')
  await expect(finished(app, 'Done')).toContainText('You said: Once more.')

  await app.page.getByRole('button', { name: 'Mark all as read' }).click()
  await expect(app.page.getByRole('heading', { name: 'Nobody is waiting for you' })).toBeVisible()
})

test('a session opens at its first unread turn, and stays read after a restart with no index', async ({
  sandbox,
  launch,
}) => {
  const now = Date.now()
  markWhereUnreadBegins(sandbox.places.data)
  const log = new LogBuilder({ id: 'long', createdAt: now - 3_600_000 }).title('Long')
  for (let turn = 1; turn <= 30; turn++) {
    if (turn === 15) log.wait(3_660_000)
    log.turn(`Prompt ${turn}.`, `Answer ${turn}.`)
  }
  sandbox.session(log)
  sandbox.session(falseClaim({ createdAt: now + 60_000 }))
  let app = await launch({ reads: 'conversation' })
  const dot = (title) => app.listed(title).getByRole('img', { name: 'Unread' })
  await expect(dot('Long')).toBeVisible()
  await app.open('Long')
  await expect(app.conversation.getByText('Prompt 15.')).toBeInViewport()
  await expect(app.conversation.getByText('Answer 30.')).not.toBeInViewport()
  await expect(dot('Long')).toHaveCount(0)
  await app.goTo('Inbox 1')
  await app.close()

  rmSync(join(sandbox.places.data, 'index'), { recursive: true })
  app = await launch({ reads: 'conversation' })
  await app.goTo('Inbox 1')
  const claim = card(app, 'Fix the cart')
  await expect(claim).toContainText(/The last test run failed.*All tests pass/s)
  await claim.getByRole('button', { name: 'Reply with the evidence…' }).click()
  await expect(claim.getByRole('textbox')).toHaveValue(/failed: `npm test`/)
  await app.goTo('Sessions')
  await expect(dot('Fix the cart')).toBeVisible()
  await expect(dot('Long')).toHaveCount(0)
})

test('a draft for a task that has vanished is in the Inbox', async ({ sandbox, launch }) => {
  const store = new MessageStore(sandbox.places.data)
  store.saveDraft(DRAFTS.task('gone'), 'Round the tax once.')
  store.close()
  const app = await launch()
  await app.goTo('Inbox 1')
  await pressSteady(card(app, 'Text without a task').getByRole('button', { name: 'Use in a new session' }))
  await expect(app.page.getByRole('dialog').getByRole('textbox').last()).toHaveValue('Round the tax once.')
})

test('a loop is steered and stopped in the Inbox, and is then no news', async ({ sharedDsh: dsh, launch }) => {
  const app = await launch()
  await app.goTo('Inbox')
  const id = await dsh.blank('Circling')
  await dsh.prompt(id, 'CIRCLE')
  const loop = card(app, 'Circling')
  await loop.getByRole('button', { name: 'Steer…' }).click()
  await expect(loop.getByRole('radio', { name: 'Steer' })).toBeChecked()
  await expect(loop.getByRole('textbox')).toHaveValue(/ran: `cat lock`/)
  await loop.getByRole('button', { name: 'Steer…' }).click()
  await loop.getByRole('button', { name: 'Stop the turn' }).click()
  await dsh.logged(id, 'turn/end')
  await expect(app.page.getByRole('heading', { name: 'Nobody is waiting for you' })).toBeVisible()
})

test('a reply keeps its box and the keyboard when its item leaves', async ({ sharedDsh: dsh, launch }) => {
  const app = await launch()
  const { keyboard } = app.page
  await app.goTo('Inbox')
  const id = await dsh.blank('Circling')
  await dsh.prompt(id, 'CIRCLE')
  const loop = card(app, 'Circling')
  await loop.getByRole('button', { name: 'Steer…' }).click()
  await loop.getByRole('textbox').fill('Try the')
  await expect.poll(() => dsh.model.dictation?.writable).toBe(true)
  dsh.model.dictation.end('I give up.')
  await expect(loop).toContainText('no longer news')
  await expect(loop).not.toContainText('same result')
  await keyboard.type(' other lock?')
  await keyboard.press('Enter')
  await expect(loop).toBeHidden()

  const row = finished(app, 'Circling')
  await expect(row).toContainText('You said: Try the other lock?')
  await row.getByRole('button', { name: 'Reply…' }).click()
  await row.getByRole('textbox').fill('And')
  await dsh.prompt(id, 'SLOW')
  await expect(row).toContainText('no longer news')
  for (const _ of 'And') await keyboard.press('Backspace')
  await keyboard.type('Then')
  await expect(row.getByRole('textbox')).toHaveValue('Then')
  await row.getByRole('button', { name: 'Close' }).click()
  await expect(app.page.getByRole('heading', { name: 'Nobody is waiting for you' })).toBeVisible()
})

test('tasks that ended with the app closed are in status and the Inbox, with attempts on one line', async ({
  sandbox,
  herdr,
  launch,
}) => {
  const spawn = (...args) => agentsCommand(sandbox, 'spawn', ...args, '--cwd', herdr.repo)
  await spawn('EDIT', '--name', 'sum', '--attempts', '2', '--check', 'test -e cart.js')
  await spawn('WAIT', '--name', 'patient', '--no-wait')
  herdr.release()
  const status = async () => JSON.parse((await sandbox.runAsync('status', '--json')).stdout).items
  await expect.poll(status).toMatchObject([{ kind: 'finished', title: 'patient' }, {}, {}])

  const app = await launch()
  await app.goTo('Inbox 3')
  await expect(finished(app, 'sum')).toContainText('2 attempts · 2 passed their check')
  await finished(app, 'patient').getByRole('button', { name: 'Mark as read' }).click()
  await expect(finished(app, 'patient')).toHaveCount(0)
  await finished(app, 'sum').getByRole('button', { name: 'Review' }).click()
  await expect(app.page.getByRole('main', { name: 'Review' })).toContainText('cart.js')
  await expect(app.page.getByRole('navigation').getByRole('button', { name: 'Inbox' })).toHaveText('Inbox')
})
