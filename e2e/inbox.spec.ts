import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { DRAFTS } from '#shared/drafts.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { falseClaim } from '#testing/trouble.ts'
import { MessageStore } from '../electron/engine/messaging/message-store.ts'
import { markWhereUnreadBegins } from '../electron/engine/read-marks.ts'
import { expect, test } from './support/running-dsh.ts'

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
  await card(app, 'Text without a task').getByRole('button', { name: 'Use in a new session' }).click()
  await expect(app.page.getByRole('dialog').getByRole('textbox').last()).toHaveValue('Round the tax once.')
})
