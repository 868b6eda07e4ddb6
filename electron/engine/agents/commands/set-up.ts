import { fail } from '#shared/errors.ts'
import type { Fleet } from '../fleet.ts'
import { orFail } from '../git/git.ts'
import { hookDigests } from '../git/hooks.ts'
import { copyIncluded } from '../git/included.ts'
import { addWorktree } from '../git/worktree.ts'
import type { Task, Worktree } from '../task.ts'
import { newRun, outputPath, runCommand } from './runs.ts'

/** git reads the other worktrees of a repository while it adds one, and fails on one that is half made. */
let adding: Promise<unknown> = Promise.resolve()

/** Landing asks about the hooks that have changed since. A set-up command may install some. */
async function withHooks({ machine }: Task, worktree: Worktree): Promise<Worktree> {
  return machine === undefined ? { ...worktree, hooks: await hookDigests(worktree.repo) } : worktree
}

/** Makes a task's worktree, and makes it fit to work in. Without that, its agent is not started. */
export async function prepareWorktree(fleet: Fleet, task: Task, signal?: AbortSignal): Promise<Worktree> {
  const machine = fleet.machine(task.machine)
  const worktree = { ...task.worktree!, removedAt: undefined }
  const added = adding.then(() => addWorktree(machine, worktree))
  adding = added.catch(() => {})
  orFail(await added)
  orFail(await copyIncluded(machine, worktree, task.commands?.copy ?? []))
  if (task.commands?.setUp === undefined) return withHooks(task, worktree)

  const run = newRun()
  await fleet.state.patch(task, { worktree, setUp: run })
  const ended = await runCommand(fleet, task, 'setUp', { signal })
  await fleet.state.patch(task, { setUp: { startedAt: run.startedAt, ...ended } })
  const name = outputPath(fleet, task, 'setUp')
  if (ended.outcome === 'cancelled') fail('spawn-aborted')
  if (ended.outcome === 'timed-out') fail('set-up-timeout', { name })
  if (ended.outcome !== 'passed') fail('set-up-failed', { name, detail: ended.line ?? `exit ${ended.exitCode}` })
  return withHooks(task, worktree)
}
