import { fail } from '#shared/errors.ts'
import type { Landed } from '#shared/landing.ts'
import type { Fleet } from '../fleet.ts'
import { nameOf, type Landing, type Task } from '../task.ts'
import { inTurn, moveBranch } from './journal.ts'
import { clearCheckout, sourceOf } from './plan.ts'
import { contains, differences, gitIn, named, tipOf } from './repository.ts'

/** The task's landing, while its branch has it. */
export async function standingLanding(task: Task): Promise<Landed | undefined> {
  if (!task.landing) return undefined
  const { branch, commit } = task.landing
  return (await contains(gitIn(sourceOf(task).repo), `refs/heads/${branch}`, commit)) ? { commit, branch } : undefined
}

/** The task's landing, if nothing has been built on it and no remote is known to have it. */
export async function undoable(task: Task): Promise<Landing> {
  const landing = task.landing ?? fail('not-landed', { name: nameOf(task) })
  const { branch, commit } = landing
  const git = gitIn(sourceOf(task).repo)
  const tip = await tipOf(git, branch)
  if (!(await standingLanding(task))) fail('landing-gone', { name: branch })
  const refsIn = async (...folders: string[]): Promise<string[]> =>
    (await git.output(['for-each-ref', '--format=%(refname:lstrip=2)', '--contains', commit, ...folders]))
      .split('\n')
      .filter((name) => name !== '' && !name.endsWith('/HEAD'))
  const remotes = await refsIn('refs/remotes')
  if (remotes.length > 0) fail('landing-pushed', { detail: named(remotes) })
  const own = [task.worktree!.branch, ...(tip === commit ? [branch] : [])]
  const others = (await refsIn('refs/heads', 'refs/tags')).filter((name) => !own.includes(name))
  if (others.length > 0) fail('landing-built-on', { detail: named(others) })
  return landing
}

/** Moves the branch back. The work stays on the task's own branch. Returns where the branch is now. */
export function undoLanding(fleet: Fleet, found: Task): Promise<Landed> {
  return inTurn(fleet, found, async (task) => {
    const source = sourceOf(task)
    const landing = await undoable(task)
    const { branch, before, commit } = landing
    const { checkout } = await clearCheckout(fleet, source, await differences(gitIn(source.repo), commit, before))
    await moveBranch(fleet, task, checkout, { landing, isUndo: true })
    return { commit: before, branch }
  })
}
