import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { LogBuilder } from '#testing/log-builder.ts'
import { expect, test } from './support/no-window.ts'

test('status tells what needs the user, with DSH running and killed, and disturbs nothing', async ({
  dsh,
  sandbox,
}) => {
  const json = async (...args) => JSON.parse((await sandbox.runAsync(...args, '--json')).stdout)
  const status = async (...args) =>
    (await json('status', ...args)).items.map(({ kind, title, message }) => `${kind} ${title}: ${message}`)
  const waits = await dsh.session('Waits')
  await dsh.session('History', 'BROKE.')
  expect(await status()).toEqual([])

  await dsh.session('Broke', 'BROKE.')
  const done = await dsh.session('Done')
  await dsh.prompt(await dsh.blank('Busy'), 'SLOW.')
  await dsh.prompt(waits, 'ESCALATE.')
  await dsh.logged(waits, 'approval/asked')
  const news = [
    'approval Waits: Asks to use bash: echo granted > granted.txt',
    expect.stringMatching(/^failed Broke: .*Insufficient Balance/),
    'finished Done: You said: Hello.',
  ]
  expect(await status()).toEqual(news)
  expect(await status('--project', dsh.project, '--since', '1h')).toEqual(news)
  expect(await status('--until', '1h')).toEqual([])
  expect((await sandbox.runAsync('status')).stdout).toMatch(new RegExp(`^Finished\\n.*${done} +Done +You said`, 'm'))
  const listed = (await sandbox.runAsync('list')).stdout
  expect(listed).toMatch(/ waiting .* Waits$/m)
  expect(listed).toMatch(/ running .* Busy$/m)
  expect((await json('list')).sessions.find(({ id }) => id === waits)).toMatchObject({
    outcome: 'open',
    state: 'waiting',
  })
  expect(existsSync(join(dsh.project, 'granted.txt'))).toBe(false)

  await dsh.kill()
  expect(await status()).toEqual(
    expect.arrayContaining([
      'interrupted Waits: Cut off while it waited for an approval: echo granted > granted.txt',
      'interrupted Busy: This turn was cut off',
      ...news.slice(1),
    ]),
  )
  expect((await sandbox.runAsync('list')).stdout).toMatch(/ left open .* Waits$/m)
})

test('any command that reads the library marks where unread begins', ({ sandbox }) => {
  sandbox.run('list')
  const log = new LogBuilder({ createdAt: Date.now() }).title('Red \u001B[31m').start('Go.').end()
  sandbox.session(log)
  const { stdout } = sandbox.run('status')
  expect(stdout).toContain('Red')
  expect(stdout).not.toContain('\u001B')
  expect(stdout).toContain('DSH is not connected')
})
