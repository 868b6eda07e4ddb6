import { once } from 'node:events'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, test } from './support/app.ts'
import { bash, LogBuilder } from '#testing/log-builder.ts'
import { longSession, ordinary } from '#testing/sessions.ts'

test('HTML, script links and remote images in a log stay text and cause no request', async ({ sandbox, launch }) => {
  const requests = []
  const server = createServer((request, response) => response.end(String(requests.push(request.url)))).listen(
    0,
    '127.0.0.1',
  )
  await once(server, 'listening')
  const origin = `http://127.0.0.1:${server.address().port}`
  const html = `<img src="${origin}/html" onerror="window.ran = 1"><script>window.ran = 1</script>`
  const answer = `${html}\n\n![chart](${origin}/image) [run me](javascript:window.ran=1) [the docs](${origin}/link)`
  sandbox.session(new LogBuilder().title('<b>Bold</b>').turn(html, bash(html, `${html}\n[exit code: 1]`), answer))

  const app = await launch()
  const { page } = app
  const attempts = []
  page.on('request', (request) => request.url().startsWith('app:') || attempts.push(request.url()))
  await app.electron.evaluate(({ shell }) => void (shell.openExternal = async (url) => void (globalThis.opened = url)))
  await app.open('<b>Bold</b>')
  await expect(app.ledger.getByText(html)).toHaveCount(3)
  await expect(app.ledger).toContainText(`[image: chart ${origin}/image]`)
  await page.keyboard.press('n')
  await expect(app.inspector.getByRole('region', { name: 'Output' })).toContainText(html)
  await app.ledger.getByText('run me').click()
  await app.ledger.getByRole('link', { name: 'the docs' }).click()
  await expect.poll(() => app.electron.evaluate(() => globalThis.opened)).toBe(`${origin}/link`)

  await expect(page.locator('#root').locator('img, script, b, [href]')).toHaveCount(0)
  expect([await page.evaluate(() => window.ran), attempts]).toEqual([undefined, []])
  // Even the page's own code can reach neither the network nor Node.
  expect(
    await page.evaluate(
      (url) =>
        fetch(url).then(
          () => 'reached',
          () => typeof require,
        ),
      origin,
    ),
  ).toBe('undefined')
  expect(requests).toEqual([])
  server.close()
})

for (const [thread, name] of [
  ['viewer', 'log reader'],
  ['library', 'indexer'],
  ['engine', 'engine'],
]) {
  test(`when the ${thread} thread dies, the app says so, restarts it and keeps the place`, async ({
    sandbox,
    launch,
  }) => {
    sandbox.session(longSession({ events: 3000 }).title('Long').turn('A needle.', 'After the needle.'))
    const app = await launch()
    await app.open('Long')
    await app.toEnd(app.ledger, app.selectedRow.filter({ hasText: 'After the needle.' }))
    await expect(app.selectedRow).toHaveText('After the needle.')

    await app.killThread(thread)
    await expect(app.page.getByText(`The ${name} stopped and was restarted.`)).toBeVisible()
    await expect(app.selectedRow).toBeInViewport()
    await app.page.keyboard.press('k')
    await expect(app.inspector).toContainText('A needle.')
    await app.page.keyboard.press('Control+k')
    await app.page.keyboard.type('needle')
    await expect(app.page.getByRole('option')).toHaveCount(2)
  })
}

test('the keys walk rows and failures, and find goes from match to match', async ({ sandbox, launch }) => {
  sandbox.session(
    ordinary().turn('Once more.', bash('grep x y', '[exit code: 1]'), bash('make', 'no rule\n[exit code: 2]')),
  )
  const app = await launch()
  await app.open('Fix the total')
  await expect(app.ledger).toContainText('no match')
  for (const [key, text] of [
    ['n', 'npm test'],
    ['n', 'make'],
    ['k', 'grep x y'],
    ['p', 'npm test'],
    ['j', 'src/total.js'],
  ]) {
    await app.page.keyboard.press(key)
    await expect(app.selectedRow).toContainText(text)
  }
  await app.page.keyboard.press('/')
  await app.page.keyboard.type('NPM t')
  await expect(app.page.getByText('2 of 2')).toBeVisible()
  await app.page.keyboard.press('Enter')
  await expect(app.selectedRow).toContainText('exit 1')
})

