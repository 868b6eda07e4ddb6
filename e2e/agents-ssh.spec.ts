import { globSync, readFileSync, readdirSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { test as base, expect } from './support/app.ts'
import { observersOf } from './support/observers.ts'
import { agentsCommand, herdr as herdrFixture, RunningHerdr, write } from './support/running-herdr.ts'
import { HAS_SSHD, startSshd } from './support/sshd.ts'

const test = base.extend({ herdr: herdrFixture })

test('a task on another machine, in a folder with an awkward name, is read and watched over a real sshd', async ({
  sandbox,
  herdr,
  launch,
}) => {
  test.skip(!HAS_SSHD, 'This needs the OpenSSH that `npm test` gets with micromamba.')
  const far = await new RunningHerdr(
    sandbox,
    join(sandbox.root, "Jo's box"),
    '-a $(touch pwned) `b` \'c\' "d"; 商店',
  ).setUp()
  // The machine is not the host's default session, and a login there does not find herdr in ~/.local/bin.
  const session = await far.otherSession('builds')
  const sshd = await startSshd(sandbox, far, { PATH: '/usr/bin:/bin' })
  try {
    sandbox.herdr.PATH = dirname(sshd.ssh) + delimiter + sandbox.herdr.PATH
    await herdr.run('machine', 'add', 'build-box', '--label', 'build-box', '--remote-session', 'builds')
    sandbox.file(
      'data/settings.json',
      JSON.stringify({ machines: ['build-box'], machineTargets: ['build-box=build-box'] }),
    )
    write(join(far.repo, "it's dirty.txt"), 'mine\n')
    const task = await agentsCommand(
      sandbox,
      'spawn',
      'EDIT the cart',
      '--name',
      'far',
      '--machine',
      'build-box',
      '--cwd',
      far.repo,
    )
    expect(task).toMatchObject({
      status: 'completed',
      result: { path: join(far.home, '.dsh/herdr/tasks', task.taskId, 'result.md'), text: 'Only cart.js needed it.' },
      diff: { files: ['cart.js', 'new notes.md'], dirtyAtStart: ["it's dirty.txt"] },
    })
    expect(readdirSync(sandbox.root, { recursive: true }).filter((path) => path.endsWith('/pwned'))).toEqual([])

    const killed = await launch()
    await killed.goTo('Agents')
    const tile = killed.page.getByRole('region', { name: 'far', exact: true })
    await tile.getByRole('button', { name: 'Take control' }).click()
    await expect(tile.locator('.xterm')).toContainText('Done with: EDIT the cart')
    await tile.getByRole('button', { name: 'Release' }).click()
    await expect(tile.locator('[data-pane-text]')).toContainText('Done with: EDIT the cart')
    const { terminal_id: terminalId } = await session.agent('far')
    expect(observersOf(terminalId)).not.toEqual([])
    await killed.kill()
    await expect.poll(() => observersOf(terminalId)).toEqual([])

    const app = await launch()
    await app.goTo('Agents')
    await app.page.getByRole('treeitem').filter({ hasText: 'build-box' }).click()
    await app.page.getByRole('radio', { name: /^Review/ }).click()
    const review = app.page.getByRole('main', { name: 'Review' })
    await expect(review).toContainText('Landing is not offered for a task on another machine.')
    await review.getByRole('button', { name: 'Agents' }).click()
    await app.page.getByRole('radio', { name: 'Transcript' }).click()
    await expect(app.ledger).toContainText('Done with: EDIT the cart')

    // The copy grows while nothing shows it, and reads with the machine out of reach.
    await app.page.getByRole('button', { name: 'All sessions', exact: true }).click()
    await agentsCommand(sandbox, 'message', 'far', 'WAIT for me')
    // While it is under way, the list has its project in place of its turns.
    await expect(app.listed('EDIT the cart')).toContainText('running', { timeout: 30_000 })
    far.release()
    await expect(app.listed('EDIT the cart')).toContainText(/running.*pi task far on build-box/, { timeout: 30_000 })
    const copies = join(sandbox.root, '.dsh/herdr/transcripts')
    const copied = () =>
      globSync(join(copies, '*.jsonl'))
        .map((path) => readFileSync(path, 'utf8'))
        .join()
    await expect.poll(copied, { timeout: 30_000 }).toContain('WAIT for me')
    sshd.stop()
    await app.open('EDIT the cart')
    await expect(app.ledger).toContainText('WAIT for me')
  } finally {
    sshd.stop()
    await far.tearDown()
  }
})
