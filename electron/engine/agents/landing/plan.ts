import { createHash } from 'node:crypto'
import { hasPassedItsCheck, isPending, type CheckView } from '#shared/attempts.ts'
import { fail } from '#shared/errors.ts'
import { shortId, type LandingPlan } from '#shared/landing.ts'
import { byProducts } from '../changes/by-products.ts'
import { readRounds } from '../changes/rounds.ts'
import { shownPath, withStore } from '../changes/store.ts'
import { checkView } from '../commands/check.ts'
import type { Fleet } from '../fleet.ts'
import { GitError, type Git } from '../git/git.ts'
import { changedHooks, hookDigests } from '../git/hooks.ts'
import { mergeTrees, NOBODY } from '../git/merge.ts'
import { unfinishedIn } from '../git/worktree.ts'
import { HERE, type RawPath } from '../machine.ts'
import { titleOf } from '../names.ts'
import { checkNow, STALE_PATHS } from '../standing.ts'
import { isInRound, nameOf, type Task } from '../task.ts'
import { checkClear, checkoutOf, checkUnlocked } from './checkout.ts'
import { contains, differences, gitIn, isMissing, pathsOf, refuseAny, tipOf, type Difference } from './repository.ts'
import type { Stage } from './stage.ts'
import { changedWork, treeOfFiles } from './work.ts'

/** Working out what a landing would do. It adds objects to the repository, and changes no ref, index or file. */

export interface Source {
  repo: string
  path: string
  base: string
  /** The branch to land on. */
  from: string
}

/** A plan, with all that carrying it out needs. */
export interface Prepared {
  plan: LandingPlan
  snapshot: string
  except: Set<RawPath>
  /** The worktree's commit and branch, and the tree of its files. */
  head: string
  ownBranch: string | undefined
  tree: string
  /** The branch's commit, and its tree once the work is on it. */
  tip: string
  merged: string
}

/** Refuses a task whose work cannot be landed from here at all. */
export function sourceOf(task: Task): Source {
  const { machine, worktree, snapshots } = task
  if (machine !== undefined) fail('lands-elsewhere', { name: machine })
  if (!worktree) fail('no-worktree-to-land', { name: nameOf(task) })
  const { from, base } = worktree
  if (from === undefined || base === undefined) fail('no-branch-to-land-on', { name: worktree.path })
  if (!snapshots) fail('land-too-early', { name: nameOf(task) })
  return { ...worktree, from, base }
}

/** The checkout that has the branch, if its files can be changed so. */
export async function clearCheckout(fleet: Fleet, { repo, from }: Source, changes: Difference[]) {
  const checkout = await checkoutOf(repo, from)
  if (checkout === undefined) return { checkout, dirty: 0 }
  const worker = (await fleet.state.tasks()).find(
    (other) => other.machine === undefined && other.snapshots?.root === checkout && isInRound(other),
  )
  if (worker) fail('restore-at-work', { name: nameOf(worker) })
  await checkUnlocked(checkout, from)
  return { checkout, dirty: await checkClear(checkout, changes) }
}

/** The commits whose changes the branch has taken or dropped in a way that its history does not show. */
async function hiddenBases(git: Git, { landing }: Task, base: string, head: string, tip: string): Promise<string[]> {
  const isStillThere = landing && (await contains(git, tip, landing.commit))
  const found: string[] = []
  for (const commit of [base, ...(isStillThere ? [landing.work] : [])])
    if ((await contains(git, head, commit)) && !(await contains(git, tip, commit))) found.push(commit)
  return found
}

async function authorIn(git: Git): Promise<string> {
  const { status, stdout } = await git.run(['var', 'GIT_AUTHOR_IDENT'])
  const isKnown = status === 0 && (await git.run(['var', 'GIT_COMMITTER_IDENT'])).status === 0
  return isKnown ? String(stdout).replace(/ \d+ \S+\n$/, '') : fail('no-identity')
}

