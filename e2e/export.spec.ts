import { hash } from 'node:crypto'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { _electron as electron } from '@playwright/test'
import { ELECTRON_FLAGS, expect, test as base } from './support/app.ts'
import { bash, edit, exportZip, LogBuilder, subagent } from '#testing/log-builder.ts'
import { HAS_DATA, ROOT } from '#testing/sandbox.ts'
import { falseClaim, red } from '#testing/trouble.ts'

const KEY = 'sk-a1b2c3d4e5f6a7b8c9d0a1b2c3d4e5f6'

const test = base.extend({
  /** Chromium, as a colleague without the app has it. */
  async reader({ sandbox }, provide) {
    const args = [join(ROOT, 'e2e/support/bare-browser.cjs'), ...ELECTRON_FLAGS]
    const browser = await electron.launch({ args, env: sandbox.env, colorScheme: 'light' })
    await provide(await browser.firstWindow())
    await browser.close()
  },
})

function exported(sandbox, ...args) {
  const { stdout, stderr } = sandbox.run('export', ...args, '--out', 'page.html', '--force', '--json')
  expect(stderr).toBe('')
  return pathToFileURL(JSON.parse(stdout).out).href
}

test("an exported page makes no request, and the log's text stays text", async ({ sandbox, reader }) => {
  const asked = []
  const server = createServer((_request, response) => response.end()).on('connection', () => asked.push('connection'))
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  const url = `http://127.0.0.1:${server.address().port}/`
  const markup = `"></title></pre><img src=${url}><script>document.title=1</script>`
  const prose = `${markup}\n\n![picture](${url}) [link](${url})\n\n<meta http-equiv=refresh content=0;url=${url}>`
  const picture = readFileSync(join(ROOT, 'resources/icon.png'))
  const attachmentId = `sha256:${hash('sha256', picture)}`
  const image = { type: 'image', attachment: { attachmentId, name: markup, mediaType: 'image/png' } }
  const parent = new LogBuilder({ id: 'parent' }).title(markup).start(markup)
  parent.step(red(`npm test # ${markup}`)).step(edit(markup, 'a', markup))
  parent.step({ tool: markup, args: {}, output: [image] }).step(subagent('kid', markup))
  const kid = parent
    .child('kid', markup)
    .step(bash('cat .env', `${markup}\nkey ${KEY}`))
    .step(prose)
    .end()
  parent.wait(60_000).childEnded('kid', 'completed').step(`All tests pass.\n\n${prose}`).end()
  const zip = sandbox.file('export.zip', exportZip([parent, kid], { [`media/${attachmentId}.png`]: picture }))
  reader.on('request', (request) => asked.push(request.url()))
  const refusals = []
  reader.on('console', (message) => message.type() === 'error' && refusals.push(message.text()))

  const address = exported(sandbox, zip)
  await reader.goto(address)
  await reader.getByText('Unfold all').click()
  await expect(reader).toHaveTitle(markup)
  const places = ['h1', '.prompt', '.answer', '.gist', '.step .head', '.diff', '.list', '.subagent pre']
  for (const place of places) await expect(reader.locator(place).filter({ hasText: markup }).first()).toBeVisible()
  await expect(reader.locator('.file .head')).toContainText('<script>')
  await expect(reader.locator('.subagent mark')).toHaveText('[redacted]')
  await expect(reader.getByText('An image is left out.')).toBeVisible()
  await expect(reader.locator('script, body meta, [src], a:not([href^="#"])')).toHaveCount(0)
  expect(await reader.content()).not.toContain('a1b2c3')
  expect([asked, refusals]).toEqual([[address], []])

  await reader.goto(exported(sandbox, zip, '--images'))
  await expect(reader.getByAltText(markup)).toHaveJSProperty('naturalWidth', 512)
  // Its policy would hold even if something had got in.
  const tried = await reader.evaluate((src) => {
    const attempts = [fetch(src), Object.assign(new Image(), { src }).decode()]
    return Promise.allSettled(attempts).then((all) => all.map(({ status }) => status))
  }, url)
  expect(tried).toEqual(['rejected', 'rejected'])
  expect(asked).not.toContain('connection')
  server.close()
})

test('the 40-turn session is one page, whose links unfold their rows, in both themes', async ({ sandbox, reader }) => {
  test.skip(!HAS_DATA, 'The recorded sessions are not here.')
  sandbox.useRecordedHome()
  await reader.goto(exported(sandbox, 'Checkout hardening'))
  await expect(reader.locator('.figures .value')).toHaveText(['completed', '40 turns', '$0.06', '20', '7'])
  await expect(reader.locator('#conversation > .turn')).toHaveCount(40)
  await expect(reader.locator('.subagent')).toHaveCount(8)
  await expect(reader.locator('.lane-tools .failed')).toHaveCount(20)
  await expect(reader.locator('[open]')).toHaveCount(0)

  await reader.locator('#failures').getByRole('link', { name: 'Turn 37' }).click()
  await expect(reader.locator(':target').getByText('SKU-204: stock is -2')).toBeInViewport()
  await reader.locator('.lane-subagents a').last().click()
  await expect(reader.locator('.subagent :target .prompt')).toBeInViewport()

  const [body, white, dark] = [reader.locator('body'), 'rgb(255, 255, 255)', 'rgb(22, 23, 27)']
  await expect(body).toHaveCSS('background-color', white)
  await reader.emulateMedia({ colorScheme: 'dark' })
  await expect(body).toHaveCSS('background-color', dark)
  await reader.getByText('Light or dark').click()
  await expect(body).toHaveCSS('background-color', white)
})

test('the window previews the page that it saves, and its links work there', async ({ sandbox, launch }) => {
  sandbox.session(falseClaim({ createdAt: Date.now() }).turn(`Use ${KEY}`, 'Done.'))
  const app = await launch()
  const { page } = app
  const preview = page.getByTitle('What will leave').contentFrame()
  await app.open('Fix the cart')
  await app.more('Export the session…')
  await expect(preview.locator('mark')).toHaveText('[redacted]')
  await preview.locator('#failures').getByRole('link').click()
  await expect(preview.locator(':target')).toContainText('250 == 500')
  await expect(page.getByRole('dialog')).toContainText('1 place redacted')

  await page.keyboard.press('Escape')
  await expect(page.getByRole('dialog')).toBeHidden()

  await app.more('Export the session…')
  await preview.locator('h1').waitFor()
  const path = join(sandbox.root, 'saved.html')
  await app.answerDialogs(path)
  await page.getByRole('button', { name: 'Save…' }).click()
  await expect(page.getByText(`Saved as ${path}`)).toBeVisible()
  expect(readFileSync(path, 'utf8')).toBe(readFileSync(new URL(exported(sandbox, 'Fix the cart')), 'utf8'))
})
