import { changedSince } from '../changes/since.ts'
import { rawPath, shownPath } from '../changes/store.ts'
import type { Git } from '../git/git.ts'
import { treeWith } from '../git/merge.ts'
import { hasOwnCommits } from '../git/worktree-files.ts'
import { HERE, type RawPath } from '../machine.ts'
import type { Task } from '../task.ts'
import { differences, gitIn, isSubmodule, listOf, pathsOf, refuseAny } from './repository.ts'

/** Which of a worktree's files are the work to land. */

/** The files that are not as in a snapshot, and whether each is new. */
export async function changedWork(task: Task, snapshot: string, except: Set<RawPath>) {
  const changed = await changedSince(HERE, task, snapshot)
  return changed.map(({ path, isNew }) => ({ path: rawPath(path), isNew })).filter(({ path }) => !except.has(path))
}

/**
 * git does not look at a marked file, but the review has shown it as it is in the folder. One that is marked
 * skip-worktree is shown only if git has it as changed, and may be missing from a sparse checkout.
 */
async function unmark(git: Git, folder: string, base: string): Promise<void> {
  const lines = await listOf(git, ['ls-files', '-v', '-z'])
  const marked = (tag: RegExp): RawPath[] => lines.flatMap((line) => (tag.test(line) ? line.slice(2) : []))
  await listOf(git, ['update-index', '--no-assume-unchanged', '-z', '--stdin'], marked(/^[a-z]/))
  const changed = new Set(
    await listOf(git, ['diff-index', '--cached', '--name-only', '--no-renames', '-z', base, '--']),
  )
  const skipped = await HERE.entries(
    folder,
    marked(/^s/i).filter((path) => changed.has(path)),
  )
  await listOf(git, ['update-index', '--no-skip-worktree', '-z', '--stdin'], [...skipped.keys()])
}

/** The tree of the worktree's files as they are. `git` has an index of our own. */
export async function treeOfFiles(
  git: Git,
  { path: folder, base }: { path: string; base: string },
  except: Set<RawPath>,
): Promise<{ tree: string; leftOut: RawPath[] }> {
  await unmark(git, folder, base)
  const flags = ['--porcelain=v2', '-z', '--no-renames', '--untracked-files=all', '--ignore-submodules=none']
  const entries = (await listOf(git, ['status', ...flags])).map((line) => {
    const words = line.split(' ')
    const path = words.slice({ '?': 1, u: 10 }[words[0]!] ?? 8).join(' ')
    return {
      path,
      committed: words[0] === '1' ? `${words[3]} ${words[6]}` : undefined,
      isDeleted: /^1 (?:D.|.D)/.test(line),
      isConflict: words[0] === 'u',
      isRepository: path.endsWith('/') || /^1 .. S.(?:M|.U)/.test(line),
    }
  })
  const isLeftOut = (path: RawPath): boolean =>
    except.has(path) || (path.endsWith('/') && except.values().some((other) => other.startsWith(path)))
  const taken = entries.filter(({ path }) => !isLeftOut(path))
  refuseAny('work-unresolved', pathsOf(entries.filter(({ isConflict }) => isConflict)))
  refuseAny('work-in-repository', pathsOf(taken.filter(({ isRepository }) => isRepository)))
  // The agent may have staged what is left out.
  const unstaged = entries.flatMap(({ path, committed }) =>
    committed && isLeftOut(path) ? `${committed}\t${path}` : [],
  )
  await listOf(git, ['update-index', '-z', '--index-info'], unstaged)
  const tree = await treeWith(git, taken)
  // The branch would point at a commit that goes with the worktree.
  for (const { path, to } of await differences(git, base, tree))
    if (isSubmodule(to) && (await hasOwnCommits(gitIn(folder), shownPath(path))))
      refuseAny('work-in-repository', [path])
  return { tree, leftOut: pathsOf(entries).filter(isLeftOut) }
}
