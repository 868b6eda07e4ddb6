/** Retakes the pictures in docs/, from the sample sessions and the sample agents. */
import { join } from 'node:path'
import { App, expect } from './support/app.ts'
import { startSampleAgents } from './support/sample-agents.ts'
import { ROOT, Sandbox } from '#testing/sandbox.ts'

/** Each has a home of its own: the samples are offered only where there are no sessions, and agents leave some. */
async function take(name, arrange, start) {
  const sandbox = new Sandbox()
  const started = await start?.(sandbox)
  const app = await App.launch(sandbox)
  const { page } = app
  try {
    await arrange(app, page)
    await page.mouse.move(0, 0)
    for (const text of await page.getByText(sandbox.root).all()) await expect(text).not.toBeInViewport()
    await page.screenshot({ path: join(ROOT, 'docs', name) })
  } finally {
    await app.close()
    await started?.tearDown()
    sandbox.remove()
  }
}

async function showAgents(app, page) {
  await app.goTo('Agents')
  await page.getByRole('treeitem').filter({ hasText: 'worker-tax' }).click()
  await page.getByRole('radio', { name: 'Result' }).click()
  await page.getByText('Waiting for the test database').nth(1).waitFor()
  await page.getByText('Run this command?').waitFor()
  await expect(page.getByRole('button', { name: 'Enter' })).toBeEnabled()
}

async function showSession(app, page) {
  await page.getByRole('button', { name: 'Open the sample sessions' }).click()
  await app.ledger.getByRole('row', { name: 'exit 1' }).first().click()
  await page.getByText('Opened 3 logs.').waitFor({ state: 'hidden' })
}

await take('agents.png', showAgents, startSampleAgents)
await take('session.png', showSession)
