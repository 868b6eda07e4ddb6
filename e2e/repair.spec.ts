import { appendFileSync, copyFileSync, existsSync, readFileSync, renameSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from './support/running-dsh.ts'
import { frame } from '#testing/log-builder.ts'
import { DAMAGES, eventful, rowsOf } from '#testing/mending.ts'
import { ordinary } from '#testing/sessions.ts'

function partsOf({ page }) {
  return {
    main: page.getByRole('main'),
    table: page.getByRole('grid', { name: 'Files with findings' }),
    pane: page.getByRole('complementary', { name: 'Findings and repair' }),
    dialog: page.getByRole('dialog'),
  }
}

test('a damaged session goes from its banner to DSH opening it, and is undone after a restart', async ({
  sandbox,
  launch,
  dsh,
}) => {
  const log = ordinary({ cwd: dsh.project }).title('A bad line')
  const bytes = DAMAGES['bad-line'](rowsOf(log))
  const path = sandbox.session(log, bytes)
  let app = await launch()
  let { main, pane, dialog } = partsOf(app)
  await app.open('A bad line')
  await app.page.getByRole('button', { name: 'Repair…' }).click()
  await expect(main).toContainText('Judged by DSH 0.2.1')
  await expect(pane.getByRole('radiogroup')).toContainText('{"type":"step/st')
  await pane.getByRole('radio', { name: 'Keep all up to the damage' }).check()
  await pane.getByRole('button', { name: 'Repair…' }).click()
  await expect(dialog).toContainText('Everything from line')
  await dialog.getByRole('button', { name: 'Repair', exact: true }).click()
  await expect(main.getByRole('status')).toContainText('The running DSH opens it now.')
  await expect(main).toContainText('Checked by the rules of DSH 0.2.1')

  await app.close()
  app = await launch()
  ;({ main, pane, dialog } = partsOf(app))
  await app.goTo('Health')
  await main.getByRole('radio', { name: 'Repaired (1)' }).click()
  await main.getByRole('button', { name: 'Undo…' }).click()
  await dialog.getByRole('button', { name: 'Undo' }).click()
  await expect(pane).toContainText('A bad line')
  expect(readFileSync(path).equals(bytes)).toBe(true)
})

test('with no DSH, a misplaced file comes first, and Repair all asks about the upgrade and that DSH is stopped', async ({
  sandbox,
  launch,
}) => {
  const old = (id) => eventful({ version: 0, id }).title(id)
  sandbox.session(old('Zeroed'), DAMAGES['zero-tail'](rowsOf(old('Zeroed'))))
  sandbox.session(old('Outdated').event('acme/note', {}, { ignorable: true }))
  const stray = sandbox.file('dsh/sessions/--work-shop--/notes.jsonl', 'Not a log.')
  const app = await launch()
  const { main, table, pane, dialog } = partsOf(app)
  await app.open('Outdated')
  await expect(main).toContainText('DSH will not open this session')
  await app.goTo('Health')
  await expect(main).toContainText(/1 file stops DSH.*Nothing shows which DSH you run/)
  await pane.getByRole('button', { name: 'Set aside…' }).click()
  await dialog.getByRole('button', { name: 'Set aside' }).click()
  await expect(table.getByRole('row')).toHaveCount(3)
  expect(existsSync(stray)).toBe(false)

  const confirm = dialog.getByRole('button', { name: 'Repair all' })
  await main.getByRole('button', { name: 'Repair all…' }).click()
  await expect(confirm).toBeDisabled()
  await dialog.getByRole('checkbox', { name: 'DSH is stopped' }).check()
  await confirm.click()
  await expect(main).toContainText(/Repaired 1 of 2.*Outdated · This repair is for DSH 0.1.5/)
  await main.getByRole('button', { name: 'Repair all…' }).click()
  await dialog.getByRole('checkbox', { name: 'DSH is stopped' }).check()
  await expect(confirm).toBeDisabled()
  await dialog.getByRole('checkbox', { name: /^I run DSH 0.1.5/ }).check()
  await confirm.click()
  await expect(main).toContainText(/DSH should open every log.*Repaired 1 of 1.*The folder \/work\/shop is gone/)

  await main.getByRole('button', { name: 'Undo all…' }).click()
  await dialog.getByRole('checkbox', { name: 'DSH is stopped' }).check()
  await dialog.getByRole('button', { name: 'Undo all' }).click()
  await expect(table.getByRole('row')).toHaveText([/File/, /Outdated/])
  await expect(main).not.toContainText('Repaired 1 of 1')
})

test('the steps for a saved copy stay until it is in place, or is out of date', async ({ sandbox, launch }) => {
  const log = ordinary()
  const early = log.text()
  const path = sandbox.session(log, frame(early))
  const app = await launch()
  const { main, table, pane } = partsOf(app)
  const saveAs = async (name) => {
    await app.answerDialogs(name)
    await pane.getByRole('button', { name: 'Save a copy…' }).click()
  }
  await app.goTo('Health')
  await saveAs(path)
  await expect(pane).toContainText('REPAIR_OUTPUT_INVALID')
  await saveAs(join(sandbox.root, 'early.jsonl.zstd'))
  await expect(main).toContainText('To put it in place')
  appendFileSync(path, frame(log.title('Went on').text().slice(early.length)))
  await expect(main).toContainText('The copy is out of date')
  await expect(pane).toContainText('Went on')

  const copy = join(sandbox.root, 'copy.jsonl.zstd')
  await saveAs(copy)
  await expect(main).toContainText(`Copy ${copy} to ${path}`)
  renameSync(path, join(sandbox.root, 'original'))
  await expect(table).toHaveCount(0)
  await expect(main).toContainText(`Copy ${copy} to ${path}`)
  copyFileSync(copy, path)
  await expect(main).not.toContainText(copy)
})
