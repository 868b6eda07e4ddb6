import { seriousFaults } from './support/axe.ts'
import { expect, test as base } from './support/running-dsh.ts'
import { agentsCommand, herdr as herdrFixture } from './support/running-herdr.ts'
import { ordinary } from '#testing/sessions.ts'

const test = base.extend({ herdr: herdrFixture })

test('axe finds nothing serious on any screen or main dialog, in either theme', async ({
  sandbox,
  dsh,
  herdr,
  launch,
}) => {
  test.setTimeout(180_000)
  const spawning = agentsCommand(sandbox, 'spawn', 'RISKY change', '--name', 'migrator', '--cwd', herdr.repo)
  await dsh.prompt(await dsh.session('Reporter'), 'ESCALATE')
  await dsh.prompt(await dsh.session('Asker'), 'ASK')
  await spawning
  const app = await launch()
  const { page } = app
  page.setDefaultTimeout(15_000)

  const faults = []
  const check = async (name, ready) => {
    await ready.first().waitFor()
    faults.push(...(await seriousFaults(page)).map((fault) => `${name}, ${fault}`))
  }
  const [main, dialog] = [page.getByRole('main'), page.getByRole('dialog')]
  const press = (name) => page.getByRole('button', { name }).first().click()
  const choose = (name) => page.getByRole('radio', { name, exact: true }).click()
  const checkDialog = async (name, open, ready = dialog) => {
    await open()
    await check(name, ready)
    await expect(async () => {
      await page.keyboard.press('Escape')
      await expect(dialog).toBeHidden({ timeout: 500 })
    }).toPass()
  }

  await check('All sessions', main.getByRole('gridcell', { name: 'Asker' }))
  await app.open('Reporter')
  await check('A live session', app.composer.getByRole('article'))
  await choose('Conversation')
  await app.conversation.getByText('1 step').click()
  await check('A conversation', app.conversation.getByRole('row', { expanded: true }))
  await choose('Steps')
  await checkDialog('Side thread', () => app.more('Ask on the side'))

  await app.drop(sandbox.file('torn.zstd', ordinary().title('Torn').zstd().subarray(0, -3)))
  await check('A damaged session', main.getByRole('button', { name: 'Repair…' }))
  await page.keyboard.press('n')
  await check('A failed call', app.inspector.getByText('What happened'))
  await choose('Failures 1')
  await check("A session's failures", main.getByRole('treegrid'))
  await choose('Files')
  await check("A session's files", main.getByText('1 change'))
  await checkDialog('Share', () => app.more('Export the session'), dialog.getByTitle('What will leave'))
  await checkDialog('Search', () => app.menu('search'))
  for (const name of ['help', 'new-session', 'new-agent']) await checkDialog(name, () => app.menu(name))

  await app.goTo('Failures')
  await press('Include imports')
  await check('Failures', main.getByRole('row', { selected: true }))
  await app.goTo('Usage')
  await check('Usage', main.getByRole('gridcell'))
  await checkDialog('Prices', () => press('Prices…'))
  await app.goTo('Health')
  await check('Health', main.getByRole('row', { selected: true }))
  await app.goTo('Inbox')
  await check('Inbox', main.getByRole('article').nth(2))
  await press('Show')
  await check('Agents', main.getByText('Run this command?'))
  await checkDialog('Close a task', () => press('Close'))
  await choose('Table')
  await check('The table of agents', main.getByRole('gridcell'))

  await app.goTo('Settings')
  const pages = page.getByRole('radiogroup', { name: 'Settings' }).getByRole('radio')
  await pages.first().waitFor()
  for (const tab of await pages.all()) {
    await tab.click()
    await check(`Settings, ${await tab.textContent()}`, main.locator('section, li'))
  }
  expect(faults).toEqual([])
})
