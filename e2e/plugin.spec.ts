import { existsSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join } from 'node:path'
import { BusyLog } from '#testing/busy-log.ts'
import { makeFaulty, offered, patchOf, pluginReport } from './support/installed-plugin.ts'
import { expect, test } from './support/running-dsh.ts'

test('installed from Settings, it lets two sessions exchange a message and a reply, and leaves no trace when removed', async ({
  dsh,
  sandbox,
  launch,
}) => {
  const [asker, helper] = [await dsh.session('Asker'), await dsh.session('Helper', 'The port is 8080.')]
  const before = patchOf(sandbox)
  const app = await launch()
  const { page } = app
  const panel = page.getByRole('region', { name: 'Plugin', exact: true })
  const openPanel = () => app.goTo('Settings').then(() => page.getByRole('radio', { name: 'Agent tools' }).click())
  const turn = (setting, state) =>
    page.getByRole('region', { name: setting }).getByRole('radio', { name: state, exact: true }).click()
  await openPanel()
  await panel.getByRole('button', { name: 'Install…' }).click()
  await expect(page.getByRole('dialog')).toContainText(/\+\s*- id: dsh-companion/)
  expect(patchOf(sandbox)).toBe(before)
  await page.getByRole('dialog').getByRole('button', { name: 'Install' }).click()
  await expect(panel).toContainText('Installed, and loaded by DSH')
  expect(await offered(dsh, asker)).toHaveLength(14)

  const report = pluginReport(sandbox)
  expect(readFileSync(report, 'utf8')).not.toContain(dsh.origin)
  await turn('Connect through the plugin', 'On')
  await expect.poll(() => JSON.parse(readFileSync(report, 'utf8')).address).toBe(dsh.url)
  expect(statSync(report).mode & 0o777).toBe(0o600)
  // The address alone names no token, and the app's own data has none to fall back on.
  sandbox.webUrl = dsh.origin
  rmSync(join(sandbox.places.data, 'sign-in.json'), { force: true })
  expect((await sandbox.runAsync('doctor')).stdout).toContain(`ok    Connection to DSH: ${dsh.origin}`)

  expect(await dsh.tool(asker, 'sessions_list', { query: 'HELP' })).toBe(
    `- ${helper} | live | top-level | cwd=${dsh.project} | preset=standard | "Helper"\n1 shown of 1 matching; 2 sessions in all, 2 live`,
  )
  expect(await dsh.tool(asker, 'sessions_read', { session_id: helper })).toMatch(
    /\| live\n\n\[user\] seq=\d+ source=user\n {2}The port is 8080\.\n\n\[assistant\] seq=\d+ source=model\n {2}You said: The port is 8080\.$/,
  )
  expect(await dsh.tool(asker, 'sessions_send', { session_id: helper, message: 'SAY Pong.' })).toBe(
    `accepted for ${helper} | mode=queue | chars=9`,
  )
  await expect
    .poll(() => dsh.model.prompts.get(asker).at(-1))
    .toContain(`from-session: ${helper} ("Helper")\ndelivery: queue\n--- message begins ---\nPong.\n`)

  await app.goTo('Sessions')
  await app.open('Asker')
  await expect(app.receipt('from')).toContainText(/Pong\.fromHelper.*answered/)
  await app.receipt('from').getByRole('button', { name: 'Helper' }).click()
  await expect(app.title).toHaveText('Helper')
  await expect(app.receipt('Pong.').last()).toContainText(/toAsker.*answered/)

  await openPanel()
  await turn('Offer the tools', 'Off')
  await expect.poll(() => offered(dsh, asker)).toEqual([])
  await turn('Offer the tools', 'On')
  await expect.poll(() => offered(dsh, asker)).toHaveLength(14)

  await panel.getByRole('button', { name: 'Remove…' }).click()
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(panel).toContainText('Not installed')
  expect(patchOf(sandbox)).toBe(before)
  await expect.poll(() => existsSync(report)).toBe(false)
  expect(await offered(dsh, asker)).toEqual([])
})

test('DSH goes on while the engine is stuck in a log of 400,000 events, and an engine that dies is shown and comes back', async ({
  dsh,
  sandbox,
  launch,
}) => {
  const [reader, other] = [await dsh.session('Reader'), await dsh.session('Other')]
  await dsh.kill()
  await sandbox.runAsync('plugin', 'install', '--yes')
  makeFaulty(sandbox)
  await dsh.start()
  await expect.poll(() => pluginReport(sandbox)).toBeDefined()
  const log = new BusyLog({ version: 0 }).work({ events: 400_000 }, sandbox.file('project/long.jsonl.zstd', ''))
  const inspect = () => dsh.tool(reader, 'dsh_developer', { operation: 'session', source: 'long.jsonl.zstd', limit: 2 })

  /** Starts a call that lasts until `release`, and has another session work meanwhile. */
  async function stuckCall(count) {
    const hang = sandbox.file('hang', '')
    await expect.poll(() => existsSync(join(sandbox.root, 'hanging'))).toBe(true)
    const result = inspect()
    await dsh.logged(reader, 'tool/call', count)
    await dsh.tool(other, 'glob', { pattern: 'none' })
    expect(await Promise.race([result, Promise.resolve('waiting')])).toBe('waiting')
    return { release: () => (rmSync(hang), result) }
  }
  expect(JSON.parse(await (await stuckCall(1)).release())).toMatchObject({
    source: { path: join(dsh.project, 'long.jsonl.zstd') },
    complete: true,
    counts: { turnEnds: log.turnNumber },
  })

  const app = await launch()
  const { page } = app
  await app.goTo('Settings')
  await page.getByRole('radio', { name: 'Agent tools' }).click()
  const panel = page.getByRole('region', { name: 'Plugin', exact: true })
  const doomed = await stuckCall(2)
  const crash = sandbox.file('crash', '')
  expect(await doomed.release()).toContain('ENGINE_STOPPED')
  const why = 'The plugin does not work inside DSH (The engine was made to crash).'
  await expect(panel).toContainText('Installed, but not working')
  await expect(panel.getByRole('alert')).toContainText(why)
  expect((await sandbox.runAsync('doctor')).stdout).toContain(`warn  Plugin inside DSH: ${why}`)
  expect(JSON.parse((await sandbox.runAsync('plugin', 'status', '--json')).stdout)).toMatchObject({
    loaded: false,
    problems: [{ code: 'PLUGIN_FAILED', message: why }],
  })

  rmSync(crash)
  await expect(panel).toContainText('Installed, and loaded by DSH', { timeout: 40_000 })
  await expect(panel.getByRole('alert')).toHaveCount(0)
  expect(await dsh.tool(reader, 'sessions_list')).toContain('2 sessions in all')
})
