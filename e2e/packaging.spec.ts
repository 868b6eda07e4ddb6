import { execFileSync } from 'node:child_process'
import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { ROOT } from './support/sandbox.ts'
import { ordinary } from './support/sessions.ts'

test.skip(process.platform !== 'linux', 'Only the Linux package is built here')

test('the npm package installs outside the checkout, and its command works with nothing else', ({ sandbox }) => {
  const npm = (cwd, ...args) =>
    execFileSync('npm', [...args, '--ignore-scripts', '--silent'], { cwd, env: sandbox.env, encoding: 'utf8' })
  npm(ROOT, 'pack', '--pack-destination', sandbox.root)
  const tarball = readdirSync(sandbox.root).find((name) => name.endsWith('.tgz'))
  sandbox.file('package.json', '{}')
  npm(sandbox.root, 'install', `./${tarball}`, '--omit=optional', '--offline', '--no-audit')

  const source = sandbox.session(ordinary())
  const run = (...args) =>
    JSON.parse(
      execFileSync(join(sandbox.root, 'node_modules/.bin/dsh-companion'), [...args, '--json'], { env: sandbox.env }),
    )
  expect(run('session', '--source', source).counts).toMatchObject({ toolCalls: 3, processFailures: 1 })
  expect(run('search', 'subtracted').hits).toHaveLength(1)
})

test('the Linux build opens a compressed log, and its samples', async ({ sandbox, launch }) => {
  test.slow()
  execFileSync(process.execPath, ['scripts/package.ts', join(sandbox.root, 'dist')], { cwd: ROOT })
  const built = readdirSync(join(sandbox.root, 'dist')).find((name) => name.endsWith('unpacked'))
  const executablePath = join(sandbox.root, 'dist', built, 'dsh-companion')
  const app = await launch({ executablePath, files: [sandbox.file('log.zstd', ordinary().zstd())] })
  await expect(app.ledger).toContainText('It subtracted where it should have added.')
  await expect(app.list).toContainText('1 failure')

  await app.page.keyboard.press('Control+k')
  await app.page.getByRole('option', { name: 'Open the sample sessions' }).click()
  await expect(app.title).toHaveText('Invoices are a cent too high')
})
