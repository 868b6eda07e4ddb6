/** Retakes the pictures in docs/, from the sample sessions and the sample agents. */
import { join } from 'node:path'
import { App, expect } from './support/app.ts'
import { startSampleAgents } from './support/sample-agents.ts'
import { ROOT, Sandbox } from '#testing/sandbox.ts'

const sandbox = new Sandbox()
const herdr = await startSampleAgents(sandbox)
const app = await App.launch(sandbox)
const { page } = app

async function take(name) {
  await page.mouse.move(0, 0)
  for (const text of await page.getByText(sandbox.root).all()) await expect(text).not.toBeInViewport()
  await page.screenshot({ path: join(ROOT, 'docs', name) })
}

try {
  await app.goTo('Agents')
  await page.getByRole('treeitem').filter({ hasText: 'worker-tax' }).click()
  await page.getByRole('radio', { name: 'Diff' }).click()
  await page.getByText('Waiting for the test database').nth(1).waitFor()
  await page.getByText('Run this command?').waitFor()
  await take('agents.png')

  await app.goTo('Sessions')
  await page.getByRole('button', { name: 'Open the sample sessions' }).click()
  await app.ledger.getByRole('row', { name: 'exit 1' }).first().click()
  await page.getByText('Opened 3 logs.').waitFor({ state: 'hidden' })
  await take('session.png')
} finally {
  await app.close()
  await herdr.tearDown()
  sandbox.remove()
}
