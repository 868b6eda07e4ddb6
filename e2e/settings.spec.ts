import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'

const saved = (sandbox) => JSON.parse(readFileSync(join(sandbox.places.data, 'settings.json'), 'utf8'))

async function showPage(app, name) {
  await app.goTo('Settings')
  await app.page.getByRole('radio', { name, exact: true }).click()
}

test('a fault in the file is named by its line, holds agents back, and goes when it is corrected', async ({
  sandbox,
  launch,
}) => {
  sandbox.file('data/settings.json', '{\n  "theme": dark\n}')
  const app = await launch()
  const { page } = app
  await expect(page.getByRole('alert')).toContainText(/Line 2 of .*settings.json cannot be read/)
  const reply = await page.evaluate(() => window.companion.call('spawnAgents', [{ prompt: 'Go.', cwd: '/' }, [{}], {}]))
  expect(JSON.stringify(reply)).toContain('SETTINGS_UNREADABLE')
  sandbox.file('data/settings.json', '{\n  "theme": "dark"\n}')
  await expect(page.getByRole('alert')).toHaveCount(0)
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark')

  await showPage(app, 'Agents')
  const starting = page.getByRole('region', { name: 'Start agents' })
  sandbox.file('data/settings.json', '{\n  "allowCwd": "/work"\n}')
  await expect(starting.getByRole('radio', { name: 'Off' })).toBeChecked()
  await expect(starting).toContainText(/Line 2 of .*"allowCwd"/)
  // Passing through the empty field must not save it as "any folder".
  const folders = page.getByRole('textbox', { name: 'Allowed folders' })
  await folders.focus()
  await page.getByRole('textbox', { name: 'Agents at once' }).fill('2')
  await folders.focus()
  await expect.poll(() => saved(sandbox)).toMatchObject({ allowCwd: '/work', maxParallelAgents: 2 })
  await folders.fill('/work')
  await folders.blur()
  await expect(starting.getByRole('radio', { name: 'On' })).toBeChecked()
  await expect(page.getByRole('alert')).toHaveCount(0)
})

test('what is typed is saved on any way out, and what is no number is refused and kept', async ({
  sandbox,
  launch,
}) => {
  sandbox.file('data/settings.json', '{"maxQueuedAgents": 7}')
  const app = await launch()
  const { page } = app
  await showPage(app, 'Agents')
  await page.getByRole('button', { name: 'Advanced' }).click()
  const queue = page.getByRole('textbox', { name: 'Places in the queue' })
  for (const text of ['', '1,5']) {
    await queue.fill(text)
    await queue.press('Enter')
    await expect(page.getByRole('alert')).toContainText('not a whole number from 0 to 64')
  }
  await page.getByRole('textbox', { name: 'Usual kind' }).fill('codex')
  await app.menu('sessions')
  await expect(page.getByText('“Places in the queue” was not changed')).toBeVisible()
  await expect.poll(() => saved(sandbox)).toEqual({ formatVersion: 1, maxQueuedAgents: 7, defaultKind: 'codex' })

  await showPage(app, 'Agents')
  await expect(queue).toHaveValue('1,5')
  await queue.press('Escape')
  await expect(queue).toHaveValue('7')
  await queue.fill('12')
  const closed = app.electron.waitForEvent('close')
  await app.electron.evaluate(({ app: electron }) => void setTimeout(() => electron.quit()))
  await closed
  expect(saved(sandbox).maxQueuedAgents).toBe(12)
})
