import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { zipSync } from 'fflate'
import { expect, test } from './support/app.ts'
import { exportZip, LogBuilder } from '#testing/log-builder.ts'
import { longSession, ordinary } from '#testing/sessions.ts'
import { CLI, DATA, HAS_DATA, ROOT } from '#testing/sandbox.ts'

test('a dropped log opens, and a failure leads to its output, its fix and its pass', async ({ sandbox, launch }) => {
  const app = await launch()
  await app.drop(sandbox.file('from a colleague.bin', ordinary().zstd()))
  await expect(app.title).toHaveText('Fix the total')

  await app.page.getByRole('radio', { name: 'Failures 1' }).click()
  const failure = app.page.getByRole('row').filter({ hasText: 'npm test' })
  await expect(failure).toContainText('AssertionError: 2 == 3')
  await failure.dblclick()
  await expect(app.selectedRow).toContainText('exit 1')
  await expect(app.inspector.getByRole('region', { name: 'Output' })).toContainText(
    'AssertionError: 2 == 3 [exit code: 1]',
  )

  await app.inspector.getByRole('button', { name: 'src/total.js' }).click()
  await expect(app.inspector.getByRole('region', { name: 'Changes' })).toContainText('-a - b+a + b')
  await app.page.getByRole('button', { name: 'Back' }).click()
  await app.inspector.getByRole('button', { name: /passed .* later/ }).click()
  await expect(app.inspector.getByRole('region', { name: 'Output' })).toContainText('all pass')
  await expect(app.inspector.getByRole('region', { name: 'What happened' })).toBeHidden()
})

test('an import outlives its file and a restart, is known again, and can be removed', async ({ sandbox, launch }) => {
  const path = sandbox.file('export.zip', exportZip([ordinary()]))
  const first = await launch({ files: [path] })
  await expect(first.title).toHaveText('Fix the total')
  await first.close()
  rmSync(path)

  const app = await launch()
  await app.open('Fix the total')
  await app.drop(sandbox.file('again.zip', exportZip([ordinary()])))
  await expect(app.page.getByText('again.zip was already imported.')).toBeVisible()
  await app.page.getByRole('button', { name: 'Remove import' }).click()
  await expect(app.page.getByRole('dialog')).toContainText(/with this session:Fix the total.*may be the only copy/)
  await app.page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(app.page.getByText('Drop a DSH log here')).toBeVisible()
  expect(readdirSync(join(sandbox.places.data, 'imports'))).toEqual([])
})

test('an import says that its file has gone on, and is updated in place', async ({ sandbox, launch }) => {
  const log = ordinary()
  const app = await launch({ files: [sandbox.file('growing.jsonl.gz', gzipSync(log.text()))] })
  await expect(app.title).toHaveText('Fix the total')
  sandbox.file('growing.jsonl.gz', gzipSync(log.turn('One more thing.', 'The later answer.').text()))
  const banner = app.page.getByRole('status').filter({ hasText: 'growing.jsonl.gz has changed since.' })
  await app.page.getByRole('button', { name: 'Remove import' }).click()
  await expect(app.page.getByRole('dialog')).toContainText('may be the only copy of what it held')
  await app.page.getByRole('dialog').getByRole('button', { name: 'Cancel' }).click()
  await banner.getByRole('button', { name: 'Update' }).click()
  await expect(app.page.getByText('The copy of growing.jsonl.gz was updated.')).toBeVisible()
  await expect(app.ledger).toContainText('The later answer.')
  await expect(banner).toBeHidden()
  await expect(app.list.getByText('Fix the total')).toHaveCount(1)

  sandbox.file('inbox/bug-123.zip', exportZip([ordinary({ id: 'sent' }).title('From a colleague')]))
  sandbox.file('inbox/notes.md', '# Notes')
  await app.goTo('Settings')
  await app.answerDialogs(join(sandbox.root, 'inbox'))
  await app.page.getByRole('button', { name: 'Browse' }).click()
  await expect(app.page.getByText('Skipped 1 file that holds no log: notes.md')).toBeVisible()
  await app.goTo('Sessions')
  await app.open('From a colleague')
  await expect(app.ledger).toContainText('Turn 1')
})

test('File > Open, a dropped folder and a second launch all open logs', async ({ sandbox, launch }) => {
  const app = await launch()
  await app.answerDialogs(sandbox.file('menu.jsonl', ordinary().title('By the menu').text()))
  await app.menu('open')
  await expect(app.title).toHaveText('By the menu')

  sandbox.file('folder/deep/session.v4.jsonl', ordinary().title('In a folder').text())
  await app.drop(join(sandbox.root, 'folder'))
  await expect(app.title).toHaveText('In a folder')

  sandbox.file('typed.jsonl', ordinary().title('By the command').text())
  await once(
    spawn(process.execPath, [CLI, 'typed.jsonl'], { cwd: sandbox.root, env: sandbox.env, stdio: 'ignore' }),
    'exit',
  )
  await expect(app.title).toHaveText('By the command')
})

