import { LogBuilder } from '#testing/log-builder.ts'
import { png } from '#testing/pictures.ts'
import { pressSteady } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'

async function choose(app, control, option) {
  await app.page
    .getByRole('button', { name: new RegExp(`^${control}:`) })
    .last()
    .click()
  await app.page.getByRole('menuitemradio', { name: option }).click()
}

test('a command, a model and images reach DSH, and the images outlast a refusal and a restart', async ({
  dsh,
  sandbox,
  launch,
}) => {
  const id = await dsh.session('Work')
  const crashing = await launch()
  let app = crashing
  const box = () => app.composer.getByRole('textbox')
  await app.open('Work')
  await expect(app.composer.getByRole('meter')).toHaveText('context <1%')

  await box().pressSequentially('/pe')
  await expect(app.composer.getByRole('option')).toHaveText([/permission/])
  await box().press('Enter')
  await box().pressSequentially('read-only')
  await box().press('Enter')
  await expect(app.composer.getByRole('button', { name: 'Permissions: Read only' })).toBeVisible()
  await choose(app, 'Permissions', 'Full access')
  await app.page.getByRole('button', { name: 'Keep as it is' }).click()
  await choose(app, 'Permissions', 'Full access')
  await app.page.getByRole('button', { name: 'Widen' }).click()
  await expect(app.ledger).toContainText('Approval policy changed')
  await expect(app.composer).not.toContainText('parked')
  await choose(app, 'Permissions', 'Read only')
  await box().fill('/tmp is full')
  await box().press('Enter')
  await app.composer.getByRole('button', { name: 'Send as text' }).click()
  await expect(app.receipt('/tmp is full')).toContainText('answered')
  expect(dsh.model.prompts.get(id)).toEqual(['Hello.', '/tmp is full'])
  expect((await dsh.logged(id, 'sandbox/mode')).at(-1).data.mode).toBe('read-only')

  await choose(app, 'Model', /Pro/)
  await expect(app.composer.getByRole('button', { name: /^Model: .*Pro/ })).toBeVisible()
  await app.drop(sandbox.file('dropped.png', png()))
  await expect(app.composer.getByRole('img', { name: 'dropped.png' })).toBeVisible()
  await box().fill('Look.')
  await box().evaluate(
    (field, bytes) => {
      const clipboardData = new DataTransfer()
      clipboardData.items.add(new File([new Uint8Array(bytes)], 'pasted.png', { type: 'image/png' }))
      field.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }))
      field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }))
    },
    [...png(0, 0, 255)],
  )
  await expect(app.composer.getByRole('alert')).toContainText('does not support image input')
  await app.dropAt(await box().boundingBox(), [
    sandbox.file('log.jsonl', new LogBuilder().title('Log').turn('A', 'B').text()),
  ])
  await expect(app.title).toHaveText('Log')
  await crashing.kill()

  app = await launch()
  await app.open('Work')
  await expect(box()).toHaveValue('Look.')
  await expect(app.composer.locator('img')).toHaveCount(2)
  await choose(app, 'Model', /Flash/)
  await choose(app, 'Effort', 'Low')
  await box().press('Enter')
  await expect(app.receipt('Look.')).toContainText(/2 images.*answered/)
  await expect(app.composer.locator('img')).toHaveCount(0)
  const { model, output_config: config, messages } = dsh.model.requests.get(id)
  const images = messages.flatMap(({ content }) => content).filter(({ type }) => type === 'image')
  expect([model, config.effort, images.length]).toEqual(['deepseek-flash', 'low', 2])

  // DSH may be back by the time that the line is sent.
  await dsh.kill()
  await expect(app.composer).toContainText('No DSH answers')
  await box().fill('/permission danger-full-access')
  await box().press('Enter')
  await expect(app.page.getByRole('button', { name: 'Keep as it is' })).toBeFocused()
})

test('a session starts as chosen, is retried, answered by Enter and branched, in the smallest window', async ({
  sharedDsh: dsh,
  launch,
}) => {
  const app = await launch({ reads: 'conversation' })
  const { page, composer, conversation } = app
  await page.setViewportSize({ width: 900, height: 560 })
  await app.menu('new-session')
  await page.getByLabel('Folder to work in').fill(dsh.project)
  await choose(app, 'Permissions', 'Read only')
  await page.getByLabel('First message').fill('We are BROKE.')
  await page.keyboard.press('Enter')
  await conversation.getByRole('button', { name: 'Retry' }).click()
  await expect(app.receipt('BROKE')).toHaveText([/failed in turn 2/])
  const [id] = dsh.model.prompts.keys()
  expect((await dsh.logged(id, 'sandbox/mode')).at(-1).data.mode).toBe('read-only')

  await app.send('ASK me.')
  const answer = composer.getByRole('textbox', { name: 'Something else' })
  const box = composer.getByRole('textbox', { name: 'Message this session' })
  await box.fill('A long draft.\n'.repeat(40))
  await answer.fill('Francs')
  for (const name of ['Send', 'Answer'])
    await expect(composer.getByRole('button', { name, exact: true })).toBeInViewport({ ratio: 1 })
  expect((await conversation.boundingBox()).height).toBeGreaterThanOrEqual(280)
  await box.focus()
  await box.dispatchEvent('keydown', { key: 'Escape', isComposing: true })
  await expect(box).toBeFocused()
  await answer.press('Enter')
  await expect(conversation).toContainText(/The tool said: .*Francs/)
  await app.send('ASK again.')
  await pressSteady(composer.getByRole('button', { name: 'Skip' }))
  await expect(app.receipt('ASK again.')).toContainText('answered')

  await conversation.getByRole('button', { name: 'Edit and branch' }).last().click()
  await expect(page.getByRole('dialog')).toContainText('Files are not rewound')
  await expect(page.getByLabel('The prompt')).toHaveValue('ASK again.')
  await page.getByLabel('The prompt').fill('Other words.')
  await page.keyboard.press('Enter')
  await expect(app.title).toHaveText('Other words.')
  await expect(app.receipt('Other words.')).toContainText('answered')
  expect([...dsh.model.prompts.values()].at(-1)).toEqual(['We are BROKE.', 'We are BROKE.', 'ASK me.', 'Other words.'])
})