/** A check that passed in the worktree has not seen what the branch adds to those files. */
function afterMerge(check: CheckView | undefined, added: Difference[]): CheckView | undefined {
  if (!hasPassedItsCheck(check) || added.length === 0) return check
  return { ...check!, stale: { paths: pathsOf(added).slice(0, STALE_PATHS).map(shownPath) } }
}

/** Refuses unless the task is at rest in a worktree that can be read. Returns its last round's end. */
export async function checkAtRest(task: Task, { path }: Source): Promise<string> {
  const end = task.snapshots!.rounds.at(-1)?.end
  // Without it, git would answer for whatever repository lies around the folder.
  if (!(await HERE.stat(HERE.join(path, '.git')))) fail('worktree-gone', { name: path })
  if (isInRound(task) || task.ticket || end === undefined) fail('land-too-early', { name: nameOf(task) })
  if (isPending(checkView(task))) fail('check-under-way', { name: nameOf(task) })
  const unfinished = await unfinishedIn(HERE, await gitIn(path).output(['rev-parse', '--absolute-git-dir']))
  if (unfinished) fail('work-unfinished', { detail: unfinished })
  return end
}

export async function prepare(fleet: Fleet, task: Task, { git }: Stage, snapshot: string): Promise<Prepared> {
  const source = sourceOf(task)
  const { repo, path, base, from: branch } = source
  const tip = (await tipOf(git, branch)) ?? fail('branch-gone', { name: branch })
  const head = await git.output(['rev-parse', 'HEAD'])
  const except = await withStore(HERE, task.snapshots!, { keeps: false }, async (store) =>
    byProducts(store, task, await readRounds(store, task, task.snapshots!), snapshot),
  )
  const { tree, leftOut } = await treeOfFiles(git, source, except)
  // After the tree was made, so that it has nothing that was written meanwhile.
  refuseAny('changed-since-review', pathsOf(await changedWork(task, snapshot, except)))

  const trial = (of: string, ...parents: string[]): Promise<string> =>
    git.output([...NOBODY, 'commit-tree', '-m', 'Trial', ...parents.flatMap((id) => ['-p', id]), of])
  const bases = await hiddenBases(git, task, base, head, tip)
  const ours = bases.length > 0 ? await trial(`${tip}^{tree}`, tip, ...bases) : tip
  const { tree: merged, conflicts } = await mergeTrees(git, ours, await trial(tree, head))
  if (conflicts?.length === 0) throw new GitError(`the work conflicts with ${branch}`)
  refuseAny('land-conflict', conflicts ?? [], branch)
  const changes = await differences(git, tip, merged)
  if (changes.length === 0) fail('nothing-to-land', { name: branch })

  const log = await git.output(['rev-list', '--format=oneline', head, `^${tip}`, ...bases.map((id) => `^${id}`), '--'])
  const files = changes.map(({ path: name, from, to }): LandingPlan['files'][number] => ({
    path: shownPath(name),
    change: isMissing(from) ? 'added' : isMissing(to) ? 'deleted' : 'changed',
  }))
  const digests = await hookDigests(repo)
  const place = await clearCheckout(fleet, source, changes)
  const plan: LandingPlan = {
    branch,
    ...place,
    files,
    commits: Array.from(log.matchAll(/^(\w+) (.*)$/gm), ([, id, subject]) => ({ id: shortId(id!), subject: subject! })),
    uncommitted: (await differences(git, head, tree)).length,
    leftOut: leftOut.map(shownPath),
    behind: Number(await git.output(['rev-list', '--count', tip, `^${head}`, '--'])),
    mustSquash: bases.length > 0,
    changedHooks: changedHooks(pathsOf(files), digests, task.worktree!.hooks),
    author: await authorIn(git),
    message: titleOf(task.objective ?? nameOf(task)),
    check: afterMerge((await checkNow(fleet, task, true)).check, await differences(git, tree, merged)),
    stamp: createHash('sha256')
      .update(JSON.stringify([tip, head, tree, merged, place.checkout, digests]))
      .digest('hex'),
  }
  const ownBranch = (await gitIn(path).output(['branch', '--show-current'])) || undefined
  return { plan, snapshot, except, head, ownBranch, tree, tip, merged }
}
