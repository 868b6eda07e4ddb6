import { join } from 'node:path'
import { ClaudeBuilder, CodexBuilder, OPENCODE_DB, OpencodeBuilder, opencodeDatabase } from '#testing/agent-builders.ts'
import { expect, test } from './support/app.ts'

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
