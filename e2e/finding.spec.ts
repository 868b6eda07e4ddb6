import { bash, LogBuilder } from '#testing/log-builder.ts'
import { expect, test } from './support/app.ts'

/** The line that holds the current match, if that match can be seen. */
function seenMatch({ page }) {
  return page.evaluate(() => {
    const [match] = CSS.highlights.get('find-current')
    if (!match) return undefined
    const { startContainer: node, startOffset: at } = match
    const range = new Range()
    range.setStart(node, at)
    range.setEnd(match.endContainer, match.endOffset)
    const { x, y, height } = range.getBoundingClientRect()
    if (!document.elementFromPoint(x + 1, y + height / 2)?.contains(node)) return undefined
    return node.data.slice(node.data.lastIndexOf('\n', at) + 1).split('\n')[0]
  })
}

test('a hit and find bring the match itself into view, and mark only the log', async ({ sandbox, launch }) => {
  const lines = Array.from({ length: 900 }, (_, at) => `line ${at + 1} ${at === 297 ? 'ECONNREFUSED' : 'turned'}`)
  const call = bash('make', `${lines.join('\n')}\n[exit code: 2]`)
  const described = { ...call, args: { ...call.args, description: 'Build the quince' } }
  sandbox.session(new LogBuilder().title('Long output').turn('Is it refused?', described, 'It turned out badly.'))
  const app = await launch()
  const { page } = app
  await expect(app.listed('Long output')).toBeVisible()

  await page.keyboard.press('ControlOrMeta+k')
  await page.getByRole('combobox', { name: /Search all/ }).fill('refused')
  await expect(page.getByRole('option', { name: /refused/i })).toHaveCount(2)
  await page.getByRole('dialog').getByRole('button', { name: 'Failed' }).click()
  await expect(page.getByRole('option', { name: /refused/i })).toHaveCount(1)
  await page.getByRole('option', { name: /refused/i }).click()
  await expect.poll(() => seenMatch(app)).toBe('line 298 ECONNREFUSED')

  const find = page.getByRole('searchbox')
  await find.fill('turn')
  await expect(page.getByText('1 of 900')).toBeVisible()
  await find.press('Shift+Enter')
  await expect(page.getByText('900 of 900')).toBeVisible()
  await find.press('Shift+Enter')
  await expect.poll(() => seenMatch(app)).toBe('line 900 turned')
  const marked = () => [...CSS.highlights.get('find')].map((range) => range.startContainer.data)
  expect(await page.evaluate(marked)).not.toContain('Turn 1')

  const tools = page.getByRole('main').getByText('Tools only')
  await tools.click()
  await expect(page.getByText('899 of 899')).toBeVisible()
  await find.fill('quince')
  await app.inspector.getByRole('button', { name: 'The match is under Arguments' }).click()
  await expect.poll(() => seenMatch(app)).toContain('quince')
  await expect(app.ledger).not.toContainText('badly')
})
