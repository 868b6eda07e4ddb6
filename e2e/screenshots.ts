/** Retakes the pictures in docs/, from the sample sessions and the sample agents. */
import { join } from 'node:path'
import { markWhereUnreadBegins } from '../electron/engine/read-marks.ts'
import { App, expect } from './support/app.ts'
import { startSampleAgents } from './support/sample-agents.ts'
import { LogBuilder } from '#testing/log-builder.ts'
import { ROOT, Sandbox } from '#testing/sandbox.ts'
import { change, falseClaim, green } from '#testing/trouble.ts'

const SMALL = { width: 1000, height: 560 }

/** Each series has a home of its own: the samples are offered only where there are no sessions, and agents leave some. */
async function take(pictures, start) {
  const sandbox = new Sandbox()
  const started = await start?.(sandbox)
  const app = await App.launch(sandbox, { reads: 'conversation' })
  const { page } = app
  try {
    for (const [name, arrange] of Object.entries(pictures)) {
      await arrange(app, page)
      await page.mouse.move(0, 0)
      for (const text of await page.getByText(sandbox.root).all()) await expect(text).not.toBeInViewport()
      await page.screenshot({ path: join(ROOT, 'docs', `${name}.png`), animations: 'disabled' })
    }
  } finally {
    await app.close()
    await started?.tearDown()
    sandbox.remove()
  }
}

async function conversation(app, page) {
  await page.getByRole('button', { name: 'Open the sample sessions' }).click()
  await app.conversation.getByText('Both tests pass.').waitFor()
  const notice = page.getByText(/Opened \d+ logs/)
  await notice.waitFor()
  await notice.waitFor({ state: 'hidden' })
}

async function session(app, page) {
  await page.getByRole('radio', { name: 'Steps' }).first().click()
  await app.ledger.getByRole('row', { name: 'exit 1' }).first().click()
  await app.inspector.getByText('1079 == 1078').first().waitFor()
}

function writeNight(sandbox) {
  markWhereUnreadBegins(sandbox.places.data)
  const header = (id) => ({ id, cwd: '/projects/shop', createdAt: Date.now() })
  const start = (id, title, prompt) => new LogBuilder(header(id)).title(title).start(prompt)
  const error = { message: 'Insufficient Balance', code: 'QUOTA' }
  const reserved = 'An order now reserves its stock before it is paid. All tests pass.'
  const unused = 'Nothing imports moment or left-pad. Shall I remove both?'
  for (const log of [
    falseClaim(header('cart')),
    start('notes', 'Release notes for 2.4', 'Write the release notes.').end({ kind: 'error', error }),
    start('stock', 'Stop overselling', 'We oversold.').step(change('src/stock.js')).step(green()).step(reserved).end(),
    start('unused', 'Find unused packages', 'Which packages can go?').step(unused).end(),
  ])
    sandbox.session(log)
}

async function inbox(app, page) {
  await page.setViewportSize(SMALL)
  await app.goTo('Inbox 4')
  await page.getByRole('button', { name: 'Reply with the evidence…' }).waitFor()
}

async function agents(app, page) {
  await app.goTo('Agents')
  await page.getByRole('treeitem').filter({ hasText: 'worker-tax' }).click()
  await page.getByRole('radio', { name: 'Result' }).click()
  await page.getByText('Waiting for the test database').nth(1).waitFor()
  await page.getByText('Run this command?').waitFor()
  await expect(page.getByRole('button', { name: 'Enter' })).toBeEnabled()
}

async function review(_app, page) {
  await page.getByRole('radio', { name: 'Review' }).click()
  await page.setViewportSize(SMALL)
  const lines = page.getByRole('main', { name: 'Review' }).getByRole('grid')
  await expect(lines.getByText('function', { exact: true })).toHaveAttribute('style', /color/)
  await lines.getByRole('row').filter({ hasText: 'cents * rate' }).last().click()
  await page.keyboard.press('c')
  await page.keyboard.type('A refund is negative. Does half a cent still round the same way?')
  await page.keyboard.press('Enter')
  await lines.getByText('Not sent yet').waitFor()
}

await take({ conversation, session })
await take({ inbox }, writeNight)
await take({ agents, review }, startSampleAgents)
