import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/running-dsh.ts'

const MIGRATE = 'until [ -e fail ]; do sleep 0.05; done; echo "error: column exists" >&2; exit 4'

test('a subagent and a failing job are shown truly while they run, when they end, and in the export', async ({
  sandbox,
  dsh,
  launch,
}) => {
  const id = await dsh.session('Night work')
  const app = await launch()
  await app.open('Night work')
  const header = app.page.getByRole('main').locator('header').first()
  const call = (tool: string) => app.ledger.getByRole('row').filter({ hasText: new RegExp(`^${tool}`) })
  const started = await dsh.tool(id, 'bash', { command: MIGRATE, description: 'Migrate', run_in_background: true })
  await dsh.tool(id, 'subagent', { description: 'Audit', prompt: 'Audit it. SLOW' })
  await dsh.logged(id, 'turn/end', 3)

  await expect(call('bash')).toContainText('running')
  await expect(call('subagent')).toContainText(/Audit.*1 call.*running/)
  await expect(header).toContainText('2 running in the background')
  await expect(header).not.toContainText(/idle|without an outcome|failed/)
  await expect(app.listed('Night work')).toContainText('in background')

  const failures = async () => JSON.parse((await sandbox.runAsync('failures', '--json')).stdout).groups
  expect(await failures()).toEqual([])

  writeFileSync(join(dsh.project, 'fail'), '')
  await expect(call('bash')).toContainText('exit 4')
  await expect(header).toContainText(/1 running in the background.*1 failed command/)
  await dsh.logged(id, 'turn/end', 4)
  await dsh.tool(id, 'job_output', { job_id: started.split(' ').at(-1) })
  await dsh.logged(id, 'turn/end', 5)
  dsh.go()
  await dsh.logged(id, 'turn/end', 6)

  const showsTheEnd = async () => {
    await expect(app.ledger.getByRole('row').filter({ hasText: /^Subagent/ })).toContainText(
      /Audit.*finished.*The tool said/,
    )
    await expect(header).toContainText(/6 turns.*3 calls.*1 failed command/)
    await expect(header).not.toContainText(/background|without an outcome/)
    await app.page.getByRole('button', { name: 'Tools only' }).click()
    await expect(call('bash')).toContainText('exit 4')
    await expect(call('subagent')).toContainText(/Audit.*1 call · completed · \$/)
    await call('bash').click()
    await expect(app.inspector).toContainText('error: column exists')
    return app.ledger.getByRole('row').allInnerTexts()
  }
  await expect(app.ledger).toContainText('finished')
  const live = await showsTheEnd()

  const exported = await dsh.fetch(`/api/session.export?sessionId=${id}&includeDescendants=true`)
  await app.drop(sandbox.file('export.zip', Buffer.from(await exported.arrayBuffer())))
  await expect(header).toContainText('imported')
  await app.page.getByRole('searchbox').fill('The tool said: (no output)')
  expect(await showsTheEnd()).toEqual(live)

  await test.step('a click on a subagent leaves its group open', async () => {
    await app.list.getByText('1 subagent').first().click()
    await app.open('Audit')
    await expect(app.listed('Audit')).toHaveAttribute('aria-selected', 'true')
    await app.list.getByText('1 subagent').first().click()
    await expect(app.list.getByText('Audit')).toBeHidden()
  })

  await test.step('a job that DSH is killed under is neither running nor passed', async () => {
    const other = await dsh.session('Cut off')
    await dsh.tool(other, 'bash', {
      command: 'until [ ! -e go ]; do sleep 0.05; done',
      description: 'Wait',
      run_in_background: true,
    })
    await dsh.logged(other, 'turn/end', 2)
    await app.open('Cut off')
    await expect(call('bash')).toContainText('running')
    await dsh.kill()
    await expect(call('bash')).toContainText('no end logged')
    await expect(app.listed('Cut off')).toContainText('no end logged')
    expect(await failures()).toContainEqual(expect.objectContaining({ kind: 'background' }))
    await dsh.start()
    await dsh.prompt(other, 'Is it done?')
    await expect(call('bash')).toContainText('outcome unknown')
    await expect(header).toContainText('1 call without an outcome')
  })
})
