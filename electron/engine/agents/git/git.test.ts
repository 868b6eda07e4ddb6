import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sandbox } from '#testing/reading.ts'
import { HERE } from '../machine.ts'
import { repositoryOf } from './repository.ts'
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
