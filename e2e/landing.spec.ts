import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, expect } from './support/app.ts'
import { agentsCommand, herdr as herdrFixture, write } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })
const AGENT = { timeout: 90_000 }
const shell = (command) => [['bash', { command }]]

function screenOf({ page }) {
  const dialog = page.getByRole('dialog')
  const review = page.getByRole('main', { name: 'Review' })
  const press = (name, within = dialog) => within.getByRole('button', { name, exact: true }).click()
  return {
    dialog,
    review,
    press,
    task: page.getByRole('complementary', { name: 'Task' }),
    /** Moves the review on to what the agent has done since, and opens Land. */
    landNewRound: async () => {
      await review.getByRole('status').getByRole('button').click(AGENT)
      await expect(review.getByRole('status').getByRole('button')).toBeHidden()
      await press('Land on main…', review)
    },
  }
}

async function openReview(app, name) {
  await app.goTo('Agents')
  await app.page.getByRole('treeitem').filter({ hasText: name }).last().click()
  await app.page.getByRole('radio', { name: /^Review/ }).click()
}

test('of three attempts, the one that really passes gets a comment, lands over a dirty checkout, and the rest go', async ({
  sandbox,
  herdr,
  launch,
}) => {
  test.slow()
  const { repo, model } = herdr
  const read = (name) => readFileSync(join(repo, name), 'utf8')
  write(join(repo, 'cart.test.sh'), 'grep -q right cart.js || { echo "AssertionError: 1079 == 1078"; exit 1; }\n')
  write(join(repo, '.gitignore'), '.env\n')
  herdr.git('add', '.')
  herdr.git('commit', '-qm', 'Test the cart')
  const edits = { demo: 'echo wrong > cart.js', other: 'echo true > cart.test.sh', third: 'echo right > cart.js' }
  model.scripts = {
    reviewed: () => shell('echo refunds too >> cart.js'),
    ROUND: (_result, name) => shell(edits[name]),
  }
  const models = join(herdr.home, '.pi/agent/models.json')
  write(models, readFileSync(models, 'utf8').replace('"models":[', '"models":[{"id":"third"},'))
  write(join(repo, 'README.md'), 'staged\n')
  herdr.git('add', 'README.md')
  const mine = { 'README.md': 'unstaged\n', 'todo.txt': 'untracked\n', '.env': 'ignored\n' }
  for (const [name, text] of Object.entries(mine)) write(join(repo, name), text)

  const choices = ['--kind', 'pi,opencode,pi', '--model', ',scripted/other,scripted/third']
  const flags = ['--attempts', '3', ...choices, '--check', 'sh cart.test.sh', '--cwd', repo]
  const { attempts } = await agentsCommand(sandbox, 'spawn', 'ROUND the tax once', ...flags)
  let app = await launch()
  let { dialog, review, press, landNewRound } = screenOf(app)
  await openReview(app, 'A · ROUND')
  const cards = review.getByRole('radiogroup', { name: 'Attempts' }).getByRole('radio')
  await expect(cards).toContainText(
    [
      /^A pi.*check fails.*AssertionError/,
      /^B opencode.*only tests were changed/,
      /^C pi.*check passes.*merges cleanly/,
    ],
    AGENT,
  )

  await cards.nth(2).click()
  await review.getByRole('row').filter({ hasText: 'right' }).click()
  await app.page.keyboard.press('c')
  await app.page.keyboard.type('A refund is negative.')
  await app.page.keyboard.press('Enter')
  await press('Send 1 comment', review)
  await app.page.keyboard.press('Enter')
  await expect.poll(() => model.latest.prompt, AGENT).toMatch(/cart\.js.*A refund is negative/s)
  await agentsCommand(sandbox, 'result', attempts[2].taskId)

  await landNewRound()
  await expect(dialog).toContainText(/main is fast-forwarded.*work in 2 files stays.*cart\.js/, AGENT)
  await dialog.getByRole('textbox', { name: 'Commit message' }).fill('Round once, refunds too')
  const stored = (name) => window.companion.call('draft', [name])
  await expect.poll(() => app.page.evaluate(stored, `landing ${attempts[2].taskId}`)).toContain('refunds too')
  await app.kill()
  app = await launch()
  ;({ dialog, review, press } = screenOf(app))
  await app.forgetPlace()
  await openReview(app, 'C · ROUND')
  await press('Land on main…', review)
  await press('Land')
  await expect(dialog).toContainText('Landed on main as', AGENT)
  expect(herdr.git('show', '--format=%an: %s', '--name-only')).toBe('Test: Round once, refunds too\n\ncart.js\n')
  expect(['cart.js', ...Object.keys(mine)].map(read)).toEqual(['right\nrefunds too\n', ...Object.values(mine)])
  expect(herdr.git('show', ':README.md')).toBe('staged\n')

  await press('Clean up…')
  await expect(dialog.getByRole('region', { name: /^[AB] · / })).toContainText(['cart.js', 'cart.test.sh'], AGENT)
  await expect(dialog.getByRole('button', { name: 'Remove 3 tasks' })).toBeDisabled()
  await dialog.getByRole('checkbox').last().check()
  await press('Remove 3 tasks')
  await expect(dialog).toBeHidden(AGENT)
  expect(attempts.filter(({ worktree }) => existsSync(worktree.path))).toEqual([])
  expect([herdr.git('branch'), (await herdr.snapshot()).agents]).toEqual(['* main\n', []])
})

