import { join } from 'node:path'
import { ClaudeBuilder, CodexBuilder, OPENCODE_DB, OpencodeBuilder, opencodeDatabase } from '#testing/agent-builders.ts'
import { expect, test } from './support/app.ts'
import { pressTwice } from './support/press.ts'

test("other agents' sessions are added in one click, followed as they change, and can be dropped", async ({
  sandbox,
  launch,
}) => {
  const codex = new CodexBuilder().prompt('Mend the cart').bash('make', 'error: no rule', 2).answer('Broken')
  sandbox.file(codex.path, codex.text())
  sandbox.file('.codex/session_index.jsonl', `${JSON.stringify({ id: codex.id, thread_name: 'The cart' })}\n`)
  using db = opencodeDatabase(join(sandbox.root, OPENCODE_DB))
  const opencode = new OpencodeBuilder({ title: 'The tax' }).prompt('Mend the tax').saveIn(db)
  const app = await launch()
  for (const agent of ['Codex', 'opencode'])
    await app.page.getByRole('button', { name: `Add ${agent}’s sessions` }).click()

  await app.open('The cart')
  await expect(app.ledger).toContainText('exit 2')
  await app.open('The tax')
  opencode.bash('npm test', 'ok').answer('Mended').saveIn(db)
  await expect(app.ledger).toContainText('Mended')
  new OpencodeBuilder({ id: 'ses_new', title: 'The stock' }).turn('Count', 'Done').saveIn(db)
  await expect(app.listed('The stock')).toBeVisible()

  await app.drop(sandbox.file('dropped', new ClaudeBuilder().prompt('Ship it').error(401).text()))
  await expect(app.title).toHaveText('Ship it')
  await expect(app.ledger).toContainText('401 Bad key')
})

test('folders that are added in one breath are all kept, and a double click adds or removes only one', async ({
  sandbox,
  launch,
}) => {
  for (const log of [new CodexBuilder(), new ClaudeBuilder()]) sandbox.file(log.path, log.prompt('Go').text())
  opencodeDatabase(join(sandbox.root, OPENCODE_DB)).close()
  const app = await launch()
  const offers = app.page.getByRole('button', { name: /^Add .*’s sessions$/ })
  const added = app.page.getByRole('button', { name: 'Stop watching' })
  const count = async (expected) => {
    await app.goTo('Settings')
    await expect(added).toHaveCount(expected)
    await app.page.reload()
    await expect(added).toHaveCount(expected)
  }
  await expect(offers).toHaveCount(3)
  await pressTwice(offers.last(), () => expect(offers).toHaveCount(2))
  await count(1)

  await app.goTo('Sessions')
  await expect(offers).toHaveCount(2)
  await offers.evaluateAll((buttons) => buttons.forEach((button) => button.click()))
  await count(3)

  await pressTwice(added.first(), () => expect(added).toHaveCount(2))
  await count(2)
  await added.evaluateAll((buttons) => buttons.forEach((button) => button.click()))
  await count(0)
  await offers.first().press('Enter')
  await count(1)
})
