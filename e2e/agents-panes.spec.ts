import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { delimiter, join } from 'node:path'
import { test as base, expect } from './support/app.ts'
import { agentsCommand, herdr as herdrFixture, write } from './support/running-herdr.ts'
import { observersOf } from './support/observers.ts'

const test = base.extend({ herdr: herdrFixture })

/** Whether the end of the last run with these words can be seen without scrolling. */
function isInSight(pane, words) {
  return pane.evaluate((view, wanted) => {
    const span = [...view.querySelectorAll('[data-pane-text] span')].findLast(({ textContent }) =>
      textContent.includes(wanted),
    )
    if (!span) return false
    const { right, top, bottom } = [...span.getClientRects()].at(-1)
    return span.contains(document.elementFromPoint(right - 2, (top + bottom) / 2))
  }, words)
}

/** The rows and columns of the real terminal. */
async function sizeOf(herdr, paneId) {
  const { process_info: info } = await herdr.ask('pane.process_info', { pane_id: paneId })
  return String(execFileSync('sh', ['-c', `stty size < /dev/$(ps -o tty= -p ${info.shell_pid} | xargs)`])).trim()
}

test('a wide dialog is read whole and answered only as it was read, and watching or typing leaves no trace', async ({
  sandbox,
  herdr,
  launch,
}) => {
  const agents = (...args) => agentsCommand(sandbox, ...args)
  const quiet = await herdr.newPane()
  await herdr.attach(200, 50)
  await Promise.all([
    herdr.startByHand('quiet', quiet),
    agents('spawn', 'Hello', '--name', 'wide', '--cwd', herdr.repo),
  ])
  const { pane_id: paneId, terminal_id: terminalId } = await herdr.agent('wide')
  const app = await launch()
  await app.page.setViewportSize({ width: 900, height: 560 })
  await app.goTo('Agents')
  const tile = app.page.getByRole('region', { name: 'wide', exact: true })
  await tile.getByRole('button', { name: 'Show the terminal' }).click()
  await expect.poll(() => isInSight(tile, 'Done with: Hello')).toBe(true)
  await expect(tile.locator('[data-pane-text]')).toHaveCSS('font-size', '12px')

  await app.page.getByRole('treeitem').filter({ hasText: 'quiet' }).click()
  await expect(tile).not.toBeInViewport({ ratio: 0.9 })
  await agents('message', 'wide', 'LENGTHY one', '--wait')
  await expect.poll(() => isInSight(tile, '&& rm cart.js')).toBe(true)
  await expect(tile).toBeInViewport({ ratio: 0.99 })

  // The command line has printed nothing yet, and then somebody moves the choice from under it.
  const refused = { code: 'AGENT_BLOCKED', message: expect.stringContaining('no key was sent') }
  expect(await agents('keys', 'wide', 'enter')).toMatchObject(refused)
  expect((await agents('result', 'wide')).blocked.question).toContain('&& rm cart.js')
  await tile.getByRole('button', { name: '↓', exact: true }).click()
  await expect(tile).toContainText('→ No')
  expect(await agents('keys', 'wide', 'enter')).toMatchObject(refused)

  await app.goTo('Inbox')
  const card = app.page.getByRole('article', { name: 'wide' })
  await expect.poll(() => isInSight(card, '&& rm cart.js')).toBe(true)
  await card.getByRole('button', { name: 'Enter' }).click()
  await herdr.shown(paneId, 'The user said no.')
  expect(existsSync(join(herdr.repo, 'cart.js'))).toBe(true)

  // pi itself cuts this one off, at the bottom of its pane.
  await agents('result', 'wide')
  await agents('message', 'wide', 'TOWERING one', '--wait')
  expect(await herdr.shown(paneId, 'Run this command?')).not.toContain('rm README.md')
  await expect.poll(() => isInSight(card, 'rm README.md')).toBe(true)
  expect((await agents('result', 'wide')).blocked.question).toContain('rm README.md')
  await agents('keys', 'wide', 'esc')
  await herdr.shown(paneId, 'Done with: TOWERING one')

  await app.goTo('Agents')
  expect(await sizeOf(herdr, paneId)).toBe('49 173')
  await tile.getByRole('button', { name: 'Take control' }).click()
  await expect(tile.getByRole('textbox')).toBeFocused()
  await app.page.keyboard.type('a draft')
  await herdr.shown(paneId, 'a draft')
  expect(await sizeOf(herdr, paneId)).toBe('49 173')

  await app.page.keyboard.press('Control+]')
  await expect(tile.locator('[data-pane-text]')).toContainText('a draft')
  await expect(tile.locator('[data-pane-text]')).toHaveCSS('font-size', '14px')
  expect((await tile.boundingBox()).width).toBeGreaterThan(780)
  expect(observersOf(terminalId)).not.toEqual([])
  await app.kill()
  await expect.poll(() => observersOf(terminalId)).toEqual([])
})

test('a pane that grows is still seen to its end, and one of unknown width is resized only with consent', async ({
  sandbox,
  herdr,
  launch,
}) => {
  const { agent } = await agentsCommand(sandbox, 'spawn', 'Hello', '--name', 'one', '--cwd', herdr.repo)
  write(join(sandbox.root, 'broken/stty'), '#!/bin/sh\nexit 1\n', 0o755)
  sandbox.herdr.PATH = join(sandbox.root, 'broken') + delimiter + sandbox.herdr.PATH
  const app = await launch()
  await app.goTo('Agents')
  const tile = app.page.getByRole('region', { name: 'one', exact: true })
  await tile.getByRole('button', { name: 'Show the terminal' }).click()
  await expect(tile.locator('[data-pane-text]')).toContainText('Done with: Hello')
  await herdr.attach(200, 120)
  await agentsCommand(sandbox, 'message', 'one', 'Once more', '--wait')
  await herdr.type(agent.paneId, 'at the very bottom')
  await expect.poll(() => isInSight(tile, 'at the very bottom'), { timeout: 30_000 }).toBe(true)

  await tile.getByRole('button', { name: 'Take control' }).click()
  await expect(tile).toContainText('cannot be measured')
  expect(await sizeOf(herdr, agent.paneId)).toBe('119 173')
  await tile.getByRole('button', { name: 'Resize to 120 columns' }).click()
  await expect.poll(() => sizeOf(herdr, agent.paneId)).toBe('119 120')
})

test('the Agents screen comes back as it was left: scrolled away from the selected pane, and in its layout', async ({
  herdr,
  launch,
}) => {
  for (const name of ['one', 'two', 'three']) await herdr.startByHand(name)
  const app = await launch()
  const { page } = app
  await page.setViewportSize({ width: 900, height: 560 })
  await app.goTo('Agents')
  const tiles = page.locator('section[data-selected]')
  await expect(tiles).toHaveCount(3)
  await tiles.first().getByRole('button').first().click()
  await tiles.last().evaluate((tile) => tile.scrollIntoView())
  await expect(tiles.first()).not.toBeInViewport()

  await app.goTo('Inbox')
  await app.goTo('Agents')
  await expect(tiles.last()).toBeInViewport()
  await expect(tiles.first()).not.toBeInViewport()

  await app.goTo('Inbox')
  await app.goTo('Agents')
  await page.getByRole('radio', { name: 'Table' }).click()
  for (let step = 0; step < 2; step++) await app.menu('back')
  await expect(page.getByRole('radio', { name: 'Panes' })).toBeChecked()
})
