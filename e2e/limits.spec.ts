import { watchDesktop } from './support/desktop.ts'
import { expect, test as base } from './support/running-dsh.ts'
import { agentsCommand, herdr as herdrFixture } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })

/** The scripted models take 1,000 tokens for each request, which then costs a dollar. */
const prices = ['deepseek-flash', 'demo'].map((model) => `${model} = 1000, 0, 0`)
const running = async (dsh) => (await dsh.list()).filter((row) => row.running).map(({ sessionId }) => sessionId)

test('with the window closed, a session is stopped at its limit with its subagent, and goes on at a word', async ({
  sandbox,
  // An earlier test's session could reach the limit too, and a notification of several items leads to the Inbox.
  dsh,
  launch,
}) => {
  sandbox.file('data/settings.json', JSON.stringify({ prices, sessionLimit: '$3.50' }))
  const [costly, thrifty] = [await dsh.blank('Costly'), await dsh.blank('Thrifty')]
  await dsh.prompt(thrifty, 'SLOW')
  const app = await launch({ reads: 'conversation' })
  const desktop = await watchDesktop(app)
  await expect(app.listed('Thrifty')).toContainText('running')
  await desktop.closeWindow()

  await dsh.tool(costly, 'subagent', { description: 'Audit', prompt: 'Audit it. SLOW' })
  await dsh.prompt(costly, 'SLOW too')
  await expect.poll(desktop.notified).toContain('Stopped at its spending limit: Costly')
  expect(await running(dsh)).toEqual([thrifty])

  await desktop.clickLatest()
  const card = app.page.getByRole('article', { name: 'Stopped at its spending limit' })
  await expect(card).toContainText('It had cost $4.00, and the limit was $3.50.')
  await app.send('Carry on.')
  await expect(app.conversation).toContainText(/Stopped at its spending limit It had cost \$4\.00.*You said: /s)
  await expect(card).toBeHidden()
})

test('a task is stopped at the day’s limit', async ({ sandbox, herdr, launch }) => {
  sandbox.file('data/settings.json', JSON.stringify({ prices, dayLimit: '$1' }))
  const app = await launch()
  const desktop = await watchDesktop(app)
  await desktop.goBehind()
  await agentsCommand(sandbox, 'spawn', 'WAIT', '--name', 'spender', '--cwd', herdr.repo)
  await expect.poll(desktop.notified).toEqual(['Stopped at the day’s spending limit: spender'])
  expect((await herdr.agent('spender')).agent_status).not.toBe('working')
  await app.goTo('Inbox')
  const facts = 'The day had cost $1.00, and the limit was $1.00.'
  await expect(app.page.getByRole('article', { name: 'spender' })).toContainText(facts)
  await app.goTo('Agents')
  const row = app.page.getByRole('treeitem').filter({ hasText: 'spender' })
  await expect(row).toContainText('interrupted')
  await row.click()
  await expect(app.page.getByRole('complementary', { name: 'Task' })).toContainText(facts)
})
