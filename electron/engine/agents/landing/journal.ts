import { join } from 'node:path'
import { fail } from '#shared/errors.ts'
import { withLock } from '../../lock.ts'
import type { Fleet } from '../fleet.ts'
import { GitError } from '../git/git.ts'
import { HERE } from '../machine.ts'
import { thisOwner } from '../owner.ts'
import type { Landing, Moving, Task } from '../task.ts'
import { checkoutOf, checkUnlocked, move, putBack, type Move } from './checkout.ts'
import { sourceOf } from './plan.ts'
import { contains, gitIn, tipOf } from './repository.ts'

/** A move of the branch is put on record first. Whether it happened is read off the branch, also after a kill. */

function moveOf({ landing: { branch, before, commit }, isUndo }: Omit<Moving, 'owner'>): Move {
  return isUndo ? { branch, from: commit, to: before } : { branch, from: before, to: commit }
}

/**
 * The worktree gets the commit of what it had uncommitted, so that it is clean, and later work builds on it. If it was
 * switched to another branch than the task's, it leaves that branch where it is.
 */
async function catchUp({ worktree }: Task, { head, work }: Landing): Promise<void> {
  if (!(await HERE.stat(join(worktree!.path, '.git')))) return
  const git = gitIn(worktree!.path)
  const isOwn = (await git.output(['branch', '--show-current'])) === worktree!.branch
  if (work !== head) await git.run(['update-ref', '-m', 'landed', ...(isOwn ? [] : ['--no-deref']), 'HEAD', work, head])
  if ((await git.output(['rev-parse', 'HEAD'])) === work) await git.run(['reset', '--quiet'])
}

/** Once its branch has been cleared away, nothing else would lead to the work. */
async function keepReachable(fleet: Fleet, task: Task, { commit }: Landing): Promise<void> {
  const { repo, branch } = task.worktree!
  if (await tipOf(gitIn(repo), branch)) return
  await gitIn(repo).output(['branch', '--', branch, commit])
  await fleet.state.patch(task, ({ worktree }) => ({ worktree: { ...worktree!, isBranchRemoved: undefined } }))
}

/** Ends the move on record: it is either whole, or leaves no trace. Returns whether it is whole. */
async function settle(fleet: Fleet, task: Task, moving: Omit<Moving, 'owner'>): Promise<boolean> {
  const { repo } = sourceOf(task)
  const { landing, isUndo } = moving
  const { branch, from } = moveOf(moving)
  const tip = await tipOf(gitIn(repo), branch)
  const hasIt = tip !== undefined && (await contains(gitIn(repo), tip, landing.commit))
  const isDone = hasIt !== (isUndo === true)
  const checkout = tip === from ? await checkoutOf(repo, branch) : undefined
  if (checkout !== undefined) {
    await checkUnlocked(checkout, branch)
    await putBack(checkout, moveOf(moving))
  }
  if (isDone && !isUndo) await catchUp(task, landing)
  await fleet.state.patch(task, { moving: undefined, ...(isDone && { landing: isUndo ? undefined : landing }) })
  if (isDone) fleet.state.audit(isUndo ? 'undo-landing' : 'land', { taskId: task.taskId, ...landing })
  return isDone
}

export async function moveBranch(
  fleet: Fleet,
  task: Task,
  checkout: string | undefined,
  moving: Omit<Moving, 'owner'>,
): Promise<void> {
  if (moving.isUndo) await keepReachable(fleet, task, moving.landing)
  await fleet.state.patch(task, { moving: { ...moving, owner: thisOwner() } })
  const why = `${moving.isUndo ? 'undo the landing of' : 'land'} ${task.worktree!.branch}`
  const failure = await move(sourceOf(task).repo, checkout, moveOf(moving), why).catch((error: unknown) => error)
  const isDone = await settle(fleet, task, moving).catch(async (error: unknown) => {
    await fleet.state.patch(task, { moving })
    throw error
  })
  if (!isDone) throw failure ?? new GitError(`${moving.landing.branch} has moved`)
}

/** One landing at a time in a repository, across processes. Any that was cut short there is settled first. */
export async function inTurn<T>(fleet: Fleet, found: Task, work: (task: Task) => Promise<T>): Promise<T> {
  sourceOf(found)
  const { store } = found.snapshots!
  try {
    return await withLock(`${store}.landing`, async () => {
      for (const task of await fleet.state.tasks())
        if (task.moving && task.snapshots?.store === store) await settle(fleet, task, task.moving)
      return work(await fleet.task(found.taskId))
    })
  } catch (error) {
    throw error instanceof GitError ? fail('landing-failed', { detail: error.message }) : error
  }
}
