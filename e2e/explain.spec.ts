import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { rawRows } from '#testing/faults.ts'
import { bash, edit, LogBuilder } from '#testing/log-builder.ts'
import { HAS_DATA } from '#testing/sandbox.ts'
import { ordinary } from '#testing/sessions.ts'

test('the recorded sessions explain their time, their queue, what the model saw and their files', async ({
  sandbox,
  launch,
}) => {
  test.skip(!HAS_DATA, '../shared/data is not present')
  sandbox.useRecordedHome()
  const app = await launch()
  const { page, inspector } = app
  const tab = (name) => page.getByRole('radio', { name, exact: true }).click()
  await expect(page.getByText('34 sessions indexed')).toBeVisible()

  await app.open('Checkout hardening')
  for (const part of ['Waiting for the first token', 'Streaming', 'Tools', 'Subagents'])
    await expect(inspector.getByRole('term').filter({ hasText: part })).toBeVisible()
  const topTurn = inspector.getByRole('button', { name: /^Turn \d/ }).first()
  await expect(topTurn).toContainText('Turn 15')
  await tab('By tokens')
  await expect(topTurn).toContainText('tokens')

  await tab('Files')
  await expect(page.getByText('Changes made by shell commands are not covered.')).toBeVisible()
  const files = page.getByRole('region', { name: 'Changed files' })
  await files.getByRole('button', { name: /^test\/rate4\.js new · 2 changes/ }).click()
  await expect(files).toContainText(/Turn 4 · write.*new file.*import assert.*Turn 4 · edit.*1100.*1200/s)
  await files.getByRole('button', { name: 'Turn 4 · edit' }).click()
  await expect(app.selectedRow).toContainText('test/rate4.js')

  await tab('Model saw')
  await expect(inspector).toContainText(/of turn 4~[\d.]+k tokens estimated · [\d.]+k reported by the model/)
  await inspector.getByRole('button', { name: /^System prompt/ }).click()
  await expect(inspector).toContainText('You are an AI agent powered by DeepSeek Harness')
  await inspector.getByRole('button', { name: /^25 tools/ }).click()
  await expect(inspector.getByRole('listitem')).toHaveCount(25)

  await app.open('Study order history')
  await tab('Model sees now')
  await expect(inspector.getByRole('button', { name: /^summary/ })).toBeVisible()
  await expect(inspector).not.toContainText('Which SKU sells most?')
  await app.ledger.getByRole('row', { name: /History was compacted/ }).click()
  await tab('Result')
  await expect(inspector).toContainText(
    /~12k tokens before and ~8\.1k after.*Totals are integer cents.*Replaced 7 messages/s,
  )
  await expect(inspector).toContainText('Which SKU sells most?')

  await app.open('Release build')
  await expect(inspector.getByRole('button', { name: /^Afterwards, tag the release/ })).toContainText(
    /queued [\d:]+ · read 3\.6 s later/,
  )
})

test("a subagent's change stands between its parent's, and leads to its own call", async ({ sandbox, launch }) => {
  const parent = new LogBuilder()
    .title('Parent')
    .start('Go.')
    .step(edit('a.js', 'one', 'two'))
  const child = new LogBuilder({ id: 'child', parentSession: parent.id, origin: 'subagent', createdAt: parent.time })
  child.title('Helper').turn('Help.', edit('/work/shop/a.js', 'two', 'three'))
  parent.step({ tool: 'subagent', args: {}, output: 'started subagent child', ms: 5000 })
  parent.step(edit('a.js', 'three', 'four')).end()
  for (const log of [parent, child]) sandbox.session(log)
  const app = await launch()
  await app.open('Parent')
  await app.page.getByRole('radio', { name: 'Files' }).click()
  const files = app.page.getByRole('region', { name: 'Changed files' })
  await expect(files).toContainText(/3 changes · 1 by a subagent.*one.*two.*Helper.*two.*three.*three.*four/s)
  await files.getByRole('button', { name: /Helper/ }).click()
  await expect(app.title).toHaveText('Helper')
  await expect(app.selectedRow).toContainText('a.js')
})

/** Each session's own tokens, added up from format 0's events: every stream's usage chunk, and every summary. */
function rawUsage(home) {
  return globSync(join(home, 'sessions/*/*/session.jsonl.zstd')).map((path) => {
    const [{ id, seedLength = 0 }, ...rows] = rawRows(readFileSync(path))
    const usages = rows
      .filter(({ seq }) => seq >= seedLength)
      .flatMap(({ type, data }) => (type === 'compaction/summary' ? data.usage : data.chunk?.usage) ?? [])
    return {
      key: id,
      inputTokens: total(usages, 'inputTokens') + total(usages, 'cacheWriteTokens'),
      cachedTokens: total(usages, 'cacheReadTokens'),
      outputTokens: total(usages, 'outputTokens'),
    }
  })
}

function total(rows, name) {
  return rows.reduce((sum, row) => sum + (row[name] ?? 0), 0)
}

