import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync, rmdirSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, expect } from './support/app.ts'
import { watchDesktop } from './support/desktop.ts'
import { agentsCommand, herdr as herdrFixture, write } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })
const STARTED = { timeout: 40_000 }

function screenOf({ page }) {
  const task = page.getByRole('complementary', { name: 'Task' })
  return {
    task,
    row: (name) => page.getByRole('treeitem').filter({ hasText: name }),
    tile: (name) => page.getByRole('region', { name, exact: true }),
    press: (name, within = task) => within.getByRole('button', { name, exact: true }).click(),
    tab: (name) => task.getByRole('radio', { name }).click(),
    start: async (name, prompt, folder) => {
      await page.getByRole('button', { name: 'New agent', exact: true }).click()
      const dialog = page.getByRole('dialog')
      await dialog.getByLabel('Folder to work in').fill(folder)
      await dialog.getByText('Name and extra arguments').click()
      await dialog.getByLabel('Name', { exact: true }).fill(name)
      await dialog.getByLabel('What should it do?').fill(prompt)
      await dialog.getByRole('button', { name: 'Start' }).click()
      await expect(dialog).toBeHidden()
    },
  }
}

async function agentsScreen(launch) {
  const app = await launch()
  await app.goTo('Agents')
  return { app, ...screenOf(app) }
}

function streamsOf(app) {
  const children = execFileSync('ps', ['-A', '-o', 'ppid=,args='], { encoding: 'utf8' }).split('\n')
  return children.filter(
    (line) => Number.parseInt(line) === app.electron.process().pid && line.includes('terminal session'),
  ).length
}

test('pi edits a repository, and its pane, transcript, diff and result show, also once herdr is gone', async ({
  herdr,
  launch,
}) => {
  write(join(herdr.repo, 'README.md'), '# Shop, half rewritten\n')
  const { app, task, row, tile, tab, press, start } = await agentsScreen(launch)
  await start('summer', 'EDIT the cart', herdr.repo)
  await expect(tile('summer')).toContainText('Done with: EDIT the cart', STARTED)
  await expect(row('summer')).toContainText('completed')
  await expect(row('summer')).toContainText('2 files +2 −1')

  await tab('Review')
  const review = app.page.getByRole('main', { name: 'Review' })
  await expect(review).toContainText(/cart\.js.*new notes\.md.*\+export const total = \(items\)/)
  await expect(review).not.toContainText('README.md')
  await press('Agents', review)
  expect(herdr.git('status', '--porcelain')).toBe(' M README.md\n?? "new notes.md"\n')

  await tab('Result')
  await expect(task).toContainText('Only cart.js needed it.')
  await press('Copy review summary')
  await expect
    .poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText()))
    .toMatch(/EDIT the cart.*cart\.js \+1 -1.*none run/s)
  await press('Review with another agent')
  await expect(app.page.getByRole('checkbox', { name: 'Review only' })).toBeChecked()
  await expect(app.page.getByLabel('What should it do?')).toHaveValue(/^Review the work.*EDIT the cart/s)
  await app.page.keyboard.press('Escape')

  await tab('Task')
  await task.getByLabel('Send a follow-up').fill('And the tax?')
  await press('Send')
  await expect(task.getByRole('region', { name: 'Summary' })).toContainText('Done with: And the tax?')
  await tab('Result')
  await expect(task).toContainText('result.md, from an earlier round')

  await herdr.stop()
  await expect(app.page.getByText('The herdr server is not running.')).toBeVisible()
  await tab('Transcript')
  await expect(app.ledger).toContainText('Done with: And the tax?')
  await expect(app.ledger).toContainText('EDIT the cart')
  await expect(app.ledger).not.toContainText(/DSH-HERDR TASK|agent-message/)
  await app.page.getByRole('radio', { name: 'Failures 1' }).click()
  await expect(app.page.getByRole('main')).toContainText("cannot access 'missing-folder'")
})

