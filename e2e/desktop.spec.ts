import { expect, test } from './support/app.ts'
import { ordinary } from '#testing/sessions.ts'
import { falseClaim } from '#testing/trouble.ts'

const boundsOf = (app) => app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds())

const recentOf = (app) =>
  app.electron.evaluate(({ Menu }) => {
    const { submenu } = Menu.getApplicationMenu().getMenuItemById('recent')
    return submenu.items.flatMap(({ label }) => label || [])
  })

const pickRecent = (app, index) =>
  app.electron.evaluate(
    ({ Menu }, at) => Menu.getApplicationMenu().getMenuItemById('recent').submenu.items.at(at).click(),
    index,
  )

test("the window's place and the recent files outlast a restart", async ({ sandbox, launch }) => {
  const first = await launch({ files: [sandbox.file('R&D.jsonl', ordinary().title('Earlier').text())] })
  await expect(first.title).toHaveText('Earlier')
  await first.drop(sandbox.file('empty.jsonl', ''), sandbox.file('later.jsonl', ordinary().title('Later').text()))
  await expect.poll(() => recentOf(first)).toEqual(['~/later.jsonl', '~/R&&D.jsonl', 'Clear the List'])
  const place = { x: 40, y: 60, width: 1000, height: 650 }
  await first.electron.evaluate(({ BrowserWindow }, to) => BrowserWindow.getAllWindows()[0].setBounds(to), place)
  await expect.poll(() => boundsOf(first)).toEqual(place)
  await first.close()

  const app = await launch()
  expect(await boundsOf(app)).toEqual(place)
  await pickRecent(app, 1)
  await expect(app.title).toHaveText('Earlier')
  await expect.poll(() => recentOf(app)).toEqual(['~/R&&D.jsonl', '~/later.jsonl', 'Clear the List'])
  await pickRecent(app, -1)
  expect(await recentOf(app)).toEqual(['Clear the List'])
})

test('a window left on a display that is gone opens on one that is there, and the menu reaches every screen', async ({
  sandbox,
  launch,
}) => {
  sandbox.file('data/window/placement.json', JSON.stringify({ x: 30_000, y: -9000, width: 1000, height: 650 }))
  sandbox.file('data/window/recent-files.json', '{"cut short')
  const app = await launch()
  const { x, y, width, height } = await boundsOf(app)
  const area = await app.electron.evaluate(
    ({ screen }) => screen.getDisplayNearestPoint({ x: 30_000, y: -9000 }).workArea,
  )
  expect({ right: x + width, y, width, height }).toEqual({
    right: area.x + area.width,
    y: area.y,
    width: 1000,
    height: 650,
  })

  for (const screen of ['Failures', 'Usage', 'Health', 'Agents', 'Inbox', 'Settings', 'Sessions']) {
    await app.menu(screen.toLowerCase())
    await expect(app.page.locator('nav [aria-current]')).toHaveText(screen)
  }
})

test("a small window shows an import's title, folder and concerns", async ({ sandbox, launch }) => {
  const app = await launch({ reads: 'conversation' })
  await app.drop(
    sandbox.file('log.zstd', falseClaim({ cwd: '/projects/demo-shop' }).title('Checkout hardening').zstd()),
  )
  const header = app.page.locator('main header')
  for (const width of [900, 1060, 1100]) {
    await app.page.setViewportSize({ width, height: 560 })
    for (const text of ['1 concern', 'demo-shop']) await expect(header.getByText(text)).toBeInViewport({ ratio: 1 })
    await expect.poll(() => app.title.evaluate((title) => title.scrollWidth - title.clientWidth)).toBe(0)
  }
})

test('a small window keeps every title and tab in view, and F6 crosses it', async ({ sandbox, launch }) => {
  sandbox.session(ordinary().title('Narrow'))
  sandbox.file('data/window/placement.json', JSON.stringify({ x: 0, y: 0, width: 1000, height: 650 }))
  const app = await launch()
  const { page } = app
  const title = page.getByRole('gridcell', { name: 'Narrow' })
  await expect.poll(async () => (await title.boundingBox())?.width).toBeGreaterThan(200)

  await expect(app.list).toBeVisible()
  await page.keyboard.press('F6')
  await expect(app.list).toBeFocused()
  await app.open('Narrow')
  await page.keyboard.press('n')
  await expect(app.inspector.getByRole('radio', { name: 'Model saw' })).toBeInViewport({ ratio: 1 })
  for (const [key, reached] of [
    ['F6', app.ledger],
    ['F6', app.composer.getByRole('textbox')],
    ['F6', app.inspector.locator('> .scroll')],
    ['Shift+F6', app.composer.getByRole('textbox')],
  ]) {
    await page.keyboard.press(key)
    await expect(reached).toBeFocused()
  }

  await app.goTo('Agents')
  await page.getByRole('main').getByRole('button', { name: 'Settings' }).click()
  await expect(page.getByRole('radio', { name: 'herdr' })).toBeChecked()
})

test('the window is closed and made again while the engine runs, and comes back to its place', async ({
  sandbox,
  launch,
}) => {
  const log = ordinary()
  sandbox.session(log)
  const app = await launch()
  await app.open('Fix the total')
  await app.electron.evaluate(async ({ app: electronApp, BrowserWindow }) => {
    // As on macOS, where an app outlives its windows.
    electronApp.removeAllListeners('window-all-closed').on('window-all-closed', () => {})
    const [window] = BrowserWindow.getAllWindows()
    await new Promise((resolve) => window.once('closed', resolve).close())
  })
  sandbox.session(log.turn('Anything else?', 'Written with no window.'))
  ;[app.page] = await Promise.all([app.electron.waitForEvent('window'), app.menu('help')])
  await expect(app.page.getByRole('dialog')).toBeVisible()
  await app.page.keyboard.press('Escape')
  await expect(app.ledger).toContainText('Written with no window.')
})
