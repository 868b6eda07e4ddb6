import { execFileSync, spawnSync } from 'node:child_process'
import { existsSync, rmSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { sandbox } from '#testing/reading.ts'
import { HERE } from '../machine.ts'
import { addWorktree, inspectWorktree, removeWorktree } from './worktree.ts'

const IDENTITY = ['-c', 'user.name=T', '-c', 'user.email=t@example.invalid', '-c', 'protocol.file.allow=always']

async function setUp(machine = HERE) {
  const box = sandbox()
  const git = (folder, ...args) =>
    execFileSync('git', [...IDENTITY, '-C', join(box.root, folder), ...args], { env: box.env, stdio: 'pipe' })
      .toString()
      .trim()
  const commit = (folder, name, text = name) => {
    box.file(`${folder}/${name}`, text)
    git(folder, 'add', '.')
    git(folder, 'commit', '-m', `Write ${name}`)
    return git(folder, 'rev-parse', 'HEAD')
  }
  const init = (folder) => {
    git('.', 'init', '-b', 'main', folder)
    return commit(folder, 'a')
  }
  init('repo')
  commit('repo', '.gitignore', '.env*\ndata/\n')
  const worktree = { repo: join(box.root, 'repo'), branch: 'dsh/t1', path: join(box.root, 'tree') }
  await addWorktree(machine, worktree)
  const loss = async () => (await inspectWorktree(machine, worktree)).loss
  const remove = async () =>
    removeWorktree(machine, worktree, await inspectWorktree(machine, worktree), join(box.root, 'kept'))
  return { box, git, commit, init, worktree, loss, remove }
}

describe.each([
  ['here', HERE],
  ['through a shell, as on another machine', { ...HERE, isHere: false }],
])('%s', (_name, machine) => {
  test('changed, new, ignored and hidden files are named, and folders with their sizes', async () => {
    const { box, git, commit, worktree, loss } = await setUp(machine)
    expect(await loss()).toMatchObject({ paths: [], commits: [], unfinished: undefined })
    commit('tree', 'hidden')
    git('tree', 'update-index', '--assume-unchanged', 'hidden')
    rmSync(join(worktree.path, 'a'))
    for (const name of ['.env', 'data/results.csv', 'data/deep/more', '新 "folder"/.env', '新 "folder"/b', 'hidden'])
      box.file(`tree/${name}`, '12345')
    expect((await loss()).paths.map(({ path, kind, bytes }) => [path, kind, bytes])).toEqual([
      ['a', 'deleted', 0],
      ['新 "folder"/', 'new', 10],
      ['.env', 'ignored', 5],
      ['data/', 'ignored', 10],
      ['hidden', 'changed', 5],
    ])
  })

  test('an ignored file that the main checkout has too is no loss, unless that is a link to it', async () => {
    const { box, worktree, loss } = await setUp(machine)
    for (const name of ['.env', '.env.other', 'data/x'])
      for (const folder of ['repo', 'tree']) box.file(`${folder}/${name}`, 'same')
    box.file('tree/.env.other', 'SAME')
    symlinkSync(box.file('tree/.env.linked', 'only'), join(worktree.repo, '.env.linked'))
    expect((await loss()).paths.map(({ path }) => path)).toEqual(['.env.linked', '.env.other'])
  })
})

test('a file that only the index still has is named', async () => {
  const { box, git, loss } = await setUp()
  const path = box.file('tree/staged', 'work')
  git('tree', 'add', 'staged')
  rmSync(path)
  expect((await loss()).paths).toMatchObject([{ path: 'staged' }])
})

test('the stamp holds while nothing changes, and not once a named folder has gained a file', async () => {
  const { box, loss } = await setUp()
  box.file('tree/data/one', '')
  const { stamp } = await loss()
  expect((await loss()).stamp).toBe(stamp)
  box.file('tree/data/two', '')
  expect((await loss()).stamp).not.toBe(stamp)
})

test('a huge folder is counted only in part, and says so', async () => {
  const { box, worktree, loss } = await setUp()
  box.file('tree/data/0', '')
  execFileSync('sh', ['-c', 'seq 20001 | xargs touch'], { cwd: join(worktree.path, 'data') })
  expect((await loss()).paths).toMatchObject([{ path: 'data/', isLarger: true }])
}, 30_000)

test('commits on a detached HEAD get a branch, also those that it has left behind, but not an amended one', async () => {
  const { git, commit, worktree, loss, remove } = await setUp()
  commit('tree', 'amended')
  git('tree', 'commit', '--amend', '-m', 'On the branch')
  const ids = ['left', 'current'].map((name) => (git('tree', 'checkout', '--detach', 'dsh/t1'), commit('tree', name)))
  expect(Object.fromEntries((await loss()).commits.map(({ subject, isDetached }) => [subject, isDetached]))).toEqual({
    'On the branch': false,
    'Write left': true,
    'Write current': true,
  })
  const { branches } = await remove()
  expect(new Set(branches.map((name) => git('repo', 'rev-parse', name)))).toEqual(new Set(ids))
  expect(await inspectWorktree(HERE, worktree)).toEqual({ kind: 'already-gone' })
})

test.each(['rebase', 'merge'])('a %s under way is named, and the work that it set aside is kept', async (verb) => {
  const { box, git, commit, worktree, loss, remove } = await setUp()
  commit('repo', 'a', 'theirs')
  commit('tree', 'a', 'ours')
  box.file('tree/.gitignore', 'uncommitted')
  spawnSync('git', [...IDENTITY, verb, '--autostash', 'main'], { cwd: worktree.path, env: box.env })
  expect(await loss()).toMatchObject({ unfinished: verb, paths: [{ path: 'a' }] })
  const { branches } = await remove()
  expect(branches.map((name) => git('repo', 'show', `${name}:.gitignore`))).toEqual(['uncommitted'])
})

test('a clean submodule is no loss; commits in one, or in a nested repository, are named and bundled', async () => {
  const { box, git, commit, init, worktree, loss, remove } = await setUp()
  init('library')
  git('tree', 'submodule', 'add', join(box.root, 'library'), 'lib')
  git('tree', 'commit', '-m', 'Add the library')
  expect((await loss()).paths).toEqual([])

  const ids = [commit('tree/lib', 'fix')]
  git('tree', 'commit', '-am', 'Take the fix')
  ids.push(init('tree/vendor/tool'))
  expect((await loss()).paths).toMatchObject([{ path: 'vendor/' }, { path: 'lib/', kind: 'repository' }])
  const { bundles } = await remove()
  expect(existsSync(worktree.path)).toBe(false)
  for (const bundle of bundles) git('library', 'fetch', bundle, 'HEAD')
  expect(ids.map((id) => git('library', 'cat-file', '-t', id))).toEqual(['commit', 'commit'])
})

test('a worktree is added again on its branch, and outlives the one that it was made from', async () => {
  const { box, commit, worktree, remove } = await setUp()
  commit('tree', 'b')
  const second = { repo: worktree.path, branch: 'dsh/t2', path: join(box.root, 'second') }
  await addWorktree(HERE, second)
  await remove()
  expect(await inspectWorktree(HERE, second)).toMatchObject({ repo: worktree.repo })
  for (const _ of [1, 2]) expect(await addWorktree(HERE, worktree)).toEqual({ kind: 'added' })
  expect(existsSync(join(worktree.path, 'b'))).toBe(true)
})

test('a worktree whose checkout was cut short is made afresh', async () => {
  const { box, git, worktree, loss } = await setUp()
  for (const name of ['tree/a', 'repo/.git/worktrees/tree/index']) rmSync(join(box.root, name))
  box.file('repo/.git/worktrees/tree/index.lock', '')
  git('repo', 'worktree', 'lock', worktree.path)
  expect(await addWorktree(HERE, worktree)).toEqual({ kind: 'added' })
  expect([existsSync(join(worktree.path, 'a')), (await loss()).paths]).toEqual([true, []])
})

test('a removal that was cut short can be finished, and keeps the bundle that it had made', async () => {
  const { box, git, commit, init, worktree, loss, remove } = await setUp()
  init('tree/tool')
  const id = commit('tree/tool', 'b')
  const cutShort = {
    ...HERE,
    run: (argv, options) => HERE.run(argv.includes('remove') ? ['git', 'version'] : argv, options),
  }
  const { bundles } = await removeWorktree(
    cutShort,
    worktree,
    await inspectWorktree(HERE, worktree),
    join(box.root, 'kept'),
  )
  git('tree/tool', 'reset', '--hard', 'HEAD~')
  rmSync(join(worktree.path, '.git'))
  expect((await loss()).paths).toMatchObject([{ path: 'tool/' }])
  await remove()
  expect([existsSync(worktree.path), git('repo', 'bundle', 'list-heads', bundles[0])]).toEqual([
    false,
    expect.stringContaining(id),
  ])
})

test("the user's lock keeps a worktree, and that of a checkout which was cut short does not", async () => {
  const { box, git, worktree, remove } = await setUp()
  git('repo', 'worktree', 'lock', worktree.path)
  expect(await remove()).toMatchObject({ kind: 'failed', detail: expect.stringContaining('locked') })
  rmSync(join(box.root, 'repo/.git/worktrees/tree/index'))
  expect(await remove()).toMatchObject({ kind: 'removed' })
})
