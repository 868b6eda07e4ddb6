import { existsSync, readFileSync, statSync, truncateSync } from 'node:fs'
import { join } from 'node:path'
import { pressSteady } from './support/press.ts'
import { expect, test } from './support/running-dsh.ts'

async function askAside(app, question) {
  await app.more('Ask on the side')
  await app.page.keyboard.type(question)
  await app.page.keyboard.press('Enter')
}

test('a side thread sees its parent at work in the first turn, runs nothing of its, and changes nothing', async ({
  sharedDsh: dsh,
  launch,
}) => {
  const id = await dsh.blank('Main')
  await dsh.prompt(id, 'Go SLOW.')
  await dsh.logged(id, 'job/registered')
  const app = await launch()
  await app.open('Main')
  await expect(app.ledger).toContainText('until [ -e go ]')
  const before = readFileSync(dsh.logOf(id))

  await askAside(app, 'Can you WRITE?')
  await expect(app.title).toHaveText('Side: Can you WRITE?')
  await expect(app.receipt('Can you WRITE?')).toContainText('answered')
  await expect(app.listed('Side: ')).toHaveAttribute('aria-level', '3')
  await expect(app.listed('Side: ')).toContainText('side thread')
  expect(existsSync(join(dsh.project, 'written.txt'))).toBe(false)
  const [, prompts] = [...dsh.model.prompts].find(([other]) => other !== id)
  expect(prompts).toEqual(['Go SLOW.', expect.stringMatching(/^Side conversation boundary.*\n\nCan you WRITE\?$/)])
  expect(readFileSync(dsh.logOf(id)).equals(before)).toBe(true)

  await app.send('ESCALATE.')
  await expect(app.composer.getByRole('article')).toContainText('This session is read-only')
  await pressSteady(app.composer.getByRole('button', { name: 'Reject', exact: true }))
  await expect(app.receipt('ESCALATE.')).toContainText('answered')

  // What waits in the parent at the cut is copied into a fork, which would run it.
  await dsh.prompt(id, 'ESCALATE in the parent.')
  await dsh.prompt(id, 'WRITE, says the parent.')
  dsh.go()
  await app.open('Main')
  await expect(app.composer.getByRole('button', { name: 'Allow once' })).toBeVisible()
  await askAside(app, 'Why wait?')
  await expect(app.receipt('Why wait?')).toContainText('answered')
  expect([...dsh.model.prompts.values()].flat()).not.toContain('WRITE, says the parent.')
})

test('a side thread is read-only for every message, whatever DSH has lost or been told', async ({
  dsh,
  linkTo,
  sandbox,
  launch,
}) => {
  const parent = await dsh.session('Main')
  const link = await linkTo(dsh)
  const app = await launch()
  await app.open('Main')
  let [side, forkedBytes] = []
  link.before['session/rename'] = async () => {
    side = (await dsh.list()).find(({ sessionId }) => sessionId !== parent).sessionId
    await dsh.logged(side, 'session/end-seed')
    forkedBytes = statSync(dsh.logOf(side)).size
  }
  link.before['session/prompt'] = async () => {
    expect((await dsh.logged(side, 'sandbox/mode')).at(-1).data.mode).toBe('read-only')
    await dsh.kill()
    // As after a power cut: the title and the permission are gone from the disk.
    truncateSync(dsh.logOf(side), forkedBytes)
    return { drop: 'request' }
  }
  await askAside(app, 'Can you WRITE?')
  await expect(app.receipt('Can you WRITE?')).toContainText('unconfirmed')
  link.before = {}
  await dsh.start()
  await pressSteady(app.receipt('Can you WRITE?').getByRole('button', { name: 'Send again' }))
  await expect(app.receipt('Can you WRITE?')).toContainText('answered')

  await dsh.command(side, '/permission workspace-write')
  await dsh.logged(side, 'command/done', 2)
  expect(await sandbox.runAsync('send', side, 'Now WRITE.', '--wait')).toMatchObject({ status: 0 })
  expect(await dsh.logged(side, 'tool/result')).toMatchObject(
    [1, 2].map(() => ({ data: { message: { isError: true } } })),
  )
  expect(existsSync(join(dsh.project, 'written.txt'))).toBe(false)
})