test('a blocked agent reaches the Inbox and is answered with keys; typing needs control; only visible panes stream', async ({
  herdr,
  launch,
}) => {
  const { app, row, tile, press, start } = await agentsScreen(launch)
  const desktop = await watchDesktop(app)
  await desktop.goBehind()
  await start('migrator', 'RISKY change', herdr.repo)
  await app.goTo('Inbox')
  await herdr.startByHand('stranger')
  const card = app.page.getByRole('article', { name: 'migrator' })
  await expect(card).toContainText('showing a dialog', STARTED)
  await expect.poll(desktop.notified).toEqual(['An agent needs you: migrator'])
  expect(streamsOf(app)).toBe(0)

  await press('Show', card)
  await expect(tile('migrator')).toContainText('Run this command?')
  await expect(row('stranger')).toContainText('view only')
  await expect(tile('stranger').getByRole('button', { name: 'Take control' })).toHaveCount(0)
  await expect.poll(() => streamsOf(app)).toBe(1)
  await press('Enlarge', tile('migrator'))
  await expect.poll(() => streamsOf(app)).toBe(0)
  await press('Enter', tile('migrator'))
  await expect(tile('migrator').locator('header')).toContainText('completed')
  expect(existsSync(join(herdr.repo, 'migrated.txt'))).toBe(true)

  await tile('migrator').getByText('Done with: RISKY change').click()
  await app.page.keyboard.type('unheard')
  await press('Take control', tile('migrator'))
  await expect(tile('migrator').getByRole('textbox')).toBeFocused()
  await app.page.keyboard.type('typed by hand\n')
  await expect(tile('migrator')).toContainText('Done with: typed by hand')
  await app.page.keyboard.press('Control+]')
  await expect(tile('migrator').getByRole('button', { name: 'Take control' })).toBeFocused()
  expect(herdr.model.prompts).toEqual(['RISKY change', 'typed by hand'])
})

test('a prompt that vanishes is shown as unconfirmed, and is sent again only when the user says so', async ({
  herdr,
  launch,
}) => {
  const { app, task, row, press, start } = await agentsScreen(launch)
  await start('deaf', 'DROPPED at first', herdr.repo)
  await expect(row('deaf')).toContainText('unconfirmed', STARTED)
  await task.getByLabel('Send a follow-up').fill('Hello?')
  await press('Send')
  await expect(task.getByRole('alert')).toContainText('AGENT_STALLED')
  expect(herdr.model.prompts).toEqual([])

  await task.getByRole('button', { name: 'Send again' }).dblclick()
  await expect(row('deaf')).toContainText('completed')
  expect(herdr.model.prompts).toEqual(['DROPPED at first'])
  await expect(app.page.getByText('VALIDATION_ERROR'), 'the second click is not refused').toHaveCount(0)
})

test('a pane closed from outside frees its slot for the queue, and its task resumes without being sent again', async ({
  sandbox,
  herdr,
  launch,
}) => {
  sandbox.file('data/settings.json', JSON.stringify({ maxParallelAgents: 1 }))
  const { app, task, row, tile, press, start } = await agentsScreen(launch)
  await start('first', 'WAIT here', herdr.repo)
  await start('second', 'WAIT there', herdr.repo)
  await expect(app.page.getByText('1 of 1 slots · 1 queued')).toBeVisible()
  await expect(tile('first')).toContainText('until [ -e', STARTED)

  await herdr.run('tab', 'close', (await herdr.agent('first')).tab_id)
  await expect(row('first')).toContainText('pane gone')
  await expect(tile('second')).toContainText('until [ -e', STARTED)
  await row('first').click()
  await press('Resume')
  await expect(row('first')).toContainText('queued')

  await row('second').click()
  await press('Interrupt')
  await expect(row('second')).toContainText('interrupted')
  await expect(row('first')).toContainText('idle', STARTED)
  await expect(tile('first')).toContainText('until [ -e')
  expect(herdr.model.prompts).toEqual(['WAIT here', 'WAIT there'])

  await row('first').click()
  await task.getByLabel('Send a follow-up').fill('WAIT again')
  await press('Send')
  await expect(row('first')).toContainText('working')
  // The mark holds until herdr reports a change, and herdr can hear of the turn after the transcript has it.
  await expect.poll(async () => (await herdr.agent('first')).agent_status).toBe('working')
  await press('Mark as idle')
  await expect(app.page.getByText('0 of 1 slots')).toBeVisible()
})

test('what the user queued outlives the app, starts once beside the command line, and can be started again', async ({
  sandbox,
  herdr,
  launch,
}) => {
  sandbox.file('data/settings.json', JSON.stringify({ maxParallelAgents: 1, queueTimeoutMs: 0 }))
  const later = join(sandbox.root, 'later')
  mkdirSync(later)
  const before = await agentsScreen(launch)
  await before.start('first', 'WAIT here', herdr.repo)
  await before.start('修复购物车', 'Second', herdr.repo)
  await before.start('homeless', 'Third', later)
  await expect(before.tile('first')).toContainText('until [ -e', STARTED)
  await before.app.kill()
  rmdirSync(later)
  herdr.release()

  const [{ task, row, press }, result] = await Promise.all([
    agentsScreen(launch),
    agentsCommand(sandbox, 'result', '修复购物车'),
  ])
  expect(result).toMatchObject({ status: 'completed' })
  await expect(row('homeless')).toContainText('failed', STARTED)
  await row('homeless').click()
  await expect(task).toContainText('is not a folder there')
  mkdirSync(later)
  await press('Start again')
  await expect(row('homeless')).toContainText('completed', STARTED)
  expect(herdr.model.prompts).toEqual(['WAIT here', 'Second', 'Third'])
})

