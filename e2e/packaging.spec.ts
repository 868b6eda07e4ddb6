import { execFileSync } from 'node:child_process'
import { cpSync, readdirSync, readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { basename, join } from 'node:path'
import { FuseV1Options, getCurrentFuseWire } from '@electron/fuses'
import { App, ELECTRON_FLAGS } from './support/app.ts'
import { pluginReport } from './support/installed-plugin.ts'
import { expect, test } from './support/running-dsh.ts'
import { quoted, write } from './support/running-herdr.ts'
import { ROOT } from '#testing/sandbox.ts'
import { longSession, ordinary } from '#testing/sessions.ts'

test.skip(process.platform !== 'linux', 'Only the Linux package is built here')
test.describe.configure({ timeout: 240_000 })

const DEBUGGING = '--remote-debugging-port=0'
const NOT_SOURCE = new Set(['.git', 'node_modules', 'out', 'dist', 'test-results'])

/** npm keeps the user's own settings and cache, which say where packages come from. */
function npm(cwd, ...args) {
  return execFileSync('npm', [...args, '--loglevel=error', '--prefer-offline', '--no-audit'], { cwd, encoding: 'utf8' })
}

async function expectPluginToAnswer(dsh) {
  await expect.poll(() => pluginReport(dsh.sandbox)).toBeDefined()
  const id = await dsh.session('Reader', 'The port is 8080.')
  expect(await dsh.tool(id, 'sessions_read', { session_id: id })).toContain('You said: The port is 8080.')
}

const SOURCES = {
  'a packed tarball'({ root }) {
    return join(root, npm(ROOT, 'pack', '--ignore-scripts', '--pack-destination', root).trim())
  },
  'a git URL'({ root, env }) {
    const cwd = join(root, 'repository')
    cpSync(ROOT, cwd, { recursive: true, filter: (path) => path === ROOT || !NOT_SOURCE.has(basename(path)) })
    const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.invalid']
    for (const args of [
      ['init', '-q'],
      ['add', '.'],
      [...author, 'commit', '-qm', 'All'],
    ])
      execFileSync('git', args, { cwd, env, stdio: 'pipe' })
    return `git+file://${cwd}`
  },
}

for (const [name, make] of Object.entries(SOURCES)) {
  test(`${name} installs a command that reports, searches, opens the window and installs the plugin`, async ({
    sandbox,
    dsh,
  }) => {
    const prefix = join(sandbox.root, 'global')
    npm(sandbox.root, 'install', '--global', '--prefix', prefix, make(sandbox))
    const licenses = readFileSync(
      join(prefix, 'lib/node_modules/dsh-companion/out/renderer/third-party-licenses.md'),
      'utf8',
    )
    for (const bundled of ['react', '@shikijs/core', '@shikijs/langs']) expect(licenses).toContain(`## ${bundled} - `)
    const command = join(prefix, 'bin/dsh-companion')
    const source = sandbox.session(ordinary())
    const run = (...args) => JSON.parse(execFileSync(command, [...args, '--json'], { env: sandbox.env }))
    expect(run('session', '--source', source).counts).toMatchObject({ toolCalls: 3, processFailures: 1 })
    expect(run('search', 'subtracted').hits).toHaveLength(1)
    expect(run('plugin', 'install', '--yes').installed).toBe(true)

    // The installed `electron` package is pointed at the checkout's program, which spares a download.
    const electron = quoted(createRequire(import.meta.url)('electron'))
    write(join(sandbox.root, 'electron/electron'), `#!/bin/sh\nexec ${electron} ${DEBUGGING} "$@"\n`, 0o755)
    const env = { ...sandbox.env, ELECTRON_OVERRIDE_DIST_PATH: join(sandbox.root, 'electron') }
    sandbox.file('my log.zstd', ordinary().title('Installed').zstd())
    const app = await App.attach(command, ['my log.zstd'], { cwd: sandbox.root, env })
    await expect(app.title)
      .toHaveText('Installed')
      .finally(() => app.close())
    await expectPluginToAnswer(dsh)
  })
}

test('the Linux build has safe fuses, reads compressed logs in its threads, takes a second launch and installs the plugin', async ({
  sandbox,
  dsh,
}) => {
  const dist = join(sandbox.root, 'dist')
  const config = ['--config', 'electron-builder.config.ts', `--config.directories.output=${dist}`]
  execFileSync(join(ROOT, 'node_modules/.bin/electron-builder'), config, { cwd: ROOT })
  const program = join(
    dist,
    readdirSync(dist).find((name) => name.endsWith('unpacked')),
    'dsh-companion',
  )

  const wire = await getCurrentFuseWire(program)
  const fuses = {
    RunAsNode: '0',
    EnableNodeOptionsEnvironmentVariable: '0',
    EnableNodeCliInspectArguments: '0',
    GrantFileProtocolExtraPrivileges: '0',
    OnlyLoadAppFromAsar: '1',
    EnableEmbeddedAsarIntegrityValidation: '1',
  }
  for (const [fuse, state] of Object.entries(fuses))
    expect(String.fromCharCode(wire[FuseV1Options[fuse]]), fuse).toBe(state)

  // With its fuse off, this variable no longer turns the program into Node.
  const options = { cwd: sandbox.root, env: { ...sandbox.env, ELECTRON_RUN_AS_NODE: '1' } }
  sandbox.file('log.zstd', ordinary().zstd())
  const app = await App.attach(program, [...ELECTRON_FLAGS, DEBUGGING, 'log.zstd'], options)
  try {
    await expect(app.conversation).toContainText('It subtracted where it should have added.')
    await expect(app.list).toContainText('1 failure')

    // Long enough to be decoded in a thread of its own.
    const long = longSession({ turns: 2000, id: 'long' }).turn('The last prompt.', 'The last answer.').title('Long')
    sandbox.file('long.zstd', long.zstd())
    execFileSync(program, [...ELECTRON_FLAGS, 'long.zstd'], { ...options, stdio: 'ignore' })
    await expect(app.title).toHaveText('Long')
    await app.page.getByRole('radio', { name: 'Steps' }).click()
    await expect(app.page.getByRole('main')).toContainText('2,001 turns')

    await app.page.keyboard.press('Control+k')
    await app.page.getByRole('option', { name: 'Open the sample sessions' }).click()
    await expect(app.title).toHaveText('Invoices are a cent too high')

    await app.goTo('Settings')
    await app.page.getByRole('radio', { name: 'Agent tools' }).click()
    await app.page.getByRole('button', { name: 'Install…' }).click()
    await app.page.getByRole('dialog').getByRole('button', { name: 'Install' }).click()
    await expectPluginToAnswer(dsh)
  } finally {
    await app.close()
  }
})
