import { appendFileSync, copyFileSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { conversationIn, conversationOf, page } from './support/loaded-log.ts'
import { expect, test } from './support/running-dsh.ts'
import { rawRows } from '#testing/faults.ts'
import { frame } from '#testing/log-builder.ts'
import { ordinary } from '#testing/sessions.ts'

test('a log that DSH cannot open goes from the health view to DSH loading the copy', async ({
  sandbox,
  launch,
  newDsh,
}) => {
  const log = ordinary().title('Fix cart quantity total')
  const early = log.text()
  const later = frame(log.turn('One more thing.', 'Done.').text().slice(early.length))
  const bytes = Buffer.concat([frame(early), later])
  const [{ id }, ...rows] = rawRows(bytes)
  const path = sandbox.session(log, frame(early))
  sandbox.session(Object.assign(ordinary({ id: 'two' }).title('Two hosts'), { seq: 5 }).turn('Me too.', 'Yes.'))
  sandbox.session(ordinary({ id: 'later' }).title('From a later DSH').event('acme/note'))
  const dsh = newDsh()
  await dsh.start()
  expect(await page(dsh, id)).toMatchObject({ ok: false })
  await dsh.kill()

  const app = await launch()
  await app.goTo('Health')
  const table = app.page.getByRole('grid', { name: 'Files with findings' })
  const pane = app.page.getByRole('complementary', { name: 'Findings and repair' })
  await table.getByRole('row', { name: /Two hosts.*refused by DSH/ }).click()
  await expect(pane).toContainText('A copy would have to drop one’s conversation.')
  await expect(pane.getByRole('button', { name: /^Save/ })).toHaveCount(0)

  await table.getByRole('row', { name: /From a later DSH.*unknown to this app/ }).click()
  await expect(pane).toContainText(/Repair it only if yours does.*Mark "acme\/note" as ignorable/)

  await table.getByRole('row', { name: /Fix cart quantity total.*stops DSH starting/ }).click()
  await expect(pane.getByRole('listitem')).toHaveText([/^Compress it again as DSH does/])
  await app.answerDialogs(path)
  await pane.getByRole('button', { name: 'Save a repaired copy…' }).click()
  await expect(pane).toContainText('REPAIR_OUTPUT_INVALID')
  const main = app.page.getByRole('main')
  await app.answerDialogs(join(sandbox.root, 'early.jsonl.zstd'))
  await pane.getByRole('button', { name: 'Save a repaired copy…' }).click()
  await expect(main).toContainText('To put it in place')
  appendFileSync(path, later)
  await expect(main).toContainText('The copy is out of date')
  await expect(main).not.toContainText('To put it in place')

  const copy = join(sandbox.root, 'copy.jsonl.zstd')
  await app.answerDialogs(copy)
  await pane.getByRole('button', { name: 'Save a repaired copy…' }).click()
  await expect(main).toContainText(`Copy ${copy} to ${path}`)
  expect(readFileSync(path).equals(bytes)).toBe(true)

  renameSync(path, join(sandbox.root, 'original'))
  await expect(table).not.toContainText('Fix cart quantity total')
  await app.goTo('Usage')
  await app.goTo('Health')
  await expect(main).toContainText(`Copy ${copy} to ${path}`)
  copyFileSync(copy, path)
  await expect(main).not.toContainText(copy)
  await expect(table.getByRole('row')).toHaveText([/^File/, /Two hosts/, /From a later DSH/])
  await dsh.start()
  expect(await conversationIn(dsh, id, rows)).toEqual(conversationOf(rows))
})
