import { fail } from '#shared/errors.ts'
import type { Landed, LandingPlan, LandingRequest } from '#shared/landing.ts'
import { withoutEscapes } from '#shared/text.ts'
import type { Fleet } from '../fleet.ts'
import { gitWith } from '../git/git.ts'
import { hooksFolder } from '../git/hooks.ts'
import { HERE } from '../machine.ts'
import type { Landing, Task } from '../task.ts'
import { inTurn, moveBranch } from './journal.ts'
import { checkAtRest, clearCheckout, prepare, sourceOf, type Prepared } from './plan.ts'
import { differences, gitIn, named, pathsOf, refuseAny, SLOW, tipOf } from './repository.ts'
import { commitOf, withStage, type Draft, type Stage } from './stage.ts'
import { changedWork } from './work.ts'

/** Landing a task's work. Only the window and the command line do it: no tool does. */

function withPlan<T>(
  fleet: Fleet,
  found: Task,
  reviewed: string | undefined,
  work: (prepared: Prepared, task: Task, stage: Stage) => Promise<T>,
): Promise<T> {
  return inTurn(fleet, found, async (task) => {
    const source = sourceOf(task)
    const end = await checkAtRest(task, source)
    return withStage(source.path, async (stage) =>
      work(await prepare(fleet, task, stage, reviewed ?? end), task, stage),
    )
  })
}

/** Fails with whatever would stop the landing, short of a hook. */
export function planLanding(fleet: Fleet, task: Task, reviewed?: string): Promise<LandingPlan> {
  return withPlan(fleet, task, reviewed, ({ plan }) => Promise.resolve(plan))
}

/** The commit of the worktree's files, and the one that the branch is to move to. */
async function makeCommits(
  { plan, head, ownBranch, tree, tip, merged }: Prepared,
  { squash, message = plan.message }: LandingRequest,
  commit: (draft: Draft) => Promise<string>,
  { git }: Stage,
): Promise<Pick<Landing, 'work' | 'commit'>> {
  const { branch, uncommitted, behind } = plan
  if (squash) {
    const squashed = await commit({ tree: merged, parents: [tip], message, branch, hook: 'pre-commit' })
    if (uncommitted === 0) return { work: head, commit: squashed }
    return { work: head === tip ? squashed : await commitOf(git, tree, [head], message), commit: squashed }
  }
  const work =
    uncommitted > 0 ? await commit({ tree, parents: [head], message, branch: ownBranch, hook: 'pre-commit' }) : head
  if (behind === 0) return { work, commit: work }
  const words = uncommitted > 0 ? `Merge branch '${ownBranch ?? work}' into ${branch}` : message
  return {
    work,
    commit: await commit({ tree: merged, parents: [tip, work], message: words, branch, hook: 'pre-merge-commit' }),
  }
}

/** As in git, these cannot take anything back. Returns what those that failed said. */
async function runLastHooks(folder: string, hooks: string[][]): Promise<string | undefined> {
  const failures: string[] = []
  for (const [name, ...args] of hooks) {
    const run = ['hook', 'run', '--ignore-missing', name!, '--', ...args]
    const { status, stderr } = await gitWith(HERE, ['-C', folder]).run(run, SLOW)
    if (status !== 0) failures.push(`${name}: ${withoutEscapes(stderr).trim() || `exit ${status}`}`)
  }
  return failures.join('\n') || undefined
}

/** All that can refuse, hooks included, does so before the branch or a file of the user's changes. */
export function land(fleet: Fleet, found: Task, request: LandingRequest, signal?: AbortSignal): Promise<Landed> {
  return withPlan(fleet, found, request.reviewed, async (prepared, task, stage) => {
    const { plan, snapshot, except, head, tip } = prepared
    const { branch, changedHooks, mustSquash, uncommitted } = plan
    const source = sourceOf(task)
    if (request.stamp !== plan.stamp) fail('plan-changed', { name: branch })
    if (changedHooks.length > 0 && !request.acceptHooks) fail('hooks-changed', { detail: named(changedHooks) })
    if (mustSquash && !request.squash) fail('must-squash', { name: branch })
    // The user's own, and not the worktree's copies of them, which may be the agent's or not be installed.
    const hooks = await hooksFolder(source.repo)
    const made = await makeCommits(prepared, request, (draft) => stage.commit(draft, hooks, signal), stage)

    // Hooks take time, and may write. What they only add, such as a cache, is not in the commits.
    await checkAtRest(await fleet.task(task.taskId), source)
    refuseAny('hook-rewrote', pathsOf((await changedWork(task, snapshot, except)).filter(({ isNew }) => !isNew)))
    const git = gitIn(source.repo)
    if ((await tipOf(git, branch)) !== tip) fail('plan-changed', { name: branch })
    const { checkout } = await clearCheckout(fleet, source, await differences(git, tip, made.commit))
    signal?.throwIfAborted()
    await moveBranch(fleet, task, checkout, {
      landing: { branch, before: tip, head, ...made, rounds: task.snapshots!.rounds.length },
    })

    const last = [
      ...(request.squash || uncommitted > 0 ? [['post-commit']] : []),
      ['post-merge', request.squash ? '1' : '0'],
    ]
    return { commit: made.commit, branch, warning: checkout && (await runLastHooks(checkout, last)) }
  })
}
