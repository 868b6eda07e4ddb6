import { fail } from '#shared/errors.ts'
import type { Fleet } from '../fleet.ts'
import { orFail } from '../git/git.ts'
import { hookDigests } from '../git/hooks.ts'
import { copyIncluded } from '../git/included.ts'
import { addWorktree, madeBy } from '../git/worktree.ts'
import type { Task, Worktree } from '../task.ts'
import { newRun, outputPath, runCommand } from './runs.ts'

/** git reads the other worktrees of a repository while it adds one, and fails on one that is half made. */
let adding: Promise<unknown> = Promise.resolve()

async function runSetUp(fleet: Fleet, task: Task, worktree: Worktree, signal: AbortSignal | undefined): Promise<void> {
  const run = newRun()
  await fleet.state.patch(task, { worktree, setUp: run })
  const ended = await runCommand(fleet, task, 'setUp', { signal })
  await fleet.state.patch(task, { setUp: { startedAt: run.startedAt, ...ended } })
  const name = outputPath(fleet, task, 'setUp')
  if (ended.outcome === 'cancelled') fail('spawn-aborted')
  if (ended.outcome === 'timed-out') fail('set-up-timeout', { name })
  if (ended.outcome !== 'passed') fail('set-up-failed', { name, detail: ended.line ?? `exit ${ended.exitCode}` })
}

/** Makes a task's worktree, and makes it fit to work in. Without that, its agent is not started. */
export async function prepareWorktree(fleet: Fleet, task: Task, signal?: AbortSignal): Promise<Worktree> {
  const machine = fleet.machine(task.machine)
  const worktree = { ...task.worktree!, removedAt: undefined, isBranchRemoved: undefined }
  const added = adding.then(() => addWorktree(machine, worktree))
  adding = added.catch(() => {})
  orFail(await added)
  orFail(await copyIncluded(machine, worktree, task.commands?.copy ?? []))
  const hasSetUp = task.commands?.setUp !== undefined
  const made = hasSetUp ? await madeBy(machine, worktree, () => runSetUp(fleet, task, worktree, signal)) : undefined
  // After the set-up, which may install some.
  const hooks = task.machine === undefined ? await hookDigests(worktree.repo) : undefined
  return { ...worktree, made, hooks }
}
