import { randomUUID } from 'node:crypto'
import type { Mergeability } from '#shared/attempts.ts'
import { records, shownPath } from '../changes/store.ts'
import type { Machine, RawPath } from '../machine.ts'
import { GitError, gitWith, inFolder, rawOutput, withoutFilters, type Git } from './git.ts'

export const NOBODY = ['-c', 'user.name=DSH Companion', '-c', 'user.email=nobody@invalid']

/** A merge driver is a program that `.gitattributes` picks. git's own merge of text stands in for each. */
async function withoutDrivers(git: Git): Promise<string[]> {
  const { stdout } = await git.run(['config', '-z', '--name-only', '--get-regexp', '^merge\\..*\\.driver$'])
  return records(String(stdout)).map((key) => `--config-env=${key}=TEXT_MERGE`)
}

/** git in a worktree, with an index and new objects that go to `scratch`, and none of the repository's programs. */
async function apart(machine: Machine, git: Git, folder: string, scratch: string): Promise<Git> {
  const place = (name: string): Promise<string> =>
    git.output(['rev-parse', '--path-format=absolute', '--git-path', name])
  await machine.write(machine.join(scratch, 'objects', 'pack', 'empty'), '')
  await machine.copy(await place('index'), machine.join(scratch, 'index'))
  return gitWith(machine, ['-C', folder, '-c', 'core.hooksPath=/dev/null', ...NOBODY, ...(await withoutDrivers(git))], {
    ...(await withoutFilters(git)).env,
    TEXT_MERGE: 'git merge-file %A %O %B',
    GIT_INDEX_FILE: machine.join(scratch, 'index'),
    GIT_OBJECT_DIRECTORY: machine.join(scratch, 'objects'),
    GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(await place('objects')),
  })
}

/** The tree of the index, once it has these paths as they are now. `git add` would look into submodules. */
export async function treeWith(git: Git, changes: { path: RawPath; isDeleted: boolean }[]): Promise<string> {
  const update = (some: typeof changes = [], ...flags: string[]): Promise<string> => {
    const input = Buffer.from(some.map(({ path }) => `${path}\0`).join(''), 'latin1')
    return git.output(['update-index', ...flags, '-z', '--stdin'], { input })
  }
  const { gone, there } = Object.groupBy(changes, ({ isDeleted }) => (isDeleted ? 'gone' : 'there'))
  // git refuses to look for a file whose folder has become a link.
  await update(gone, '--force-remove')
  await update(there, '--add', '--remove', '--replace')
  return git.output(['write-tree'])
}

/** A commit of all that is in the worktree. */
async function commitOfFiles(git: Git): Promise<string> {
  const flags = ['--porcelain', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=dirty']
  const lines = records(await rawOutput(git, ['status', ...flags]))
  const changes = lines.map((line) => ({ path: line.slice(3), isDeleted: /^(?:D |.D)/.test(line) }))
  return git.output(['commit-tree', '--no-gpg-sign', '-p', 'HEAD', '-m', 'Trial', await treeWith(git, changes)])
}

/** Merges two commits, and touches no index or file. A conflict need not be in any one file. */
export async function mergeTrees(
  git: Git,
  ours: string,
  theirs: string,
): Promise<{ tree: string; conflicts?: RawPath[] }> {
  const flags = ['--write-tree', '--name-only', '--no-messages', '-z']
  const { status, stdout, stderr } = await git.run(['merge-tree', ...flags, ours, theirs])
  const [tree, ...paths] = records(stdout.toString('latin1'))
  if (tree === undefined) throw new GitError(stderr.trim())
  return { tree, conflicts: status === 0 ? undefined : paths }
}

/**
 * Whether a worktree, with what is uncommitted in it, merges into a local branch. It writes only in a folder of its own
 * under `scratchRoot`. It needs git 2.38.
 */
export async function tryMerge(
  machine: Machine,
  folder: string,
  branch: string,
  scratchRoot: string,
): Promise<Mergeability> {
  const scratch = machine.join(scratchRoot, `merge-${randomUUID()}`)
  return inFolder(machine, folder, async (own): Promise<Mergeability> => {
    // Without it, git would answer for whatever repository lies around the folder.
    if ((await own.output(['rev-parse', '--show-prefix'])) !== '') throw new GitError(`${folder} is no worktree`)
    const found = await own.run(['show-ref', '--verify', '--hash', `refs/heads/${branch}`])
    if (found.status !== 0) return { kind: 'no-branch', branch }
    const tip = String(found.stdout).trim()
    const git = await apart(machine, own, folder, scratch)
    const { tree, conflicts } = await mergeTrees(git, tip, await commitOfFiles(git))
    if (conflicts) return { kind: 'conflicts', branch, paths: conflicts.map(shownPath) }
    return { kind: tree === (await git.output(['rev-parse', `${tip}^{tree}`])) ? 'nothing-to-merge' : 'clean', branch }
  }).finally(() => machine.remove(scratch))
}
