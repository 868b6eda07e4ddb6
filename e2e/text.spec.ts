/** No text of a log holds up the window, and none is lost to the bounds that see to that. */
import { expect, test } from './support/app.ts'
import { bash, edit, LogBuilder } from '#testing/log-builder.ts'

const numbered = (word, count) => Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join('')

test('what is past a bound is plain or marked, and the rest of the session is as ever', async ({ sandbox, launch }) => {
  const ragged = `${'|a'.repeat(500)}\n${'|-'.repeat(500)}\n${'a\n'.repeat(400)}`
  sandbox.session(
    new LogBuilder()
      .title('Odd texts')
      .turn('Tabulate.', ragged)
      .turn('Dump it.', bash('cat big', 'x'.repeat(2 ** 25)))
      .turn(
        'Rewrite it.',
        edit('long.txt', '', numbered('new', 900)),
        `${'**Long** and ordinary.\n\n'.repeat(2000)}_End._`,
      ),
  )
  const app = await launch()
  await app.open('Odd texts')
  await expect(app.ledger.getByText('|a|a|a')).toBeAttached()
  await expect(app.ledger.locator('table')).toHaveCount(0)
  await app.ledger.getByText('Tabulate.').click()
  await app.page.keyboard.press('End')
  await expect(app.inspector.locator('em')).toHaveText('End.')
  await expect(app.ledger.getByText('A line is too large to show')).toBeAttached()

  await app.ledger.getByText('long.txt').click()
  const lastLine = app.inspector.locator('[data-sign]').filter({ hasText: 'new 900' })
  await expect(app.inspector).toContainText('new 900')
  await expect(lastLine).toHaveCount(0)
  await app.inspector.getByText('new 900').first().scrollIntoViewIfNeeded()
  await expect(lastLine).toHaveCount(1)
})

test('long output is laid out where it is in sight, opens at its telling line, and is copied whole', async ({
  sandbox,
  launch,
}) => {
  const output = `${'aא b1ع '.repeat(9000)}\n${numbered('before', 900)}Error: the cart is empty\n${numbered('after', 9)}[exit code: 1]`
  sandbox.session(new LogBuilder().title('Mixed').turn('Go.', bash('make cart', output)))
  const app = await launch()
  await app.open('Mixed')
  await app.ledger.getByText('make cart').click()
  const terminal = app.inspector.locator('pre').filter({ hasText: 'before 900' })
  await expect(terminal.locator('strong')).toBeInViewport()
  // Unlike the text of a selection, `innerText` has only what is laid out.
  expect(await terminal.evaluate(({ innerText }) => innerText.length)).toBeLessThan(20_000)
  await terminal.selectText()
  expect(await app.page.evaluate(() => getSelection().toString())).toBe(output)
})