test('a conflict goes to the agent, a moved branch and a hook stop the landing, and Undo outlives a kill', async ({
  sandbox,
  herdr,
  launch,
}) => {
  test.slow()
  const { repo, home, model } = herdr
  const cart = join(repo, 'cart.js')
  const hook =
    '[ -e ~/fail ] && { echo "cart.js: no semicolon"; exit 1; }; touch ~/ran; while [ -e ~/hang ]; do sleep 0.05; done'
  write(join(repo, '.git/hooks/pre-commit'), `#!/bin/sh\n${hook}\n`, 0o755)
  model.scripts = {
    conflicts: () =>
      shell(
        'git commit -qam Sum; git merge main; echo both > cart.js; git commit -qam Both; mkdir .husky; echo true > .husky/pre-push',
      ),
    SUM: () => shell('echo summed > cart.js'),
  }
  await agentsCommand(sandbox, 'spawn', 'SUM it', '--name', 'one', '--isolated', '--cwd', repo)
  write(cart, 'mine\n')
  let app = await launch()
  let { dialog, review, task, press, landNewRound } = screenOf(app)
  await openReview(app, 'one')
  await press('Land on main…', review)
  await expect(dialog.getByRole('alert')).toContainText(/would overwrite.*cart\.js/, AGENT)
  herdr.git('commit', '-qam', 'Mine')
  await press('Look again')
  await expect(dialog.getByRole('alert')).toContainText('conflicts with main in cart.js', AGENT)
  await press('Ask the agent to resolve it')
  await expect(dialog).toBeHidden(AGENT)
  await agentsCommand(sandbox, 'result', 'one')

  await landNewRound()
  const consent = dialog.getByRole('checkbox', { name: /changed hooks/ })
  await expect(dialog.getByRole('region', { name: /^Hooks/ })).toContainText('.husky/pre-push', AGENT)
  await expect(dialog.getByRole('button', { name: 'Land', exact: true })).toBeDisabled()
  await consent.check()
  await dialog.getByRole('radio', { name: 'Squash' }).click()
  herdr.git('commit', '-qm', 'Meanwhile', '--allow-empty')
  await press('Land')
  await expect(dialog.getByRole('alert')).toContainText('has changed since the landing was shown', AGENT)
  await expect(consent).not.toBeChecked()
  await consent.check()
  write(join(home, 'fail'), '')
  await press('Land')
  await expect(dialog).toContainText(/pre-commit hook failed.*cart\.js: no semicolon/, AGENT)

  for (const name of ['fail', 'ran']) rmSync(join(home, name))
  write(join(home, 'hang'), '')
  await press('Land')
  await expect.poll(() => existsSync(join(home, 'ran')), AGENT).toBe(true)
  await press('Stop')
  rmSync(join(home, 'ran'))
  await dialog.getByRole('button', { name: 'Cancel' }).waitFor()
  await press('Land')
  await expect.poll(() => existsSync(join(home, 'ran')), AGENT).toBe(true)
  expect(readFileSync(cart, 'utf8')).toBe('mine\n')
  rmSync(join(home, 'hang'))
  await expect(dialog).toContainText('Landed on main as', AGENT)
  expect([herdr.git('log', '-2', '--format=%s'), readFileSync(cart, 'utf8')]).toEqual(['SUM it\nMeanwhile\n', 'both\n'])

  await app.kill()
  // As if it had been killed a moment earlier: the branch has moved, and the record does not know yet.
  const stateFile = join(home, '.dsh/herdr/state.json')
  const state = JSON.parse(readFileSync(stateFile, 'utf8'))
  const [record] = Object.values(state.tasks)
  Object.assign(record, { moving: { landing: record.landing }, landing: undefined })
  write(stateFile, JSON.stringify(state))
  app = await launch()
  ;({ review, task, press } = screenOf(app))
  await app.goTo('Agents')
  await press('Put it right', review)
  await press('Agents', review)
  await expect(app.page.getByRole('treeitem').filter({ hasText: 'one' })).toContainText('landed', AGENT)
  await press('Undo landing', task)
  await expect(task).not.toContainText('Landed on main', AGENT)
  expect([herdr.git('log', '-1', '--format=%s'), readFileSync(cart, 'utf8')]).toEqual(['Meanwhile\n', 'mine\n'])
})
