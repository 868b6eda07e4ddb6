/** The app is killed, or its disk lets it down. Nothing that the user stored is lost, and each failure is named. */
import { execFileSync } from 'node:child_process'
import { appendFileSync, globSync, mkdirSync, readdirSync, rmSync, statSync, symlinkSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { BusyLog } from '#testing/busy-log.ts'
import { exportZip } from '#testing/log-builder.ts'
import { watchDesktop } from './support/desktop.ts'
import { pressSteady } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'
import { ordinary } from '#testing/sessions.ts'
import { CAN_MOUNT, SmallDisk } from './support/small-disk.ts'

const OFTEN = { intervals: [5] }

function sizeOf(pattern) {
  return globSync(pattern).reduce((sum, path) => sum + (statSync(path, { throwIfNoEntry: false })?.size ?? 0), 0)
}

function largeLog(sandbox) {
  const path = sandbox.file('large.jsonl', ordinary().title('Large').text())
  for (let line = 0; line < 200; line++) appendFileSync(path, `${' '.repeat(2 ** 20)}\n`)
  return path
}

test('closing the window does not end an import', async ({ sandbox, launch }) => {
  const imports = join(sandbox.places.data, 'imports')
  const large = largeLog(sandbox)
  const app = await launch()
  const desktop = await watchDesktop(app)
  await app.drop(large)
  await expect.poll(() => globSync(join(imports, '*')), OFTEN).toHaveLength(1)
  await desktop.exiting(desktop.closeWindow)
  expect(readdirSync(imports)).toEqual([expect.stringMatching(/^[\da-f]{64}$/)])
  expect(sizeOf(join(imports, '*/original'))).toBe(sizeOf(large))
})

test('killed during an import, it keeps the earlier ones and names the one that was cut short', async ({
  sandbox,
  launch,
}) => {
  const imports = join(sandbox.places.data, 'imports')
  const large = largeLog(sandbox)
  const first = await launch({ files: [sandbox.file('kept.zip', exportZip([ordinary()]))] })
  await expect(first.title).toHaveText('Fix the total')
  await first.drop(large)
  await expect.poll(() => sizeOf(join(imports, 'unfinished-*/original')), OFTEN).toBeGreaterThan(0)
  await first.kill()

  const app = await launch()
  await app.open('Fix the total')
  await app.page.getByRole('button', { name: '1 problem' }).click()
  await expect(app.page.getByRole('alert')).toContainText(`stopped while it was importing ${large}`)
  expect(readdirSync(imports)).toHaveLength(1)
  await app.drop(large)
  await expect(app.title).toHaveText('Large')
  await expect(app.page.getByRole('button', { name: '1 problem' })).toBeHidden()
})

test('killed twice during an index write, it ends with the index that an undisturbed run makes', async ({
  sandbox,
  launch,
}) => {
  for (let seed = 1; seed <= 4; seed++) {
    const log = new BusyLog({ id: `busy-${seed}`, seed, createdAt: 1_790_000_000_000 + seed })
    log.work({ turns: 1000 }, sandbox.session(log, ''))
  }
  const index = join(sandbox.places.data, 'index')
  for (const megabytes of [2, 10]) {
    const app = await launch()
    await expect.poll(() => sizeOf(join(index, '*')), OFTEN).toBeGreaterThan(megabytes * 2 ** 20)
    await expect(app.page.getByText('4 sessions indexed')).toBeHidden({ timeout: 1 })
    await app.kill()
  }
  const answers = () =>
    [['list'], ['failures'], ['usage'], ['search', 'AssertionError', '--limit', '5000']].map((args) =>
      JSON.parse(sandbox.run(...args, '--json').stdout),
    )
  const resumed = answers()
  expect(resumed[3].hits.length).toBeGreaterThan(1000)
  rmSync(index, { recursive: true })
  expect(resumed).toEqual(answers())
})

test('killed during a send, it finds out what became of the message, and keeps the next draft', async ({
  dsh,
  launch,
}) => {
  const id = await dsh.session('Fragile')
  const first = await launch()
  await first.open('Fragile')
  await expect(first.page.getByText('DSH connected')).toBeVisible()
  dsh.process.kill('SIGSTOP')
  await first.composer.getByRole('textbox').fill('Did this arrive?')
  await first.page.keyboard.press('Enter')
  await expect(first.receipt('Did this arrive?')).toContainText('sent')
  await first.composer.getByRole('textbox').fill('Half a thought')
  // Calls are answered in order, so after this one the draft has been stored.
  await first.page.evaluate(() => window.companion.call('settings', []))
  await first.kill()
  dsh.process.kill('SIGCONT')

  const app = await launch()
  await app.open('Fragile')
  await expect(app.composer.getByRole('textbox')).toHaveValue('Half a thought')
  // DSH may or may not take a request whose sender has gone.
  const receipt = app.receipt('Did this arrive?')
  await expect(receipt).toContainText(/answered|unconfirmed/)
  if ((await receipt.textContent()).includes('unconfirmed'))
    await pressSteady(receipt.getByRole('button', { name: 'Send again' }))
  await expect(receipt).toContainText('answered')
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'Did this arrive?'])
})

