import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { vi } from 'vitest'
import { expect, test } from './support/no-window.ts'
import { agentsCommand, write } from './support/running-herdr.ts'
import { CLI } from '#testing/sandbox.ts'

vi.setConfig({ testTimeout: 300_000 })
const eventually = (check) => vi.waitFor(check, { timeout: 60_000 })

function killGroup(id) {
  expect(id).toBeGreaterThan(1)
  process.kill(-Number(id), 'SIGKILL')
}

const SCRIPTS = {
  SUM: () => [['bash', { command: 'echo summed > cart.js; echo new > tax.js; rm README.md' }]],
  HOOK: () => [['bash', { command: 'mkdir .githooks; echo true > .githooks/pre-push' }]],
}

test('agents land asks, refuses with a cause, lands on a branch that has moved, undoes and cleans up', async ({
  sandbox,
  herdr,
}) => {
  const { repo } = herdr
  const agents = (...args) => agentsCommand(sandbox, ...args)
  const land = (...flags) => agents('land', 'one', ...flags)
  const tip = () => herdr.git('rev-parse', 'main').trim()
  herdr.model.scripts = SCRIPTS
  write(join(repo, '.git/hooks/commit-msg'), '#!/bin/sh\ngrep -q ^feat "$1" || { echo No type; exit 1; }\n', 0o755)
  await agents('spawn', 'SUM it', '--name', 'one', '--isolated', '--cwd', repo)
  write(join(repo, 'cart.js'), 'mine\n')
  expect(await land('--yes')).toMatchObject({ code: 'LAND_WOULD_OVERWRITE', detail: 'cart.js' })
  herdr.git('commit', '-qam', 'feat: mine')
  expect(await land('--yes')).toMatchObject({ code: 'LAND_CONFLICT', detail: 'cart.js' })
  herdr.git('revert', '--no-edit', 'HEAD')
  const before = tip()

  const unanswered = sandbox.run('agents', 'land', 'one')
  expect(unanswered.stdout).toMatch(/^one lands on main with a merge commit.*D README.md\n {2}M cart.js\n {2}A tax.js/s)
  expect([unanswered.status, unanswered.stderr]).toEqual([1, expect.stringContaining('Land it? [y/N]')])
  expect(await land('--yes')).toMatchObject({ code: 'LAND_HOOK_FAILED', detail: 'No type' })
  await agents('message', 'one', 'HOOK it', '--wait')
  const flags = ['--yes', '--squash', '-m', 'feat: sum']
  expect(await land(...flags)).toMatchObject({ code: 'LAND_HOOKS_CHANGED', detail: '.githooks/pre-push' })
  expect(tip()).toBe(before)

  expect(await land(...flags, '--accept-hooks')).toEqual({ commit: tip(), branch: 'main' })
  expect(herdr.git('log', '-1', '--format=%s %P')).toBe(`feat: sum ${before}\n`)
  expect(await land('--undo')).toEqual({ commit: before, branch: 'main' })

  const [{ cwd }] = (await agents('list')).agents
  write(join(cwd, 'late.txt'), 'late\n')
  expect(await land('--yes')).toMatchObject({ code: 'LAND_OUTDATED', detail: 'late.txt' })
  expect(await agents('clean-up', 'one', '--yes')).toMatchObject({ detail: expect.stringContaining('late.txt') })
  const { removed } = await agents('clean-up', 'one', '--yes', '--discard-work')
  expect([existsSync(cwd), herdr.git('branch')]).toEqual([false, '* main\n'])
  expect(herdr.git('show', `${removed[0].kept[0]}:tax.js`)).toBe('new\n')
})

test('a landing that is killed at any step is whole or leaves no trace, and costs the user nothing', async ({
  sandbox,
  herdr,
}) => {
  const { repo, home } = herdr
  const agents = (...args) => agentsCommand(sandbox, ...args)
  const read = (name) => readFileSync(join(repo, name), 'utf8')
  // It stops at the step that the test names, and says which process group it is in.
  const pause = join(home, 'pause')
  const waits = 'ps -o pgid= -p $$ > ~/g; mv ~/g ~/group; while [ -e ~/"at-$1" ]; do sleep 0.05; done'
  write(pause, `#!/bin/sh\n[ -e ~/"at-$1" ] || exit 0\n${waits}\n`, 0o755)
  write(join(repo, '.git/hooks/pre-commit'), `#!/bin/sh\n${pause} hook\n`, 0o755)
  write(join(repo, '.git/hooks/reference-transaction'), `#!/bin/sh\n${pause} $1\n`, 0o755)
  write(join(repo, '.git/info/attributes'), 'tax.js filter=slow\n')
  herdr.git('config', 'filter.slow.smudge', `${pause} files; cat`)
  herdr.model.scripts = SCRIPTS
  await agents('spawn', 'SUM it', '--name', 'one', '--isolated', '--cwd', repo)
  write(join(repo, 'mine.txt'), 'staged\n')
  herdr.git('add', 'mine.txt')
  write(join(repo, 'mine.txt'), 'mine\n')
  const state = () => [herdr.git('log', '--format=%s'), herdr.git('status', '--porcelain'), read('mine.txt')]
  const untouched = ['Begin\n', 'AM mine.txt\n', 'mine\n']
  const landed = untouched.with(0, 'SUM it\nBegin\n')

  async function killAt(step, { gitToo }, ...flags) {
    write(join(home, `at-${step}`), '')
    const args = [CLI, 'agents', 'land', 'one', '--yes', ...flags]
    const command = spawn(process.execPath, args, { env: sandbox.env, detached: true, stdio: 'ignore' })
    const group = await eventually(() => Number(readFileSync(join(home, 'group'), 'utf8')))
    killGroup(command.pid)
    await once(command, 'exit')
    if (gitToo) killGroup(group)
    for (const name of [`at-${step}`, 'group']) rmSync(join(home, name))
  }
  /** git's own locks are left for the user to remove. */
  async function unlock() {
    for (const lock of (await agents('land', 'one')).detail.split(', ')) rmSync(lock)
    await agents('land', 'one')
  }

  await killAt('hook', { gitToo: false })
  expect(state()).toEqual(untouched)

  // As in a power cut: with some of the files written, and with all of them but not the branch.
  for (const step of ['files', 'prepared']) {
    await killAt(step, { gitToo: true })
    expect(read('cart.js')).toBe('summed\n')
    await unlock()
    expect(state()).toEqual(untouched)
  }

  await killAt('files', { gitToo: false })
  await eventually(() => expect(state()).toEqual(landed))
  expect(await agents('land', 'one', '--yes')).toEqual({
    commit: herdr.git('rev-parse', 'main').trim(),
    branch: 'main',
  })

  await killAt('prepared', { gitToo: true }, '--undo')
  await unlock()
  expect(state()).toEqual(landed)
  await agents('land', 'one', '--undo')
  expect(state()).toEqual(untouched)
})