test('token totals equal a sum over the raw events, and own prices take the place of the built-in ones at once', async ({
  sandbox,
  launch,
}) => {
  if (HAS_DATA) sandbox.useRecordedHome()
  const parent = ordinary({ version: 0 })
  sandbox.session(parent)
  sandbox.session(new LogBuilder({ version: 0, id: 'fork' }).inherit(parent).title('A fork').turn('Again.', 'Yes.'))
  const expected = rawUsage(sandbox.places.home).filter(({ inputTokens }) => inputTokens > 0)
  const totals = (rows) => ['inputTokens', 'cachedTokens', 'outputTokens'].map((name) => total(rows, name))
  const [input, cached, output] = totals(expected)

  const app = await launch({ files: [sandbox.file('import.jsonl', ordinary({ id: 'import' }).title('Import').text())] })
  const { page } = app
  await expect(app.title).toHaveText('Import')
  await app.goTo('Usage')
  await page.getByRole('radio', { name: 'Model', exact: true }).click()
  const model = page.getByRole('row', { name: /deepseek-v4-flash/ })
  await expect(model).toContainText([input, cached, output].map((count) => count.toLocaleString('en')).join(''))
  await expect(page.getByRole('figure', { name: 'Usage by day' }).getByRole('img').first()).toBeVisible()
  await expect(model).toContainText(/\$\d+\.\d\d/)

  await page.getByRole('button', { name: 'Prices…' }).click()
  const price = (kind) => page.getByRole('textbox', { name: `deepseek-v4-flash: ${kind}` })
  for (const [kind, typed] of Object.entries({ Uncached: '２０', Cached: '0,500', Output: '1,000' }))
    await price(kind).fill(typed)
  await page.keyboard.press('Enter')
  await expect(page.getByRole('dialog').getByRole('alert')).toContainText('needs three numbers')
  await price('Output').fill('1000')
  await page.keyboard.press('Enter')
  const cost = (20 * input + 0.5 * cached + 1000 * output) / 1e6
  await expect(model).toContainText(`$${cost.toFixed(2)}`)
  await page.getByRole('radio', { name: 'Session', exact: true }).click()
  await page.getByRole('row', { name: /^Fix the total/ }).dblclick()
  await expect(app.title).toHaveText('Fix the total')
  const own = expected.find(({ key }) => key === parent.id)
  const paid = `$${((20 * own.inputTokens + 0.5 * own.cachedTokens + 1000 * own.outputTokens) / 1e6).toFixed(2)}`
  await expect(app.listed('Fix the total')).toContainText(paid)
  await expect(app.ledger.getByRole('row', { name: /^Turn 1/ })).toContainText(/tokens · \$\d/)
  await page.getByRole('main').getByRole('button', { name: paid, exact: true }).click()
  await expect(app.inspector.getByRole('region', { name: 'Largest first' })).toContainText(/× \d+\$\d/)

  const rowsBy = (by) => JSON.parse(sandbox.run('usage', '--by', by, '--json').stdout).rows
  const byKey = (a, b) => a.key.localeCompare(b.key)
  expect(rowsBy('session').toSorted(byKey)).toMatchObject(expected.toSorted(byKey))
  for (const rows of ['day', 'project', 'model'].map(rowsBy)) {
    expect(totals(rows)).toEqual([input, cached, output])
    expect(total(rows, 'cost')).toBeCloseTo(cost, 6)
  }
})

test('what is shared is what the preview showed, without credentials, and a copied row opens again', async ({
  sandbox,
  launch,
}) => {
  const key = 'sk-a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6'
  if (HAS_DATA) sandbox.useRecordedHome()
  const deploy = bash('./deploy.sh', `API key ${key}\nError: no such bucket\n[exit code: 1]`)
  sandbox.session(ordinary({ createdAt: Date.now() }))
  sandbox.session(
    new LogBuilder({ id: 'deploy', createdAt: Date.now() }).title('Deploy').turn('Ship it.', deploy, deploy),
  )
  const app = await launch()
  const { page } = app
  const preview = page.getByRole('document', { name: 'What will leave' })
  const press = (name) => page.getByRole('button', { name, exact: true }).click()
  async function copy() {
    const shown = await preview.textContent()
    await page.getByRole('dialog').getByRole('button', { name: 'Copy' }).click()
    await expect.poll(() => app.electron.evaluate(({ clipboard }) => clipboard.readText())).toBe(shown)
    await expect(preview).toBeHidden()
    return shown
  }

  await app.open('Deploy')
  await page.keyboard.press('p')
  const seq = /seq \d+/.exec(await app.inspector.getByText(/seq \d+/).innerText())[0]
  await page.keyboard.press('c')
  await press('Redact likely credentials')
  await expect(preview).toContainText(key)
  await page.keyboard.press('Escape')
  await press('Copy this row as Markdown')
  const row = await copy()
  expect(row).toContain('[redacted]\nError: no such bucket')

  await app.goTo('Failures')
  await page
    .getByRole('row', { name: /deploy\.sh/ })
    .first()
    .click()
  await press('Copy this group of failures as Markdown')
  const group = await copy()
  expect(group).toContain('Occurrences: 2')

  await page.keyboard.press('Control+k')
  await page.keyboard.insertText(row)
  await expect(page.getByRole('option')).toHaveText('Open the row in Deploy')
  await page.keyboard.press('Enter')
  await expect(app.inspector).toContainText(seq)

  async function save(name) {
    const path = join(sandbox.root, name)
    await app.answerDialogs(path)
    await app.more('Export the session…')
    await page.getByRole('radio', { name: 'Markdown' }).click()
    const shown = await preview.textContent()
    await press('Save…')
    await expect(page.getByText(`Saved as ${path}`)).toBeVisible()
    expect(readFileSync(path, 'utf8')).toBe(shown)
    return shown
  }
  expect(row + group + (await save('deploy.md'))).not.toContain('a1b2c3')
  await app.open(HAS_DATA ? 'Checkout hardening' : 'Fix the total')
  expect((await save('whole.md')).match(/^## Turn \d+/gm)).toHaveLength(HAS_DATA ? 40 : 2)
})
