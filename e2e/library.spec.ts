import { hash } from 'node:crypto'
import { appendFileSync, readdirSync, readFileSync, renameSync, rmSync, statSync, truncateSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from './support/app.ts'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { HAS_DATA } from '#testing/sandbox.ts'
import { longSession, ordinary } from '#testing/sessions.ts'

test('a search in Chinese lands on the very row of a long session', async ({ sandbox, launch }) => {
  sandbox.session(ordinary())
  const long = longSession({ events: 20_000, id: 'long' })
    .title('Long')
    .turn('Check it.', '脚本损坏，重跑gen-itgc后再核对')
  for (let turn = 0; turn < 50; turn++) long.turn('And on.', 'Yes.')
  sandbox.session(long)
  const app = await launch()
  for (const query of ['损坏', 'itgc']) {
    await app.open('Fix the total')
    await app.page.keyboard.press('Control+k')
    await app.page.keyboard.insertText(query)
    await expect(app.page.getByRole('option').locator('mark')).toHaveText(query)
    await app.page.keyboard.press('Enter')
    await expect(app.selectedRow).toHaveText('脚本损坏，重跑gen-itgc后再核对')
    await expect(app.selectedRow).toBeInViewport()
  }
})

test('a failure leads to its group over all sessions, and each occurrence to its session', async ({
  sandbox,
  launch,
}) => {
  for (const [index, title] of ['Monday', 'Tuesday'].entries()) {
    const log = new LogBuilder({ id: title, cwd: `/work/${title}` }).title(title)
    sandbox.session(log.turn('Go.', bash(`pytest tests/test_${index}.py`, `KeyError: '${title}'\n[exit code: 1]`)))
  }
  const app = await launch({ files: [sandbox.file('import.jsonl', ordinary().text())] })
  await expect(app.title).toHaveText('Fix the total')
  await app.open('Monday')
  await app.page.keyboard.press('n')
  await app.inspector.getByRole('button', { name: 'Seen 2 times in 2 sessions' }).click()

  const groups = app.page.getByRole('grid', { name: 'Failures by cause' }).getByRole('row', { name: 'bash' })
  await expect(groups).toHaveCount(1)
  await app.page
    .getByRole('grid', { name: 'Occurrences' })
    .getByRole('row', { name: /^Tuesday/ })
    .click()
  await expect(app.title).toHaveText('Tuesday')
  await expect(app.inspector).toContainText("KeyError: 'Tuesday'")

  await app.page.keyboard.press('Alt+ArrowLeft')
  await app.page.getByRole('button', { name: 'Include imports' }).click()
  await expect(groups).toHaveCount(2)
  await app.page.getByRole('button', { name: 'All projects' }).click()
  await app.page.getByRole('option', { name: '/work/Monday' }).click()
  await expect(groups).toHaveCount(1)
  const csv = join(sandbox.root, 'failures.csv')
  await app.answerDialogs(csv)
  await app.page.getByRole('button', { name: 'Export CSV' }).click()
  await expect(app.page.getByText(`Saved as ${csv}`)).toBeVisible()
  expect(readFileSync(csv, 'utf8').split('\r\n')).toEqual([
    expect.stringMatching(/^\uFEFFtool,kind/),
    expect.stringMatching(/^bash,exit,(pytest [^,<]+),1,1,0,[^,]+,\1,/),
    '',
  ])
})

test('an open session follows half-written frames, shrinking, replacement, a new generation and deletion', async ({
  sandbox,
  launch,
}) => {
  const log = ordinary({ version: 0 })
  const path = sandbox.session(log, Buffer.concat(log.takeFrames()))
  const { size } = statSync(path)
  const app = await launch()
  await app.open('Fix the total')

  const appended = Buffer.concat(log.turn('Are you there?', 'Still here.').wait(1000).title('Renamed').takeFrames())
  appendFileSync(path, appended.subarray(0, -10))
  await expect(app.ledger).toContainText('Still here.')
  await expect(app.page.getByText('torn-tail')).toHaveCount(0)
  appendFileSync(path, appended.subarray(-10))
  await expect(app.title).toHaveText('Renamed')
  await expect(app.list).toContainText('Renamed')

  truncateSync(path, size)
  await expect(app.title).toHaveText('Fix the total')
  await expect(app.ledger).not.toContainText('Still here.')
  renameSync(sandbox.file('next', ordinary({ version: 0 }).title('Replaced').zstd()), path)
  await expect(app.title).toHaveText('Replaced')
  sandbox.session(ordinary({ version: 3 }).title('Migrated'))
  await expect(app.title).toHaveText('Migrated')
  rmSync(dirname(path), { recursive: true })
  await expect(app.page.getByText('This session is no longer there.')).toBeVisible()
  await expect(app.list).toHaveCount(0)
})

test('the ledger keeps to the tail of a live session until the user scrolls away', async ({ sandbox, launch }) => {
  const log = longSession({ events: 1500 }).title('Live').turn('And?', 'No news.')
  const path = sandbox.session(log, Buffer.concat(log.takeFrames()))
  const say = (text) => appendFileSync(path, Buffer.concat(log.turn('And?', text).takeFrames()))
  const app = await launch()
  await app.open('Live')
  await app.toEnd(app.ledger, app.selectedRow.filter({ hasText: 'No news.' }))
  for (const text of ['First news.', 'Second news.']) {
    say(text)
    await expect(app.ledger.getByText(text)).toBeInViewport()
  }
  await app.ledger.press('Home')
  await expect(app.selectedRow).toContainText('Turn 1')
  say('Third news.')
  await expect(app.page.getByRole('main')).toContainText(`${log.turnNumber} turns`)
  await expect(app.selectedRow).toBeInViewport()
})

test('new sessions appear, an unreadable one says why, and the list filters', async ({ sandbox, launch }) => {
  const app = await launch()
  await expect(app.page.getByText('Drop a DSH log here')).toBeVisible()
  sandbox.session(ordinary())
  sandbox.session(new LogBuilder({ id: 'broken' }), 'This is no log.\n')
  await expect(app.list).toContainText('holds no DSH session header')
  await expect(app.list).toContainText('Fix the total')
  await app.page.getByRole('button', { name: 'Has failures' }).click()
  await expect(app.list).not.toContainText('broken')
  await expect(app.page.getByRole('grid').getByRole('row')).toHaveCount(2)
})

test('neither a click nor Enter goes to a row that has taken the place of the one that was meant', async ({
  sandbox,
  launch,
}) => {
  const add = (id, cwd, createdAt) =>
    sandbox.session(new LogBuilder({ id, cwd, createdAt }).title(id).turn('Hi.', 'Hi.'))
  add('Bystander', '/shop', 1e12)
  add('Neighbour', '/shop', 1.1e12)
  const app = await launch()
  const rows = app.list.getByRole('treeitem')
  await expect(rows).toHaveText([/shop/, /Neighbour/, /Bystander/])
  const table = app.page.getByRole('grid')
  await expect(table).toContainText('Bystander')
  await table.press('End')
  await app.listed('Bystander').hover({ position: { x: 40, y: 10 } })
  await app.page.mouse.down()
  add('Newcomer', '/bank', 1.2e12)
  await expect(rows).toHaveText([/bank/, /Newcomer/, /shop/, /Neighbour/, /Bystander/])
  await app.page.mouse.up()

  await expect(table).toContainText('Newcomer')
  await table.press('Enter')
  await expect(app.title).toHaveText('Bystander')
  await expect(rows.nth(2)).toHaveAttribute('aria-expanded', 'true')

  await test.step('after Back the keys act on the session that is open', async () => {
    await app.open('Neighbour')
    await app.menu('back')
    await expect(app.title).toHaveText('Bystander')
    await app.list.press('ContextMenu')
    await expect(app.page.getByRole('menu')).toHaveAccessibleName('Bystander')
  })
})

function fingerprint(folder) {
  return readdirSync(folder, { recursive: true })
    .toSorted((a, b) => a.localeCompare(b))
    .map((name) => {
      const stats = statSync(join(folder, name))
      return [name, stats.mtimeMs, stats.ctimeMs, stats.isFile() && hash('sha1', readFileSync(join(folder, name)))]
    })
}

test('nothing under DSH_HOME changes, whatever the window and the commands do', async ({ sandbox, launch }) => {
  if (HAS_DATA) sandbox.useRecordedHome()
  const source = sandbox.session(ordinary({ createdAt: Date.now() }))
  sandbox.session(ordinary({ id: 'torn' }), ordinary({ id: 'torn' }).zstd().subarray(0, -7))
  const before = fingerprint(sandbox.places.home)

  const app = await launch({ files: [source] })
  await expect(app.title).toHaveText('Fix the total')
  await app.goTo('Failures')
  await expect(app.page.getByRole('grid', { name: 'Failures by cause' })).toContainText('npm test')
  for (const command of [['list'], ['search', 'total'], ['failures'], ['session', '--source', source]])
    expect(sandbox.run(...command).status).toBe(0)
  await app.close()
  expect(fingerprint(sandbox.places.home)).toEqual(before)
})

test("a real session's subagent opens from its lane in the timeline", async ({ sandbox, launch }) => {
  test.skip(!HAS_DATA, '../shared/data is not present')
  sandbox.useRecordedHome()
  const app = await launch()
  await expect(app.page.getByText('34 sessions indexed')).toBeVisible()
  await app.open('Audit price module')
  const child = await app.ledger.getByRole('button', { name: /^Open / }).innerText()
  const canvas = app.page.getByRole('img', { name: /^Timeline/ })
  await canvas.dblclick({ position: { x: (await canvas.boundingBox()).width * 0.6, y: 86 } })
  await expect(app.title).toHaveText(child)
  await expect(app.list.getByRole('treeitem', { selected: true })).toHaveAttribute('aria-level', '3')
})
