import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, expect } from './support/app.ts'
import { agentsCommand, herdr as herdrFixture, write } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })
const STARTED = { timeout: 90_000 }

function screenOf({ page }) {
  const task = page.getByRole('complementary', { name: 'Task' })
  const dialog = page.getByRole('dialog')
  return {
    task,
    dialog,
    part: (name) => task.getByRole('region', { name, exact: true }),
    press: (name, within) => within.getByRole('button', { name, exact: true }).click(),
    choose: async (name, option, within) => {
      await within.getByRole('button', { name }).click()
      await page.getByRole('option', { name: option, exact: true }).click()
    },
  }
}

test('three attempts start from one dialog, and are told apart by evidence that follows their files', async ({
  sandbox,
  herdr,
  launch,
}) => {
  test.slow()
  const { repo, model } = herdr
  const commit = (files) => {
    for (const [name, text] of Object.entries(files)) write(join(repo, name), text)
    herdr.git('add', '.')
    herdr.git('commit', '-m', 'More')
  }
  herdr.git('switch', '-qc', 'next')
  commit({
    '.gitignore': '.env\n*.local\nready\n',
    '.worktreeinclude': '.env\n',
    'cart.test.sh': 'cat ready || exit 9\ngrep -q right cart.js || { echo "AssertionError: 1079 == 1078"; exit 1; }\n',
  })
  herdr.git('switch', '-qc', 'other')
  commit({ 'later.js': '' })
  write(join(repo, '.env'), 'KEY=1\n')
  write(join(repo, 'port.local'), 'PORT=2\n')
  const edits = { demo: 'echo wrong > cart.js', other: 'echo true > cart.test.sh', third: 'echo right > cart.js' }
  model.scripts = { ROUND: (_result, name) => [['bash', { command: edits[name] }]] }
  const models = join(herdr.home, '.pi/agent/models.json')
  write(models, readFileSync(models, 'utf8').replace('"models":[', '"models":[{"id":"third"},'))

  const app = await launch()
  const { page } = app
  const { task, dialog, part, press, choose } = screenOf(app)
  const attempt = (letter) => dialog.getByRole('group', { name: `Attempt ${letter}` })
  await app.goTo('Agents')
  await press('New agent', page)
  await dialog.getByLabel('Folder to work in').fill(repo)
  for (let added = 0; added < 4; added++) await press('Add an attempt', dialog)
  await expect(dialog.getByRole('button', { name: 'Add an attempt' })).toBeDisabled()
  for (const letter of 'ED') await press(`Remove attempt ${letter}`, dialog)
  await choose('pi Agent', 'opencode', attempt('B'))
  await attempt('B').getByLabel('Model').fill('scripted/other')
  await attempt('C').getByLabel('Model').fill('scripted/third')
  await choose('From the branch', 'next', dialog)
  await dialog.getByText('Set-up and check').click()
  await dialog.getByLabel('Set-up command').fill('cat .env port.local > ready')
  await dialog.getByLabel('Check command').fill('sh cart.test.sh')
  await dialog.getByLabel('Ignored files').fill('*.local\n')
  await dialog.getByLabel('What should it do?').fill('ROUND the tax once. Keep the tests.')
  await press('Start 3 attempts', dialog)

  const cards = task.getByRole('radiogroup', { name: 'Attempts' }).getByRole('radio')
  await expect(cards).toContainText(
    [
      /^A pi.*check fails.*1 file \+1 −1.*merges cleanly.*AssertionError: 1079 == 1078/,
      /^B opencode · scripted\/other.*check passes.*Passed after only tests were changed/,
      /^C pi · scripted\/third.*check passes.*merges cleanly.*Done with: ROUND/,
    ],
    STARTED,
  )
  await expect(page.getByRole('treeitem').filter({ hasText: 'A · ROUND the tax once' })).toContainText('check fails')
  const tile = page.getByRole('region', { name: 'C · ROUND the tax once', exact: true })
  await cards.nth(2).click()
  await expect(tile).toContainText(/check passes.*Done with: ROUND/)
  await expect(tile.locator('[data-pane-text]')).toHaveCount(0)
  await press('Show the terminal', tile)
  await expect(tile.locator('[data-pane-text]')).toContainText('Done with: ROUND')
  await part('Check').getByRole('button', { name: 'Output' }).click()
  await expect(part('Check').getByRole('log')).toHaveText('KEY=1\nPORT=2')

  // The user edits the third's files, and moves the branch under all of them.
  const { agents } = await agentsCommand(sandbox, 'list')
  const { worktree } = await agentsCommand(sandbox, 'result', agents.find(({ title }) => title.startsWith('C')).taskId)
  expect(existsSync(join(worktree.path, 'later.js'))).toBe(false)
  write(join(worktree.path, 'cart.js'), 'spoiled\n')
  herdr.git('switch', '-q', 'next')
  commit({ 'cart.js': 'mine\n' })
  await expect(part('Check')).toContainText(/stale.*It passed on other files.*Changed since: cart\.js/, STARTED)
  await press('Run again', part('Check'))
  await expect(part('Check')).toContainText(/fails.*AssertionError/, STARTED)

  await page.setViewportSize({ width: 1280, height: 800 })
  await page.getByRole('radio', { name: 'Table' }).click()
  const row = (letter) => page.getByRole('row').filter({ hasText: `${letter} · ROUND` })
  await expect(row('B')).toContainText(/passes11 file.*merges cleanly/, STARTED)
  await expect(row('C')).toContainText(/fails1 file.*1 conflict/, STARTED)
  for (const name of ['Check', 'Concerns', 'Changes', 'Time', 'Merge'])
    await expect(page.getByRole('columnheader', { name })).toBeVisible()

  await page.reload()
  await press('New agent', page)
  await expect(dialog.getByLabel('Folder to work in')).toHaveValue(repo)
  await expect(attempt('B').getByLabel('Model')).toHaveValue('scripted/other')
  await expect(dialog).toContainText('cat .env port.local > ready · sh cart.test.sh')
})

