import { execFile } from 'node:child_process'
import { globSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { test as base, expect } from './support/app.ts'
import { agentsCommand, herdr as herdrFixture } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })
const STARTED = { timeout: 40_000 }

/** pi as its user runs it, outside herdr. */
async function runPi({ repo, env }, ...args) {
  const running = promisify(execFile)('pi', ['--no-extensions', ...args], { cwd: repo, env })
  running.child.stdin.end()
  await running
}

test("a task's transcript is a session from its start until after its task is gone, and pi's own wait for a click", async ({
  sandbox,
  herdr,
  launch,
}) => {
  const json = async (...args) => JSON.parse((await sandbox.runAsync(...args, '--json')).stdout)
  await runPi(herdr, '-p', 'A word in private')
  const app = await launch()
  const offer = app.page.getByRole('button', { name: 'Add pi’s sessions' })
  await expect(offer).toBeVisible()

  const spawned = agentsCommand(sandbox, 'spawn', 'WAIT for me', '--name', 'summer', '--cwd', herdr.repo, '--isolated')
  await expect(app.listed('WAIT for me')).toContainText('pi task summer', STARTED)
  await expect(app.list.getByRole('treeitem', { level: 1 })).toHaveText(['Active1'])
  await app.open('WAIT for me')
  await expect(app.ledger).toContainText('until [ -e ~/go ]')
  await expect(app.composer).toHaveCount(0)
  await expect(app.listed('WAIT for me')).toContainText('running')
  expect((await json('failures')).groups).toEqual([])
  await app.goTo('Failures')
  await expect(app.page.getByRole('main')).toContainText('Nothing failed')
  await app.goTo('Sessions')
  herdr.release()
  await expect(app.ledger).toContainText('Done with: WAIT for me')
  const { taskId } = await spawned
  await agentsCommand(sandbox, 'message', 'summer', 'Now EDIT the cart')
  await expect(app.listed('WAIT for me')).toContainText(/2 turns.*failure/, STARTED)
  await expect(app.list.getByRole('treeitem', { level: 1 })).toHaveText(['shop1'], STARTED)
  await app.page.getByRole('button', { name: 'pi task summer' }).click()
  await expect(app.page.getByRole('complementary', { name: 'Task' })).toContainText('summer')
  const cost = app.page.getByRole('complementary', { name: 'Task' }).getByRole('region', { name: 'Cost' })
  await expect(cost).toContainText('6 requests have no price')
  sandbox.file('data/settings.json', JSON.stringify({ prices: ['demo = 1000, 0, 0'] }))
  await expect(cost).toContainText('$6.00')
  expect((await agentsCommand(sandbox, 'result', 'summer')).usage.cost).toMatchObject({
    text: '$6.00',
    unpricedRequests: 0,
  })
  await app.goTo('Failures')
  await expect(app.page.getByRole('main')).toContainText('missing-folder')
  expect((await json('search', 'private')).hits).toEqual([])

  await app.goTo('Sessions')
  await offer.click()
  await expect(app.listed('A word in private')).toBeVisible()
  await expect(offer).toBeHidden()
  await expect(app.list.getByRole('treeitem', { level: 1 })).toHaveText(['shop2'])

  await agentsCommand(sandbox, 'close', 'summer', '--force')
  rmSync(join(sandbox.root, '.dsh/herdr/state.json'))
  const { sessions } = await json('list')
  expect(sessions).toMatchObject([
    { origin: 'task', agent: 'pi', taskId, project: herdr.repo, turns: 2 },
    { origin: 'transcript', agent: 'pi', project: herdr.repo, turns: 1 },
  ])
  expect(sessions.map(({ path }) => path).toSorted()).toEqual(
    globSync(join(sandbox.root, '.pi/agent/sessions/*/*.jsonl')).toSorted(),
  )
  // The scripted model charges 1,010 tokens for each of its 1 + 2 + 4 answers.
  expect((await json('usage', '--by', 'project')).rows).toMatchObject([
    { key: herdr.repo, inputTokens: 7000, outputTokens: 70 },
  ])
  expect((await json('session', '--source', sessions[0].path)).counts).toMatchObject({ processFailures: 1 })
  expect((await sandbox.runAsync('check')).stdout).toContain('transcripts (2 of these)')
  await runPi(herdr, '--fork', sessions[1].path, '-p', 'Another word')
  expect((await json('list')).sessions[0]).toMatchObject({ kind: 'fork', parentId: sessions[1].id, tokens: 1010 })
})
