import { execFileSync } from 'node:child_process'
import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sandbox } from '#testing/reading.ts'
import { HERE } from '../machine.ts'
import { diffOf } from './diff.ts'
import { baselineOf, repositoryOf } from './repository.ts'
import { addWorktree, removeWorktree, unmergedWork } from './worktree.ts'

function repository(...names) {
  const box = sandbox()
  const cwd = join(box.root, 'repo')
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', ...args], { cwd, env: box.env })
  for (const name of names) box.file(`repo/${name}`, 'one\n')
  git('init', '-q')
  git('add', '.')
  return { box, cwd, git }
}

test('a folder is in a repository, in one without a commit, or in none', async () => {
  const { box, cwd, git } = repository('src/a')
  expect(await repositoryOf(HERE, box.root)).toMatchObject({ kind: 'failed', detail: expect.stringContaining('git') })
  expect(await repositoryOf(HERE, cwd)).toEqual({ kind: 'no-commit' })
  git('commit', '-m', 'Begin')
  expect(await repositoryOf(HERE, join(cwd, 'src'))).toMatchObject({ kind: 'repository', repo: cwd, inside: 'src/' })
})

test('a worktree tells what it alone has, and goes with that only by force', async () => {
  const { box, cwd, git } = repository('a')
  git('commit', '-m', 'Begin')
  const worktree = { repo: cwd, branch: 'dsh/t1', path: join(box.root, 'tree') }
  expect(await addWorktree(HERE, worktree)).toEqual({ kind: 'added' })
  expect(await addWorktree(HERE, worktree)).toMatchObject({ kind: 'failed' })
  expect(await unmergedWork(HERE, worktree)).toEqual({ kind: 'none' })

  git('-C', worktree.path, 'commit', '--allow-empty', '-m', 'More')
  box.file('tree/new', '')
  expect(await unmergedWork(HERE, worktree)).toEqual({ kind: 'unmerged', commits: 1, files: 1 })
  expect(await removeWorktree(HERE, worktree, false)).toMatchObject({ kind: 'failed' })
  expect(await removeWorktree(HERE, worktree, true)).toEqual({ kind: 'removed' })
  expect(await removeWorktree(HERE, worktree, true)).toEqual({ kind: 'already-gone' })
})

test('the diff has committed, new and oddly named files, and sets apart what was dirty', async () => {
  const { box, cwd, git } = repository('kept', 'committed', 'dirty "商"')
  git('commit', '-m', 'Begin')
  appendFileSync(join(cwd, 'dirty "商"'), 'mine\n')
  const task = { cwd, artifactDir: box.root, baseline: (await baselineOf(HERE, cwd)).baseline }

  box.file('repo/committed', '-- two\n')
  git('commit', '-m', 'Change', 'committed')
  box.file('repo/new folder/a\tb', 'diff --git a/x b/x\n')
  expect((await diffOf(HERE, task, 10_000)).changes.files).toMatchObject([
    {
      path: 'committed',
      dirtyAtStart: false,
      lines: [
        { sign: '-', text: 'one' },
        { sign: '+', text: '-- two' },
      ],
    },
    { path: 'dirty "商"', dirtyAtStart: true, added: 1 },
    { path: 'new folder/a\tb', untracked: true, lines: [{ sign: '+', text: 'diff --git a/x b/x' }] },
  ])
  expect((await diffOf(HERE, task, 100)).changes).toMatchObject({ truncated: true, files: { length: 3 } })
})
