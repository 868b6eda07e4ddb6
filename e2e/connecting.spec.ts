import { once } from 'node:events'
import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, test } from './support/running-dsh.ts'
import { ordinary } from '#testing/sessions.ts'

async function listening(server) {
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return `http://127.0.0.1:${server.address().port}`
}

/** Makes the address a setting, as it is for a user without `DSH_WEB_URL`. It is never left at the default. */
function useSetting(sandbox) {
  sandbox.file('data/settings.json', JSON.stringify({ dshUrl: 'http://127.0.0.1:9' }))
  sandbox.webUrl = ''
}

async function paste(app, text) {
  await app.goTo('Settings')
  await app.page.getByRole('textbox', { name: 'Address of DSH' }).fill(text)
  await app.page.keyboard.press('Enter')
  return app.page.getByRole('region', { name: 'Address of DSH' })
}

test('a pasted token is kept for the user alone, goes only to its origin, and is asked for again when it expires', async ({
  dsh,
  sandbox,
  launch,
}) => {
  useSetting(sandbox)
  const app = await launch()
  const { url, origin } = dsh
  const token = new URL(url).searchParams.get('token')
  await expect(await paste(app, 'nonsense')).toContainText(/That is not an http.*SETTING_INVALID/)
  await expect(await paste(app, origin)).toContainText('needs a sign-in')
  await expect(await paste(app, `dsh web: ${url}`)).toContainText('DSH connected')
  await expect(app.page.getByRole('textbox', { name: 'Address of DSH' })).toHaveValue(origin)

  const files = readdirSync(sandbox.places.data, { recursive: true }).map((name) => join(sandbox.places.data, name))
  const holders = files.filter(
    (path) => statSync(path, { throwIfNoEntry: false })?.isFile() && readFileSync(path).includes(token),
  )
  expect(holders.map((path) => [path, statSync(path).mode & 0o077])).toEqual([
    [join(sandbox.places.data, 'sign-in.json'), 0],
  ])

  const seen = []
  const other = await listening(
    createServer(({ url: path, headers }, response) =>
      response.writeHead(401).end(String(seen.push([path, headers.cookie]))),
    ),
  )
  await expect(await paste(app, `${other}/?token=theirs`)).toContainText('needs a sign-in')
  await expect.poll(() => new Set(seen.map(String))).toEqual(new Set(['/api/host.describe,', '/?token=theirs,']))

  const field = await paste(app, origin)
  await expect(field).toContainText('DSH connected')
  await dsh.kill()
  await expect(field).toContainText('DSH not connected')
  await dsh.start()
  await expect(field).toContainText('DSH connected')
  // A new home has a new secret to sign cookies with.
  await dsh.kill()
  rmSync(dsh.home, { recursive: true })
  dsh.setUpHome()
  await dsh.start()
  await expect(field).toContainText(/missing or has expired\. Paste the address/)

  await app.page.getByRole('radio', { name: 'Diagnostics' }).click()
  await expect(app.page.getByRole('listitem').filter({ hasText: 'Connection to DSH' })).toContainText(
    /failed.*Paste the address/,
  )
  await app.page.getByRole('button', { name: 'Copy a problem report' }).click()
  await expect(app.page.getByText(/^Copied/)).toBeVisible()
  const report = await app.electron.evaluate(({ clipboard }) => clipboard.readText())
  expect(report).toMatch(/DSH Companion \d.*DSH_SIGN_IN.*Last failed call: setSetting/s)
  for (const secret of [token, sandbox.root]) expect(report).not.toContain(secret)
})

test('a DSH on another home is told apart once it has a session, and can be used once its folder is added', async ({
  dsh,
  sandbox,
  launch,
}) => {
  const theirs = sandbox.places.home
  sandbox.places.home = join(sandbox.root, 'another home')
  const app = await launch()
  await expect(app.page.getByText('DSH connected')).toBeVisible()
  const { sessionId } = await dsh.call('session/create', { cwd: dsh.project })
  await dsh.call('session/rename', { sessionId, title: 'Over there' })
  await dsh.prompt(sessionId, 'Hello.')
  await app.page.getByRole('button', { name: 'DSH uses another home' }).click()
  expect(JSON.parse((await sandbox.runAsync('send', sessionId, 'Hi.', '--json')).stderr).code).toBe('DSH_OTHER_HOME')
  await expect(app.page.getByRole('region', { name: 'Address of DSH' })).toContainText(
    "Add that DSH's home under Folders",
  )
  await app.page.getByRole('textbox', { name: 'Path of a folder' }).fill(theirs)
  await app.page.keyboard.press('Enter')
  await app.goTo('Sessions')
  await app.open('Over there')
  await app.send('Found you.')
  await expect(app.receipt('Found you.')).toContainText('answered')
})

test('an import has no composer, and a number out of its range is refused in place', async ({ sandbox, launch }) => {
  const app = await launch({ files: [sandbox.file('log', ordinary().text())] })
  await expect(app.ledger).toContainText('npm test')
  await expect(app.composer).toHaveCount(0)
  await app.goTo('Settings')
  await app.page.getByRole('radio', { name: 'Messages' }).click()
  await app.page.getByRole('button', { name: 'Advanced' }).click()
  const limit = app.page.getByRole('textbox', { name: 'Longest message between sessions' })
  await expect(limit).toHaveValue('4000')
  await limit.fill('99')
  await limit.press('Enter')
  await expect(app.page.getByRole('alert')).toContainText('from 100 to 40,000')
})
