import { recordFork } from '../electron/engine/library/forks.ts'
import { expect, test } from './support/app.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { ordinary } from '#testing/sessions.ts'

test('an open fork gets its parent when that is recorded, and Today moves on at midnight', async ({
  sandbox,
  launch,
}) => {
  const parent = ordinary({ createdAt: new Date(2026, 2, 10, 12).getTime() })
  const fork = new LogBuilder({ id: 'side', createdAt: parent.time }).inherit(parent).title('Side: why?')
  delete fork.header.parentSession
  sandbox.session(parent)
  sandbox.session(fork)
  const app = await launch()
  await app.open('Side: why?')
  recordFork(sandbox.places.data, 'side', parent.id)
  await app.page.getByRole('main').getByRole('button', { name: 'Fix the total' }).click()
  await expect(app.title).toHaveText('Fix the total')

  await app.page.clock.setFixedTime(new Date(2026, 2, 10, 23, 59))
  await app.goTo('Usage')
  await app.page.getByRole('button', { name: 'Any time' }).click()
  await app.page.getByRole('option', { name: 'Today' }).click()
  await expect(app.page.getByRole('figure').getByRole('img')).toHaveCount(1)
  await app.page.clock.setFixedTime(new Date(2026, 2, 11, 0, 1))
  await expect(app.page.getByRole('button', { name: 'Clear filters' })).toBeVisible({ timeout: 20_000 })
})
