import type { Machine } from '../machine.ts'
import type { Worktree } from '../task.ts'
import { dirtyLines, inFolder, type GitFailure } from './git.ts'

export function addWorktree(
  machine: Machine,
  { repo, branch, path, base = 'HEAD' }: Worktree,
): Promise<{ kind: 'added' } | GitFailure> {
  return inFolder(machine, repo, async (git) => {
    await git.output(['worktree', 'add', '-b', branch, '--', path, base])
    return { kind: 'added' }
  })
}

export type UnmergedWork = { kind: 'none' } | { kind: 'unmerged'; commits: number; files: number } | GitFailure

/** What the worktree has that the repository's own branch lacks. */
export async function unmergedWork(machine: Machine, { repo, path }: Worktree): Promise<UnmergedWork> {
  if ((await machine.realFolder(path)) === undefined) return { kind: 'none' }
  return inFolder(machine, path, async (git): Promise<UnmergedWork> => {
    const tip = await git.output(['rev-parse', 'HEAD'])
    const commits = Number(await git.output(['-C', repo, 'rev-list', '--count', `HEAD..${tip}`]))
    const files = (await dirtyLines(git)).length
    return commits + files > 0 ? { kind: 'unmerged', commits, files } : { kind: 'none' }
  })
}

/** The branch stays. */
export async function removeWorktree(
  machine: Machine,
  { repo, path }: Worktree,
  force: boolean,
): Promise<{ kind: 'removed' | 'already-gone' } | GitFailure> {
  if ((await machine.realFolder(path)) === undefined) return { kind: 'already-gone' }
  return inFolder(machine, repo, async (git) => {
    await git.output(['worktree', 'remove', ...(force ? ['--force'] : []), '--', path])
    return { kind: 'removed' }
  })
}
