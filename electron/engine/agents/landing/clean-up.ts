import type { CloseOptions } from '#shared/agents.ts'
import { toProblem } from '#shared/errors.ts'
import type { Leftover } from '#shared/landing.ts'
import { close, worktreeLoss } from '../close.ts'
import type { Fleet } from '../fleet.ts'
import { orFail } from '../git/git.ts'
import { removeBranch } from '../git/worktree.ts'
import { attemptsWith } from '../spawn.ts'
import { holdsSlot, nameOf, type Task } from '../task.ts'

/** Clearing away a task and the attempts that were started with it. */

/** Those that still have a pane, a worktree or a branch, with what removing each would lose. */
export async function leftovers(fleet: Fleet, task: Task): Promise<Leftover[]> {
  const found: Leftover[] = []
  for (const one of attemptsWith(task, await fleet.state.tasks())) {
    if (one.state.phase === 'closed' && (one.worktree?.isBranchRemoved ?? !one.worktree)) continue
    const look = await worktreeLoss(fleet, one).then(
      (loss) => ({ loss }),
      (error: unknown) => ({ problem: toProblem(error) }),
    )
    found.push({ id: one.taskId, name: nameOf(one), isAtWork: holdsSlot(one), ...look })
  }
  return found
}

/** Closes a task, and removes its worktree and its branch. Returns where commits were kept that nothing else has. */
export async function clearAway(fleet: Fleet, task: Task, options: CloseOptions): Promise<string[]> {
  await close(fleet, task, { ...options, removeWorktree: true })
  if (!task.worktree) return []
  const { kept = [] } = orFail(await removeBranch(fleet.machine(task.machine), task.worktree))
  const cleared = await fleet.state.patch(task, ({ worktree }) => ({
    worktree: worktree && { ...worktree, isBranchRemoved: true, rescued: [...(worktree.rescued ?? []), ...kept] },
  }))
  return cleared?.worktree?.rescued ?? []
}
