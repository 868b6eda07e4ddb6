import { expect, test } from './support/running-dsh.ts'

test('an answer shows as it is written, also to a latecomer and in a subagent, and only once when it is logged', async ({
  sharedDsh: dsh,
  linkTo,
  launch,
}) => {
  await dsh.session('Bystander')
  const id = await dsh.session('Writer')
  const link = await linkTo(dsh)
  const app = await launch()
  const answer = (text) => app.ledger.getByRole('row').filter({ hasText: text })
  const dictate = async (text) => {
    await expect.poll(() => dsh.model.dictation?.writable).toBe(true)
    dsh.model.dictation.write(text)
  }
  await app.open('Bystander')
  await app.open('Writer')
  expect(link.calls).not.toContain('session/follow')

  await app.send('DICTATE a letter.')
  await dictate('Dear **reader**, ')
  await expect(answer('Dear reader,')).toHaveAttribute('aria-busy', 'true')
  await app.open('Bystander')
  await dictate('the totals are right.\n\n')
  await app.open('Writer')
  await dictate(`${'A line.\n\n'.repeat(60)}Yours.`)
  await expect(answer('Dear reader, the totals are right.').getByText('Yours.')).toBeInViewport()
  dsh.model.dictation.end()
  await expect(answer('Dear reader')).toHaveAttribute('aria-selected', 'false')
  await expect(answer('Dear reader')).toHaveCount(1)

  await dsh.tool(id, 'subagent', { description: 'Scribe', prompt: 'DICTATE a note.' })
  await dictate('A note, so far')
  await app.ledger.getByRole('button', { name: 'Open Scribe' }).click()
  await expect(answer('A note, so far')).toHaveAttribute('aria-busy', 'true')
})
