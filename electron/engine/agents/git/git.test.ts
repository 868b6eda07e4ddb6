import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sandbox } from '#testing/reading.ts'
import { HERE } from '../machine.ts'
import { repositoryOf } from './repository.ts'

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
