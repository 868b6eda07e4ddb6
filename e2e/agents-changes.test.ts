import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { agentsCommand, RunningHerdr, write } from './support/running-herdr.ts'
import { Sandbox } from '#testing/sandbox.ts'

vi.setConfig({ testTimeout: 150_000 })

test('work of the user that the real pi destroys is named and restored, and edits between rounds stay theirs', async () => {
  const sandbox = new Sandbox()
  const herdr = await new RunningHerdr(sandbox).setUp()
  onTestFinished(() => herdr.tearDown().then(() => sandbox.remove()))
  sandbox.herdr = { PATH: '/usr/bin:/bin' }
  const agents = (...args) => agentsCommand(sandbox, ...args)
  const put = (name, text, mode) => write(join(herdr.repo, name), text, mode)
  const read = (name) => readFileSync(join(herdr.repo, name), 'utf8')
  const shell = (command) => () => [['bash', { command }]]
  herdr.model.scripts = {
    WRECK: shell('echo theirs > cart.js; git -c core.hooksPath=none checkout README.md; rm notes.txt'),
    SECOND: shell('echo two > second.txt'),
    THIRD: shell('echo three > third.txt'),
  }
  for (const name of ['cart.js', 'README.md', 'notes.txt']) put(name, `my ${name}\n`)
  put('.git/hooks/post-index-change', '#!/bin/sh\ntouch ~/hook-ran\n', 0o755)

  const first = await agents('spawn', 'WRECK it', '--name', 'one', '--cwd', herdr.repo)
  expect(first.files).toEqual(['README.md', 'cart.js', 'notes.txt'])
  expect(first.warnings).toEqual([expect.stringMatching(/overwritten.*README.md, cart.js, notes.txt/)])
  expect(existsSync(join(herdr.home, 'hook-ran'))).toBe(false)

  put('between.txt', 'mine\n')
  await agents('message', 'one', 'SECOND step', '--wait')
  expect((await agents('result', 'one')).files).toEqual([...first.files, 'second.txt'])

  put('before-typing.txt', 'mine\n')
  await herdr.run('agent', 'prompt', 'one', 'THIRD step')
  await vi.waitFor(
    async () => expect(await agents('result', 'one')).toMatchObject({ finalMessage: 'Done with: THIRD step' }),
    { timeout: 30_000 },
  )
  expect((await agents('result', 'one')).files).toEqual([...first.files, 'second.txt', 'third.txt'])

  herdr.git('gc', '--quiet', '--prune=now')
  const { restored } = await agents('restore', 'one', 'cart.js', 'README.md', 'notes.txt')
  expect(first.files.map(read)).toEqual(first.files.map((name) => `my ${name}\n`))
  expect(readFileSync(restored[0].keptPath, 'utf8')).toBe('theirs\n')
  expect((await agents('result', 'one')).warnings.join()).not.toContain('overwritten')
  await agents('restore', 'one', 'cart.js', '--undo')
  expect(read('cart.js')).toBe('theirs\n')
  expect(await agents('restore', 'one', 'between.txt')).toMatchObject({ code: 'VALIDATION_ERROR' })
})
