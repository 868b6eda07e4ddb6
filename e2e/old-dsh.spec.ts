import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { pressSteady } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'

/** What users of DSH 0.1.0 are promised. It speaks another protocol, and writes format 0. */

test('on DSH 0.1.0, messages are sent, streamed, removed and cancelled, and asks are answered', async ({
  oldDsh: dsh,
  sandbox,
  launch,
}) => {
  const id = await dsh.session('Work')
  const app = await launch()
  await app.open('Work')
  await app.send('DICTATE.')
  await expect.poll(() => dsh.model.dictation).toBeDefined()
  dsh.model.dictation.write('So far')
  await expect(app.ledger).toContainText('So far')
  await app.send('Never mind.')
  await pressSteady(app.receipt('Never mind.').getByRole('button', { name: 'Remove' }))
  await expect(app.receipt('Never mind.')).toContainText('removed')
  await app.composer.getByRole('button', { name: 'Cancel the turn' }).click()
  await expect(app.listed('Work')).toContainText('idle')

  await app.send('ESCALATE.')
  await pressSteady(app.composer.getByRole('button', { name: 'Allow once' }))
  await expect.poll(() => existsSync(join(dsh.project, 'granted.txt'))).toBe(true)
  await app.send('ASK.')
  await app.composer.getByRole('radio', { name: 'JPY' }).check()
  await pressSteady(app.composer.getByRole('button', { name: 'Answer', exact: true }))
  await expect(app.ledger).toContainText(/The tool said: .*JPY/)

  await app.page.getByRole('radio', { name: 'Conversation' }).click()
  await app.send('BROKE.')
  await expect(app.conversation).toContainText('This turn failed')
  await app.composer.getByRole('textbox').fill('/permission read-only')
  await app.page.keyboard.press('Enter')
  await expect(app.composer.getByRole('button', { name: 'Send as text' })).toBeVisible()
  const newer = /^(Retry|Edit and branch|Add an image|Model:|Effort:|Permissions:)/
  await expect(app.page.getByRole('button', { name: newer }).or(app.page.getByRole('meter'))).toHaveCount(0)
  await app.page.getByRole('button', { name: 'More actions' }).click()
  await expect(app.page.getByRole('menuitem').first()).toBeVisible()
  await expect(app.page.getByRole('menuitem', { name: /Rename|Pin|Archive/ })).toHaveCount(0)

  const { stdout } = await sandbox.runAsync('send', id, 'From a shell.', '--wait', '--json')
  expect(JSON.parse(stdout)).toMatchObject({ state: 'answered', reply: 'You said: From a shell.' })
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'DICTATE.', 'ESCALATE.', 'ASK.', 'BROKE.', 'From a shell.'])
})

test('on DSH 0.1.0, a side thread needs a finished turn, is told of the open one, and is read-only', async ({
  oldDsh: dsh,
  launch,
}) => {
  const id = await dsh.blank('Main')
  await dsh.prompt(id, 'DICTATE.')
  const app = await launch()
  await app.open('Main')
  await app.more('Ask on the side')
  await expect(app.page.getByRole('dialog')).toContainText('it has not finished a turn')
  dsh.model.dictation.end('Done.')
  await dsh.prompt(id, 'Go SLOW.')
  await dsh.logged(id, 'tool/call')
  await expect(app.page.getByRole('dialog')).toContainText('A read-only copy')
  await app.page.keyboard.type('Can you WRITE?')
  await app.page.keyboard.press('Enter')
  await expect(app.receipt('Can you WRITE?')).toContainText('answered')
  expect(existsSync(join(dsh.project, 'written.txt'))).toBe(false)
  const [, prompts] = [...dsh.model.prompts].find(([other]) => other !== id)
  expect(prompts).toEqual([
    'DICTATE.',
    expect.stringMatching(/^Side conversation boundary.*> Go SLOW\.\n\nCan you WRITE\?$/s),
  ])
})
