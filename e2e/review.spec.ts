import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { test as base, expect } from './support/app.ts'
import { seriousFaults } from './support/axe.ts'
import { agentsCommand, herdr as herdrFixture, write } from './support/running-herdr.ts'

const test = base.extend({ herdr: herdrFixture })

const TAX = `export function taxOf(lines, rate) {
  let tax = 0
  for (const line of lines) tax += Math.floor(line.cents * rate)
  return tax
}
`

function screenOf({ page }) {
  const review = page.getByRole('main', { name: 'Review' })
  const lines = review.getByRole('grid')
  return { review, lines, cursor: lines.locator('[data-cursor]'), keys: page.keyboard }
}

async function openReview(app) {
  await app.goTo('Agents')
  await app.page.getByRole('treeitem').filter({ hasText: 'one' }).click()
  await app.page.getByRole('radio', { name: 'Review' }).click()
}

test('a review is read by keyboard, its comments outlive a kill and reach the agent, and what changed since shows', async ({
  sandbox,
  herdr,
  launch,
}) => {
  const heading = Array.from({ length: 10 }, (_, at) => `// Rule ${at + 1}\n`).join('')
  write(join(herdr.repo, 'tax.js'), heading + TAX)
  herdr.git('add', '.')
  herdr.git('commit', '-qm', 'Add the tax')
  const table = `seq 10000 | sed 's/.*/export const rate& = { cents: &, name: "rate" }/' >zones.js`
  herdr.model.scripts = {
    reviewed: () => [['bash', { command: `sed -i 's/return tax/return tax || 0/' tax.js` }]],
    ROUND: () => [['bash', { command: `sed -i s/floor/round/ tax.js; ${table}` }]],
  }
  const { taskId } = await agentsCommand(
    sandbox,
    'spawn',
    'ROUND the tax',
    '--name',
    'one',
    '--cwd',
    herdr.repo,
    '--isolated',
  )
  let app = await launch()
  await openReview(app)
  let { review, lines, cursor, keys } = screenOf(app)
  await expect(lines.locator('[data-changed]')).toHaveText(['floor', 'round'])
  await expect(lines.getByText('function', { exact: true })).toHaveAttribute('style', /color/)
  await lines.getByRole('button', { name: '9 unchanged lines' }).click()
  await expect(lines.getByRole('row').first()).toHaveText('11 // Rule 1')

  await keys.press('n')
  await expect(cursor).toContainText(/^13-.*floor/)
  await keys.press('u')
  await expect(cursor).toContainText(/^13-.*floor.*13\+.*round/)
  await keys.press('c')
  await keys.type('A refund is <b>negative</b>.')
  await keys.press('Enter')
  await expect(cursor.getByRole('article')).toContainText('A refund is <b>negative</b>.Not sent yet')
  expect(await seriousFaults(app.page)).toEqual([])

  await keys.press('n')
  await expect(cursor).toContainText('rate1 =')
  await keys.press('End')
  await expect(cursor).toContainText('rate10000 =')
  await expect(cursor.getByText('export')).toHaveAttribute('style', /color/)
  expect(await lines.getByRole('row').count()).toBeLessThan(100)
  await keys.press('Enter')
  await keys.type('Too many')
  await expect(cursor.getByRole('article')).toBeInViewport({ ratio: 1 })
  await expect
    .poll(() => readFileSync(join(sandbox.env.HOME, '.dsh/herdr/tasks', taskId, 'review.json'), 'utf8'))
    .toContain('Too many')
  await app.kill()

  app = await launch()
  ;({ review, lines, cursor, keys } = screenOf(app))
  await app.forgetPlace()
  await openReview(app)
  await app.page.reload()
  await review.getByRole('button', { name: 'Send 2 comments' }).click()
  const dialog = app.page.getByRole('dialog')
  await expect(dialog).toContainText(/tax\.js:13.*A refund.*zones\.js:10000.*Too many/)
  const reviewed = await review.getAttribute('data-snapshot')
  await keys.press('Enter')
  await expect(dialog).toBeHidden()
  await expect(review.getByRole('status')).toContainText('1 file has changed since you opened this.', {
    timeout: 40_000,
  })
  await expect(review).toHaveAttribute('data-snapshot', reviewed)
  await expect(lines).not.toContainText('tax || 0')
  expect(herdr.model.latest.prompt).toMatch(/tax\.js:13\n> for .*round.*A refund.*zones\.js:10000.*Too many/s)

  await keys.press('r')
  await expect(review.getByRole('button', { name: 'Changes to show' })).toHaveText('Since your last review')
  await expect(lines.locator('[data-sign="+"]')).toHaveText(['14+  return tax || 0'])
  await expect(lines.getByRole('row').filter({ hasText: 'Math.round' })).toContainText('Sent in your last review')
  await expect(review.getByRole('button', { name: /^Send/ })).toBeHidden()
  await expect(review).not.toHaveAttribute('data-snapshot', reviewed)

  // A round that ends before the user's eyes does not wait for them in the Inbox.
  await expect(review.getByRole('radiogroup', { name: 'Attempts' })).toContainText('completed', { timeout: 40_000 })
  await expect(app.page.getByRole('navigation').getByRole('button', { name: 'Inbox' })).toHaveText('Inbox')
})
