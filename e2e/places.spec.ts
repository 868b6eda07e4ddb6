import { appendFileSync, utimesSync } from 'node:fs'
import type { Locator } from '@playwright/test'
import { expect, test, type App } from './support/app.ts'
import { bash, LogBuilder, subagent } from '#testing/log-builder.ts'
import { ordinary } from '#testing/sessions.ts'

/** Turns whose answers are from one line to several screens long. */
function addTurns(log: LogBuilder, count: number): LogBuilder {
  for (let turn = 0; turn < count; turn++) {
    const answer = Array.from({ length: 1 + ((turn * 7) % 30) }, (_, line) => `Line ${line}.`).join('\n\n')
    log.turn(`Prompt ${turn}`, bash(`check ${turn}`, `${'output\n'.repeat(12)}[exit code: 1]`), answer)
  }
  return log
}

/** The row at the top of a list, and how far it is scrolled out. */
function topOf(list: Locator): Promise<string> {
  return list.evaluate((element) => {
    const { top } = element.getBoundingClientRect()
    const row = [...element.querySelectorAll('[data-index]')].find(
      (one) => one.getBoundingClientRect().bottom > top + 3,
    )
    return `${row?.getAttribute('data-index')} ${Math.round((top - (row?.getBoundingClientRect().top ?? 0)) / 4)}`
  })
}

/** Scrolls, and returns where the list has come to rest. */
async function wheel({ page }: App, list: Locator, byPx: number): Promise<string> {
  const seen = [await topOf(list)]
  await list.hover()
  await page.mouse.wheel(0, byPx)
  await expect(async () => {
    seen.push(await topOf(list))
    expect(seen.slice(-3)).toEqual(Array(3).fill(seen.at(-1)))
    expect(seen.at(-1)).not.toMatch(new RegExp(`^undefined|^${seen[0]}$`))
  }).toPass({ intervals: [100] })
  return seen.at(-1)!
}

test('Back, Forward and returning to a screen show the same view', async ({ sandbox, launch }) => {
  const parent = addTurns(new LogBuilder({ id: 'parent' }).title('Parent'), 150)
  parent.start('Ask for help.').step(subagent('child', 'Helper'))
  sandbox.session(parent.child('child', 'Helper'))
  sandbox.session(addTurns(parent, 150))
  const app = await launch()
  const { page, ledger } = app
  const find = page.getByRole('searchbox', { name: 'Find' })
  const picture = (): Promise<string> => page.locator('canvas').evaluate((it: HTMLCanvasElement) => it.toDataURL())

  await app.open('Parent')
  await app.list.getByText('1 subagent').click()
  await app.list.getByText('Helper').click()
  await page.getByRole('button', { name: 'Parent', exact: true }).click()
  await expect(app.selectedRow).toContainText('Helper')
  await expect(app.selectedRow).toBeInViewport()

  await find.fill('check 77')
  await expect(app.selectedRow).toContainText('check 77')
  await app.inspector.getByRole('radio', { name: 'Raw' }).click()
  for (const key of 'wwwddddd') await page.keyboard.press(key)
  const top = await wheel(app, ledger, 9000)
  const zoomed = await picture()
  const expectSameView = async (): Promise<void> => {
    await expect(find).toHaveValue('check 77')
    await expect(app.inspector.getByRole('radio', { name: 'Raw' })).toBeChecked()
    await expect(app.inspector).toContainText('check 77')
    await expect.poll(async () => (await picture()) === zoomed).toBe(true)
    await expect.poll(() => topOf(ledger)).toBe(top)
  }

  await app.goTo('Failures')
  const occurrences = page.getByRole('grid', { name: 'Occurrences' })
  await page.getByRole('searchbox').fill('check')
  const topOccurrence = await wheel(app, occurrences, 1500)
  await app.goTo('Sessions')
  await expectSameView()

  await app.list.getByText('Helper').click()
  await page.getByRole('button', { name: 'Tools only' }).click()
  await app.menu('back')
  await expectSameView()
  await app.menu('forward')
  await expect(page.getByRole('button', { name: 'Tools only', pressed: true })).toBeVisible()

  await app.goTo('Failures')
  await expect(page.getByRole('searchbox')).toHaveValue('check')
  await expect.poll(() => topOf(occurrences)).toBe(topOccurrence)
})

test('a live session that was left at its tail is at its tail, and one that was not stays put', async ({
  sandbox,
  launch,
}) => {
  const log = addTurns(new LogBuilder().title('Live'), 40).start('Go on.')
  const path = sandbox.session(log, Buffer.concat(log.takeFrames()))
  // A log counts as live while it is being written to.
  using _writing = setInterval(() => utimesSync(path, new Date(), new Date()), 300)
  const app = await launch()
  const writeWhileAway = async (text: string): Promise<void> => {
    await app.goTo('Inbox')
    appendFileSync(path, Buffer.concat(addTurns(log, 5).start(text).takeFrames()))
    await app.goTo('Sessions')
  }
  await app.open('Live')
  await expect(app.ledger.getByText('Go on.')).toBeInViewport()
  await writeWhileAway('The new end.')
  await expect(app.ledger.getByText('The new end.')).toBeInViewport()

  const top = await wheel(app, app.ledger, -3000)
  await writeWhileAway('A later end.')
  await expect(app.page.getByText('53 turns', { exact: true })).toBeVisible()
  await expect.poll(() => topOf(app.ledger)).toBe(top)
})

test('Back to a removed import says that it is gone, until it is imported again', async ({ sandbox, launch }) => {
  const file = sandbox.file('shared.jsonl', ordinary().text())
  const app = await launch({ files: [file] })
  await app.page.getByRole('button', { name: 'Remove import' }).click()
  await app.page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click()
  await expect(app.list).toBeHidden()
  await app.menu('back')
  await expect(app.page.getByRole('button', { name: 'Try again' })).toBeVisible()
  await expect(app.page.getByText('Fix the total')).toHaveCount(0)
  await app.drop(file)
  await expect(app.title).toHaveText('Fix the total')
})