test('what is not a log gets a message that names the cause', async ({ sandbox, launch }) => {
  const app = await launch()
  for (const [path, message] of [
    [sandbox.file('empty.jsonl', ''), 'empty.jsonl is empty.'],
    [join(ROOT, 'resources/icon.png'), 'icon.png is a picture'],
    [sandbox.file('photos.zip', zipSync({ 'a.txt': Buffer.from('a') })), 'photos.zip is a ZIP, but not a DSH export'],
    [join(ROOT, 'package.json'), 'package.json is JSON, but not a DSH log'],
  ]) {
    await app.drop(path)
    await expect(app.page.getByRole('alert').last()).toContainText(message)
  }
  await expect(app.list).toHaveCount(0)
})

test('with no logs, the samples open and show an image, a subagent and approvals', async ({ launch }) => {
  const app = await launch()
  await app.page.getByRole('button', { name: 'Open the sample sessions' }).click()
  await expect(app.title).toHaveText('Invoices are a cent too high')
  await expect(app.inspector).toContainText('workspace-write')
  await expect(app.inspector.getByRole('region', { name: 'Approvals asked' })).toContainText(
    /approved.*approval rejected/,
  )

  await app.page.getByRole('searchbox').fill('logo.png')
  await expect(app.inspector.getByRole('img', { name: 'logo.png' })).toHaveJSProperty('naturalWidth', 512)
  await app.page.getByRole('searchbox').fill('Audit refunds')
  await app.selectedRow.getByRole('button', { name: 'Open Audit refunds' }).click()
  await expect(app.title).toHaveText('Audit refunds')
})

test('the window shows the report that the command prints, and then saves it', async ({ sandbox, launch }) => {
  const source = sandbox.session(ordinary())
  const app = await launch()
  await app.open('Fix the total')
  const saved = join(sandbox.root, 'report.json')
  await app.answerDialogs(saved)
  await app.more('Save report')
  const shown = await app.page.getByRole('document', { name: 'What will leave' }).textContent()
  await app.page.keyboard.press('Enter')
  await expect(app.page.getByText(`Saved as ${saved}`)).toBeVisible()
  expect(readFileSync(saved, 'utf8')).toBe(shown)
  expect(shown).toBe(sandbox.run('session', '--source', source, '--json').stdout)
})

test('a log of 400,000 events can be cancelled, read on, and scrolled to its last row', async ({ sandbox, launch }) => {
  const path = sandbox.file(
    'long.jsonl.zstd',
    longSession({ events: 400_000, version: 0 }).turn('The very last prompt.', 'The very last answer.').zstd(),
  )
  const app = await launch()
  // Pressed from inside the page, in the frame where it appears, since a fast machine is done a moment later.
  await app.page.evaluate(() => {
    const observer = new MutationObserver(() => {
      const cancel = document.querySelector('main progress + button')
      if (cancel) observer.disconnect()
      cancel?.click()
    })
    observer.observe(document.body, { childList: true, subtree: true })
  })
  await app.drop(path)
  await expect(app.page.getByText(/Reading was cancelled at \d+%/)).toBeVisible()
  await expect(app.ledger).toContainText('Turn 1')
  await app.page.getByRole('button', { name: 'Read on' }).click()
  await expect(app.page.getByRole('main').getByText(/Reading/)).toHaveCount(0, { timeout: 60_000 })

  await app.toEnd(app.ledger, app.selectedRow.filter({ hasText: 'The very last answer.' }))
  await expect(app.selectedRow).toHaveText('The very last answer.')
  expect(await app.ledger.getByRole('row').count()).toBeLessThan(100)
})

test('inherited history is folded until it is asked for', async ({ sandbox, launch }) => {
  sandbox.session(new LogBuilder({ id: 'fork' }).inherit(ordinary()).title('A fork').turn('My own question.', 'Sure.'))
  const app = await launch()
  await app.open('A fork')
  await expect(app.ledger).toContainText('Inherited history: 2 turns, 3 calls.')
  await expect(app.ledger).not.toContainText('npm test')
  await app.ledger.getByRole('button', { name: 'Show' }).click()
  await expect(app.ledger).toContainText('npm test')
})

test('every damaged log opens, with its finding explained in place', async ({ launch }) => {
  test.skip(!HAS_DATA, '../shared/data is not present')
  const app = await launch()
  for (const [name, code] of Object.entries({
    'torn-tail.jsonl.zstd': 'torn-tail',
    'zero-tail.jsonl.zstd': 'torn-tail',
    'bad-checksum.jsonl.zstd': 'bad-frame',
    'bad-magic.jsonl.zstd': 'bad-frame',
    'bad-line.jsonl': 'bad-line',
    'no-header.jsonl.zstd': 'no-header',
    'one-frame.jsonl.zstd': 'wrong-framing',
    'plain-text.jsonl.zstd': 'wrong-framing',
    'unknown-event.jsonl.zstd': 'unknown-event',
    'two-writers.jsonl.zstd': 'seq-break',
  })) {
    await app.drop(join(DATA, 'damaged', name))
    await expect(app.inspector).toContainText(name)
    await app.page.getByRole('button', { name: code }).click()
    await expect(app.selectedRow).toContainText(code)
    await expect(app.selectedRow).toBeInViewport()
  }
  await expect(app.ledger).toContainText(/branch 1.*second host.*branch 2.*first host/)
})
