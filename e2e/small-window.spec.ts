import { bash, LogBuilder } from '#testing/log-builder.ts'
import { change, red } from '#testing/trouble.ts'
import { expect, test } from './support/app.ts'

const WHOLE = { ratio: 1 }

test('the smallest window keeps the folder, the failures with how they ended, names and reasons', async ({
  sandbox,
  launch,
}) => {
  const title = `Billing ${'and all that goes with it, '.repeat(6)}again`
  const log = new LogBuilder().title(title).turn('Test it.', red(), bash('npm test'), 'Done.')
  sandbox.session(log.event('plugin/unheard-of'))
  const app = await launch()
  const main = app.page.getByRole('main')
  await app.open(title)
  await app.page.setViewportSize({ width: 900, height: 560 })
  await main.getByRole('radio', { name: /Failures/ }).click()
  await main.getByRole('row', { name: 'npm test' }).click()
  await expect(app.inspector).toBeVisible()
  await expect(main.getByText('shop', { exact: true })).toBeInViewport(WHOLE)
  await expect(main.getByRole('treegrid').getByText('passed later')).toBeInViewport(WHOLE)

  await app.goTo('Usage')
  await main.getByRole('radio', { name: 'Session' }).click()
  await expect
    .poll(async () => (await main.getByRole('gridcell', { name: 'Billing' }).boundingBox()).width)
    .toBeGreaterThan(250)

  await app.goTo('Health')
  await expect(main.getByRole('row', { name: 'Billing' }).getByText(/event/)).toBeInViewport()
})

test('a line of steps that is too long for the smallest window keeps its failure in sight', async ({
  sandbox,
  launch,
}) => {
  const folder = 'a-folder-with-a-long-name/'.repeat(6)
  const refused = {
    ...change(`${folder}tax.js`),
    output: 'Error: old_string was not found',
    error: true,
    meta: undefined,
  }
  const log = new LogBuilder()
    .title('Long names')
    .turn('Change it.', refused, bash('ls'), 'No luck.')
    .turn('Test it.', change(`${folder}cart.js`), red(), 'It fails.')
  sandbox.session(log)
  const app = await launch({ reads: 'conversation' })
  await app.open('Long names')
  await app.page.setViewportSize({ width: 900, height: 560 })
  const marks = app.conversation.getByText('(failed)')
  await expect(marks).toHaveCount(2)
  for (const mark of await marks.all()) await expect(mark).toBeInViewport(WHOLE)
  await expect(app.conversation.getByText('ran 1 command').last()).toBeInViewport(WHOLE)
})