test('removing a worktree names what is lost, asks again when there is more, and leaves no way into it', async ({
  sandbox,
  herdr,
  launch,
}) => {
  write(join(herdr.repo, '.git/info/exclude'), '.env\n')
  const { worktree } = await agentsCommand(sandbox, 'spawn', 'EDIT', '--isolated', '--name', 'one', '--cwd', herdr.repo)
  await agentsCommand(sandbox, 'spawn', 'Look', '--role', 'reviewer', '--cwd', worktree.path)
  write(join(worktree.path, '.env'), 'KEY=1\n')
  const { app, task, row, press } = await agentsScreen(launch)
  await row(/^one/).click()
  await press('Close')
  const dialog = app.page.getByRole('dialog')
  const lost = dialog.getByRole('region', { name: 'Will be lost' })
  const discard = async () => {
    await expect(dialog.getByRole('button', { name: 'Close the task' })).toBeDisabled()
    await dialog.getByLabel('Discard what is listed').check()
    await press('Close the task', dialog)
  }
  await dialog.getByLabel('Remove its worktree').check()
  await expect(lost).toContainText(/new notes\.md.*\.env.*ignored by git · 6 B/)
  write(join(worktree.path, 'late.csv'), '')
  await discard()
  await expect(lost).toContainText('late.csv')
  await discard()

  await expect(task).toContainText('has been removed')
  await expect(task.getByRole('button', { name: /Resume|Remove worktree|Reveal/ })).toHaveCount(0)
  expect(existsSync(worktree.path)).toBe(false)
  await app.menu('new-agent')
  await expect(app.page.getByLabel('Folder to work in')).toHaveValue(herdr.repo)
})

test('a stop of herdr cuts a task off, and after the restart its pane is known by its conversation', async ({
  sandbox,
  herdr,
  launch,
}) => {
  await agentsCommand(sandbox, 'spawn', 'RISKY', '--name', 'keeper', '--cwd', herdr.repo)
  const { app, task, row, tile, press } = await agentsScreen(launch)
  await row('keeper').click()
  const desktop = await watchDesktop(app)
  await desktop.goBehind()
  await herdr.kill()
  await expect(row('keeper')).toContainText('cut off')
  await expect(app.page.getByText('0 of 3 slots')).toBeVisible()
  await herdr.restart()
  await expect(task).toContainText('send a follow-up to let it go on')
  await expect(tile('keeper').getByRole('button', { name: 'Take control' })).toBeVisible(STARTED)
  await expect(row('keeper')).toContainText('cut off')
  await expect.poll(desktop.notified).toEqual(['An agent was cut off. Tell it to go on: keeper'])
  await press('Close')
  await press('Close the task', app.page.getByRole('dialog'))
  await expect.poll(async () => (await herdr.snapshot()).panes).toEqual([])
  expect(readFileSync(join(sandbox.root, '.dsh/herdr/audit.ndjson'), 'utf8')).toContain('"event":"close"')
})

base('without herdr the screen says how to get it, and a refused task keeps its text', async ({ sandbox, launch }) => {
  const { app } = await agentsScreen(launch)
  await expect(app.page.getByRole('main')).toContainText('Install herdr 0.9.0 or later')
  await app.menu('new-agent')
  // Only a kind that takes a model is asked for one.
  await expect(app.page.getByLabel('Model', { exact: true })).toBeVisible()
  await app.page.getByRole('dialog').getByRole('button', { name: /^pi/ }).click()
  await app.page.getByRole('option', { name: 'kimi' }).click()
  await expect(app.page.getByLabel('Model', { exact: true })).toBeHidden()
  await app.page.getByLabel('Folder to work in').fill(sandbox.root)
  await app.page.getByLabel('What should it do?').fill('Fix the cart.')
  await app.page.keyboard.press('Enter')
  await expect(app.page.getByRole('dialog').getByRole('alert')).toContainText('HERDR_UNAVAILABLE')
  await expect(app.page.getByLabel('What should it do?')).toHaveValue('Fix the cart.')
})