test('a command runs only once the user has taken it, and can be watched, stopped and put right', async ({
  herdr,
  launch,
}) => {
  const ran = join(herdr.home, 'ran')
  write(join(herdr.repo, 'package.json'), JSON.stringify({ scripts: { test: `touch '${ran}'` } }))
  herdr.git('add', '.')
  herdr.git('commit', '-m', 'Test')
  const app = await launch()
  const { task, dialog, part, press } = screenOf(app)
  const change = async (name, label, command) => {
    await press('Change…', part(name))
    await dialog.getByLabel(label).fill(command)
    await press('Save', dialog)
  }
  await app.goTo('Agents')
  await press('New agent', app.page)
  await dialog.getByLabel('Folder to work in').fill(herdr.repo)
  await dialog.getByText('Work in a git worktree').click()
  await dialog.getByText('Set-up and check').click()
  await expect(dialog.getByRole('button', { name: 'Use npm test' })).toBeVisible()
  await dialog.getByLabel('Set-up command').fill('echo Fetching; sleep 600')
  await dialog.getByLabel('What should it do?').fill('Say hello')
  await press('Start', dialog)

  await expect(task).toContainText('setting up', STARTED)
  await part('Set-up').getByRole('button', { name: 'Output' }).click()
  await expect(part('Set-up').getByRole('log')).toHaveText('Fetching')
  await press('Stop', part('Set-up'))
  await expect(part('Set-up')).toContainText('cancelled')
  expect(herdr.model.prompts).toEqual([])
  await change('Set-up', 'Set-up command', 'true')
  await press('Start again', task)
  await expect(task.locator('header').first()).toContainText('completed', STARTED)
  expect(existsSync(ran)).toBe(false)

  await press('Add a check…', task)
  await press('Use npm test', dialog)
  await expect(dialog.getByLabel('Check command')).toHaveValue('npm test')
  await dialog.getByLabel('Check command').fill('sleep 600')
  await press('Save', dialog)
  await expect(part('Check')).toContainText('running')
  await change('Check', 'Check command', 'echo Wrong; exit 3')
  await expect(part('Check')).toContainText(/exit 3 ✕ fails.*exit status 3/, STARTED)
})
