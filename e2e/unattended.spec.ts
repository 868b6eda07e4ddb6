import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { CLI } from '#testing/sandbox.ts'
import { watchDesktop } from './support/desktop.ts'
import { expect, test as base } from './support/running-dsh.ts'
import { agentsCommand, herdr as herdrFixture } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })

test('with the window closed, what loops, fails, finishes or asks is notified once and is in the Inbox', async ({
  sandbox,
  sharedDsh: dsh,
  herdr,
  launch,
}) => {
  const app = await launch()
  const desktop = await watchDesktop(app)
  const main = () => app.page.getByRole('main')
  await agentsCommand(sandbox, 'spawn', 'WAIT', '--name', 'patient', '--no-wait', '--cwd', herdr.repo)
  await app.goTo('Agents')
  await expect(app.page.getByRole('treeitem').filter({ hasText: 'patient' })).toContainText('working')
  await desktop.closeWindow()
  await expect.poll(desktop.tray).toEqual(['Open DSH Companion', 'Inbox (0)', 'Quit'])
  await expect.poll(desktop.renderers).toBe(0)

  const prompts = { Circling: 'CIRCLE', Broke: 'BROKE', Done: 'Hello.', Asking: 'ESCALATE' }
  for (const [title, text] of Object.entries(prompts)) await dsh.prompt(await dsh.blank(title), text)
  herdr.release()
  const told = [
    'A session has failed: Broke',
    'A session has finished: Done',
    'A session needs your approval: Asking',
    'An agent has finished: patient',
    expect.stringMatching(/^DSH Companion is still watching/),
    'Something seems to be going wrong: Circling',
  ]
  const notified = async () => (await desktop.notified()).toSorted()
  await expect.poll(notified).toEqual(told)
  await expect.poll(desktop.tray).toContain('Inbox (5)')

  await desktop.reopening(() => desktop.pickInTray(1))
  await expect(app.title).toHaveText('Inbox')
  expect(await desktop.tray()).toEqual([])
  for (const [name, news] of Object.entries({
    'Waiting for you': /Asking.*echo granted/s,
    'Going wrong now': /Circling.*cat lock/s,
    'Ended badly': /Broke.*Insufficient Balance/s,
    Finished: /^(?=.*You said: Hello\.)(?=.*patient)/s,
  }))
    await expect(main().getByRole('region', { name })).toContainText(news)

  const later = await dsh.blank('Later')
  await test.step('a click opens the item, and a refusal is in Diagnostics', async () => {
    await desktop.closeWindow()
    await desktop.refuse('Not allowed')
    await dsh.prompt(later, 'Hello.')
    await expect.poll(notified).toEqual(told.toSpliced(2, 0, 'A session has finished: Later'))
    await desktop.clickLatest()
    await expect(app.title).toHaveText('Later')
    await app.goTo('Settings')
    await app.page.getByText('Diagnostics').click()
    await expect(main()).toContainText('The system refused the last notification: Not allowed')
  })

  await test.step('what is on screen is not notified, nor a kind that is switched off', async () => {
    await main().getByText('Alerts', { exact: true }).click()
    const off = main()
      .getByRole('radiogroup', { name: 'Notify when something finishes' })
      .getByRole('radio', { name: 'Off' })
    await off.click()
    await expect(off).toBeChecked()
    await app.goTo('Sessions')
    await desktop.comeForward()
    const before = await desktop.notified()
    await dsh.prompt(later, 'BROKE')
    await expect(main()).toContainText('Insufficient Balance')
    await dsh.session('Unheard')
    await dsh.session('Last', 'BROKE')
    await expect.poll(desktop.notified).toEqual([...before, 'A session has failed: Last'])
  })

  await test.step('starting the app again brings the window back, and Quit quits', async () => {
    await desktop.closeWindow()
    await desktop.reopening(() => once(spawn(process.execPath, [CLI], { env: sandbox.env, stdio: 'ignore' }), 'exit'))
    await app.page.getByRole('navigation').waitFor()
    await desktop.closeWindow()
    await expect.poll(desktop.tray).toContain('Quit')
    await desktop.exiting(() => desktop.pickInTray(-1))
  })
})

test('with nothing under way, closing the window quits', async ({ launch }) => {
  const app = await launch()
  const desktop = await watchDesktop(app)
  const [[code]] = await desktop.exiting(desktop.closeWindow)
  expect(code).toBe(0)
})
