/** Retakes the picture in the README, from the sample sessions. */
import { join } from 'node:path'
import { App } from './support/app.ts'
import { ROOT, Sandbox } from './support/sandbox.ts'

const sandbox = new Sandbox()
const app = await App.launch(sandbox)
try {
  const { page } = app
  await page.getByRole('button', { name: 'Open the sample sessions' }).click()
  await app.ledger.getByRole('row', { name: 'exit 1' }).first().click()
  await page.getByText('Opened 3 logs.').waitFor({ state: 'hidden' })
  await page.mouse.move(0, 0)
  // The status line names the throwaway home.
  await page.screenshot({ path: join(ROOT, 'docs/session.png'), clip: { x: 0, y: 0, width: 1440, height: 872 } })
} finally {
  await app.close()
  sandbox.remove()
}
