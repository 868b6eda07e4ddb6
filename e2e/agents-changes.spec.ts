import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, expect } from './support/app.ts'
import { agentsCommand, herdr as herdrFixture, write } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })

test('overwritten work is restored in the window, and each round has its own diff', async ({
  sandbox,
  herdr,
  launch,
}) => {
  const cart = join(herdr.repo, 'cart.js')
  herdr.model.scripts = {
    WRECK: () => [['bash', { command: `echo theirs >cart.js; mv README.md docs.md; printf '\\0' >logo.png` }]],
    MORE: () => [['bash', { command: 'chmod +x cart.js' }]],
  }
  write(cart, 'mine\n')
  await agentsCommand(sandbox, 'spawn', 'WRECK it', '--name', 'one', '--cwd', herdr.repo)
  await agentsCommand(sandbox, 'message', 'one', 'MORE of it', '--wait')
  const app = await launch()
  await app.goTo('Agents')
  await app.page.getByRole('treeitem').filter({ hasText: 'one' }).click()
  const task = app.page.getByRole('complementary', { name: 'Task' })
  await task.getByRole('button', { name: 'Restore cart.js' }).click()
  await expect(task).toContainText('Your uncommitted work was restored')
  expect(readFileSync(cart, 'utf8')).toBe('mine\n')
  await task.getByRole('button', { name: 'Undo restoring cart.js' }).click()
  await expect(task).toContainText('Your uncommitted work was overwritten')
  expect(readFileSync(cart, 'utf8')).toBe('theirs\n')

  await task.getByRole('button', { name: 'logo.png' }).click()
  const heading = app.page.getByRole('region', { name: 'Changes' }).getByRole('heading')
  await expect(heading).toContainText('logo.png · new · binary')
  await app.page.keyboard.press('[')
  await expect(heading).toHaveText('docs.md · renamed from README.md')
  await app.page.getByRole('button', { name: 'Changes to show' }).click()
  await app.page.getByRole('option', { name: 'Round 2' }).click()
  await expect(app.list).toHaveText('Changedcart.js')
  await expect(heading).toHaveText('cart.js · now executable')
})