test('on a full disk each write says so, sessions stay readable, and all goes on once there is room', async ({
  dsh,
  sandbox,
  launch,
}) => {
  test.skip(!CAN_MOUNT, 'A small file system cannot be mounted here: that needs Linux with user namespaces.')
  const id = await dsh.session('Live')
  const disk = await new SmallDisk(sandbox).mount()
  const start = (...files) => launch({ executablePath: disk.executablePath, files })
  const full = /no space left|disk is full|disk I\/O/i
  try {
    let app = await start(sandbox.file('kept.zip', exportZip([ordinary()])))
    await expect(app.title).toHaveText('Fix the total')
    await app.open('Live')
    await app.send('Before.')
    await expect(app.receipt('Before.')).toContainText('answered')
    await app.goTo('Settings')
    await app.page.getByRole('radio', { name: 'Light' }).click()
    await expect(app.page.locator('html')).toHaveCSS('color-scheme', 'light')

    disk.fill()
    await app.page.getByRole('radio', { name: 'Dark' }).click()
    await expect(app.page.getByRole('alert').filter({ hasText: 'settings.json could not be saved' })).toContainText(
      full,
    )
    await app.drop(sandbox.file('late.jsonl', ordinary().title('Late').text()))
    await expect(app.page.getByRole('alert').filter({ hasText: 'late.jsonl could not be saved' })).toContainText(full)
    await app.goTo('Sessions')
    await app.open('Live')
    await app.composer.getByRole('textbox').fill('While full.')
    await app.page.keyboard.press('Enter')
    await expect(app.composer.getByRole('alert')).toContainText(full)
    await expect(app.composer.getByRole('textbox')).toHaveValue('While full.')
    sandbox.session(new BusyLog({ id: 'new' }).title('New').work({ turns: 600 }))
    await app.page.getByRole('button', { name: '1 problem' }).click()
    await expect(app.page.getByRole('alert').filter({ hasText: '.sqlite could not be saved' })).toContainText(full)
    const unpacking = disk.run(
      { TMPDIR: sandbox.places.data },
      'session',
      '--source',
      join(sandbox.root, 'kept.zip'),
      '--json',
    )
    expect(JSON.parse(unpacking.stderr)).toMatchObject({ code: 'STORAGE_FAILED', message: expect.stringMatching(full) })

    await app.kill()
    disk.fill()
    app = await start()
    // The last place that could be stored may be Settings.
    await app.goTo('Sessions')
    await app.open('Fix the total')
    await expect(app.page.locator('html')).toHaveCSS('color-scheme', 'light')

    disk.free()
    await app.open('New')
    await app.open('Live')
    await app.send('After.')
    await expect(app.receipt('After.')).toContainText('answered')
    const record = await app.page.evaluate((sessionId) => window.companion.call('receipts', [sessionId]), id)
    expect(JSON.parse(record).value.map(({ text }) => text)).toEqual(['Before.', 'After.'])
    expect(dsh.model.prompts.get(id)).toEqual(['Hello.', 'Before.', 'After.'])
    await expect(app.page.getByRole('button', { name: /\d problem/ })).toBeHidden()
  } finally {
    disk.unmount()
  }
})

test('pipes and links where files should be are named, and nothing waits on them', async ({ sandbox, launch }) => {
  test.skip(process.platform === 'win32', 'Windows has no pipes among its files.')
  const pipe = (path) => execFileSync('mkfifo', [path])
  const replace = (id, make) => {
    const path = sandbox.session(ordinary({ id }))
    rmSync(path)
    make(path)
    return path
  }
  const paths = [
    replace('pipe', pipe),
    replace('folder', mkdirSync),
    replace('dangling', (path) => symlinkSync('nothing', path)),
    replace('circle', (path) => symlinkSync(path, path)),
  ]
  const sound = sandbox.session(ordinary())
  symlinkSync('..', join(dirname(sound), 'up'))
  for (const name of [
    'settings.json',
    'sign-in.json',
    'messages/messages.sqlite',
    `imports/${'0'.repeat(64)}/import.json`,
  ]) {
    rmSync(sandbox.file(join('data', name), ''))
    pipe(join(sandbox.places.data, name))
  }

  const app = await launch()
  await expect(app.page.getByRole('alert').filter({ hasText: 'settings.json cannot be read' })).toBeVisible()
  await app.open('Fix the total')
  await app.drop(paths[0])
  await expect(app.page.getByText(/session.v4.jsonl.zstd is not a/).first()).toBeVisible()
  const { sessions } = JSON.parse(sandbox.run('list', '--json').stdout)
  const codes = paths.map((path) => sessions.find((session) => session.path === path).error?.code)
  expect(codes).toEqual(paths.map(() => expect.stringMatching(/^SESSION_/)))
  expect(sessions.filter(({ path }) => path.includes('session-test'))).toHaveLength(1)
})
