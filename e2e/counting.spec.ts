import { zipSync } from 'fflate'
import { recordFork } from '../electron/engine/library/forks.ts'
import { expect, test } from './support/app.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { ordinary } from '#testing/sessions.ts'

test('check takes every log of a ZIP, and session and repair are told which', ({ sandbox }) => {
  const zip = sandbox.file(
    'sessions.zip',
    zipSync({
      'p/sound/session.v4.jsonl.zstd': ordinary({ id: 'sound', version: 4 }).zstd(),
      'p/saved copy': Buffer.from(`\uFEFF${ordinary({ id: 'marked' }).text()}`),
      'notes.txt': Buffer.from('hello'),
    }),
  )
  const checked = sandbox.run('check', zip, '--json')
  expect([checked.status, JSON.parse(checked.stdout).files, JSON.parse(checked.stderr).message]).toMatchObject([
    1,
    [
      { entry: 'p/saved copy', findings: [{ effect: 'refused' }] },
      { entry: 'p/sound/session.v4.jsonl.zstd', findings: [] },
    ],
    expect.stringContaining('notes.txt'),
  ])
  for (const command of [
    ['session', '--source', zip],
    ['repair', zip, '--dry-run'],
  ])
    expect(sandbox.run(...command)).toMatchObject({ status: 1, stderr: expect.stringContaining('holds 2 logs') })
  const json = (...args) => JSON.parse(sandbox.run(...args, '--json').stdout)
  expect(json('session', '--source', zip, '--entry', 'sound').source.sessionId).toBe('sound')
  expect(json('repair', zip, '--entry', 'saved copy', '--dry-run').changes).toContainEqual(
    expect.objectContaining({ kind: 'drop-mark' }),
  )
})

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