test('a click on the timeline selects the row, at any zoom', async ({ sandbox, launch }) => {
  sandbox.session(
    new LogBuilder()
      .title('Slow')
      .turn('Go.', bash('make first', 'ok', { ms: 60_000 }), bash('make second', 'ok', { ms: 60_000 })),
  )
  const app = await launch()
  await app.open('Slow')
  const canvas = app.page.getByRole('img', { name: /^Timeline/ })
  const { width } = await canvas.boundingBox()
  const clickTools = (share) => canvas.click({ position: { x: width * share, y: 66 } })
  await clickTools(0.9)
  await expect(app.selectedRow).toContainText('make second')
  await clickTools(0.3)
  await expect(app.selectedRow).toContainText('make first')
  await app.page.keyboard.press('j')
  await expect(app.selectedRow).toContainText('make second')

  await canvas.hover({ position: { x: width * 0.2, y: 66 } })
  await app.page.keyboard.down('Control')
  await app.page.mouse.wheel(0, -800)
  await app.page.keyboard.up('Control')
  await expect(app.page.getByRole('button', { name: 'Fit the whole session' })).toBeVisible()
  await clickTools(0.9)
  await expect(app.selectedRow).toContainText('make first')
})

test("a session's failures sort and filter, and the harmless ones show when asked for", async ({ sandbox, launch }) => {
  const twice = [1, 2].map((n) => bash(`deploy ${n}`, '[exit code: 3]'))
  sandbox.session(ordinary().turn('More.', ...twice, bash('grep x y', '[exit code: 1]')))
  const app = await launch()
  await app.open('Fix the total')
  await app.page.getByRole('radio', { name: 'Failures 3' }).click()
  const rows = app.page.getByRole('treegrid').getByRole('row', { name: 'bash' })
  await expect(rows).toHaveText([/deploy #.*never passed/, /npm test.*passed later/])
  await app.page.getByRole('button', { name: 'Count' }).click({ clickCount: 2 })
  await expect(rows).toHaveText([/npm test/, /deploy/])
  await app.page.getByRole('button', { name: 'No-match and cancelled' }).click()
  await app.page.getByRole('searchbox').fill('no match')
  await expect(rows).toHaveText([/grep x y/])
})

test('settings apply at once and last, and a bad folder is refused in place', async ({ sandbox, launch }) => {
  sandbox.file('elsewhere/s/session.v4.jsonl', ordinary().text())
  const first = await launch()
  await first.goTo('Settings')
  const folders = first.page.getByRole('region', { name: 'Folders' })
  await folders.getByRole('textbox').fill(join(sandbox.root, 'nowhere'))
  await folders.getByRole('textbox').press('Enter')
  await expect(folders.getByRole('alert')).toContainText('nowhere is not a folder')
  await folders.getByRole('textbox').fill(join(sandbox.root, 'elsewhere'))
  await folders.getByRole('textbox').press('Enter')
  await expect(first.page.getByText('1 session indexed')).toBeVisible()
  await first.page.getByRole('radio', { name: 'Light' }).click()
  await first.page.getByRole('radio', { name: '简体中文' }).click()
  await expect(first.title).toHaveText('设置')
  await first.close()

  const app = await launch()
  await app.goTo('会话')
  await expect(app.list).toContainText('2 轮 · 1 次失败')
  await expect(app.page.locator('html')).toHaveCSS('color-scheme', 'light')
})

test("the theme follows the system's, also when it changes as a row is being drawn", async ({ sandbox, launch }) => {
  const app = await launch()
  await app.drop(sandbox.file('log.zstd', ordinary().zstd()))
  await app.ledger.getByRole('row', { name: 'exit 1' }).first().click()
  for (let change = 0; change < 40; change++) {
    const [colorScheme, key] = change % 2 === 0 ? ['light', 'j'] : ['dark', 'k']
    await app.page.keyboard.press(key)
    await app.page.emulateMedia({ colorScheme })
    await expect(app.page.locator('html')).toHaveAttribute('data-theme', colorScheme)
  }
})
