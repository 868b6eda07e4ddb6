import { fail } from '#shared/errors.ts'
import type { ReviewChanges, ReviewScope, ReviewState } from '#shared/review.ts'
import { byProducts } from '../changes/by-products.ts'
import { describe } from '../changes/describe.ts'
import { readRound, type RoundEdit } from '../changes/edits.ts'
import { diffOf, readRounds, snapshot, workedAlongside, type Diff } from '../changes/rounds.ts'
import { readSnapshot, wasIgnored } from '../changes/snapshot.ts'
import { shownPath, withStore, type Store } from '../changes/store.ts'
import type { Fleet } from '../fleet.ts'
import { gitWith, rawOutput } from '../git/git.ts'
import { chunksOf } from '../git/patch.ts'
import { keptOf, patchPath } from '../kept.ts'
import { HERE, type Machine, type RawPath } from '../machine.ts'
import { isInRound, type Snapshots, type Task } from '../task.ts'

/** What a review shows. A worktree is compared with its branch, and any other folder round by round. */

/** Only the lines in sight are drawn, so this is far above the limit of the diff that agents are given. */
const MAX_BYTES = 16 * 1024 * 1024

function liveSnapshots({ snapshots }: Task): Snapshots | undefined {
  return snapshots?.isDeleted ? undefined : snapshots
}

/** Where a worktree parts from its branch. That moves when the agent merges the branch in, to resolve a conflict. */
async function forkPoint(machine: Machine, { worktree }: Task): Promise<string | undefined> {
  if (!worktree) return undefined
  const git = gitWith(machine, ['-C', worktree.path])
  const ask = async (...args: string[]): Promise<string | undefined> => {
    const { status, stdout } = await git.run(args)
    return status === 0 ? String(stdout).trim() : undefined
  }
  if ((await ask('rev-parse', '--show-prefix')) !== '') return undefined
  const tip = worktree.from && (await ask('rev-parse', '--verify', '--quiet', `refs/heads/${worktree.from}`))
  if (!tip) return worktree.base
  const merging = await ask('rev-parse', '--verify', '--quiet', 'MERGE_HEAD')
  // Of the tip and of the merge of all the others.
  return (await ask('merge-base', tip, 'HEAD', ...(merging ? [merging] : []))) ?? worktree.base
}

export async function beginReview(fleet: Fleet, task: Task): Promise<ReviewState> {
  const machine = fleet.machine(task.machine)
  const snapshots = liveSnapshots(task)
  const kept = { isWhole: false, rounds: snapshots?.rounds.length ?? 0 }
  // A machine that is out of reach leaves the diff that was kept here.
  if (!snapshots || !(await machine.realFolder(snapshots.root).catch(() => undefined))) return kept
  const commit = await forkPoint(machine, task)
  const { id } = await withStore(machine, snapshots, { keeps: true }, (store) =>
    snapshot(store, task, snapshots, { keeps: true, commit, isEnd: isInRound(task) }),
  )
  return { ...kept, snapshot: id, isWhole: commit !== undefined }
}

/** The files whose line endings git changes as it commits them, so that other endings in the folder are no change. */
async function convertedAmong({ machine, root }: Store, paths: RawPath[]): Promise<Set<RawPath>> {
  const git = gitWith(machine, ['-C', root])
  const { stdout } = await git.run(['config', '--type=bool-or-str', 'core.autocrlf'])
  if (/^(?:true|input)$/m.test(String(stdout))) return new Set(paths)
  const input = Buffer.from(paths.map((path) => `${path}\0`).join(''), 'latin1')
  const found = await rawOutput(git, ['check-attr', '-z', '--stdin', 'text', 'eol'], { input })
  const attributes = found.matchAll(/([^\0]+)\0\w+\0([^\0]*)\0/g)
  return new Set(attributes.flatMap(([, path, value]) => (value === 'unspecified' || value === 'unset' ? [] : [path!])))
}

function withPatches({ changes: { files, truncated, isApproximate }, patch }: Diff): ReviewChanges {
  const chunks = Map.groupBy(chunksOf(patch), ({ path }) => path)
  return {
    files: files.map((file) => ({
      ...file,
      patch: (chunks.get(file.path) ?? []).map(({ text }) => text).join(''),
    })),
    truncated,
    isApproximate,
    ignored: [],
  }
}

async function describeEdits(store: Store, edits: RoundEdit[], flags?: string[]): Promise<ReviewChanges> {
  const { files, patch, truncated } = await describe(
    store,
    edits.map((edit) => [edit]),
    MAX_BYTES,
    flags,
  )
  return withPatches({ changes: { files: files.map(({ rawPath: _rawPath, ...file }) => file), truncated }, patch })
}

/** `end` was compared with the commit where the worktree parts from its branch. */
async function wholeChanges(store: Store, task: Task, snapshots: Snapshots, end: string): Promise<ReviewChanges> {
  const { edits, end: state } = await readRound(store, { end }, 1, task)
  // A file that was taken out of git and is ignored now is still in the folder, but the branch would lose it.
  for (const [path, { committed }] of state.uncommitted)
    if (committed && wasIgnored(state, path)) edits.set(path, { path, round: 1, before: committed })
  const converted = await convertedAmong(store, [...edits.keys()])
  const { exact = [], loose = [] } = Object.groupBy(edits.values(), ({ path }) =>
    converted.has(path) ? 'loose' : 'exact',
  )
  const parts = [await describeEdits(store, exact), await describeEdits(store, loose, ['--ignore-cr-at-eol'])]
  const changes = {
    files: parts.flatMap(({ files }) => files).toSorted((a, b) => (a.path < b.path ? -1 : 1)),
    truncated: parts.some(({ truncated }) => truncated),
    ignored: [],
  }
  if (snapshots.rounds.at(-1)?.end === undefined) return changes
  const rounds = await readRounds(store, task, snapshots)
  const agents = new Set(rounds.flatMap((round) => Array.from(round.edits.keys(), shownPath)))
  const made = new Set(Array.from(await byProducts(store, task, rounds, end), shownPath))
  return {
    ...changes,
    files: changes.files.map((file) =>
      agents.has(file.path) ? file : { ...file, isOutsideRounds: true, isByProduct: made.has(file.path) },
    ),
  }
}

async function newlyIgnored(store: Store, start: string | undefined, end: string): Promise<string[]> {
  if (start === undefined) return []
  const [then, now] = await Promise.all([readSnapshot(store, start), readSnapshot(store, end)])
  return [...now.ignored].filter((path) => !wasIgnored(then, path)).map(shownPath)
}

async function keptDiff(fleet: Fleet, task: Task): Promise<Diff | undefined> {
  const { changes } = await keptOf(fleet, task)
  const path = patchPath(fleet, task)
  const size = (await HERE.stat(path))?.size ?? 0
  // The versions that it names may be gone, so its gaps are not offered for unfolding.
  return changes && { changes, patch: String(await HERE.read(path, 0, size)).replace(/(?<=\n)index .*\n/g, '') }
}

async function roundChanges(fleet: Fleet, task: Task, only?: number): Promise<ReviewChanges | null> {
  if (task.promptedAt === undefined) return null
  const taking = (): Promise<Diff | undefined> => diffOf(fleet.machine(task.machine), task, MAX_BYTES, only)
  const kept = only === undefined && !isInRound(task) ? await keptDiff(fleet, task) : undefined
  const diff = kept && !liveSnapshots(task) ? kept : ((await (kept ? taking().catch(() => kept) : taking())) ?? kept)
  return diff ? { ...withPatches(diff), alongside: workedAlongside(task, await fleet.state.tasks(), only) } : null
}

export async function reviewChanges(
  fleet: Fleet,
  task: Task,
  { snapshot: end, isWhole }: ReviewState,
  scope: ReviewScope,
): Promise<ReviewChanges | null> {
  if (scope !== 'all' && 'round' in scope) return roundChanges(fleet, task, scope.round)
  const snapshots = liveSnapshots(task)
  if (!snapshots || end === undefined) return roundChanges(fleet, task)
  return withStore(fleet.machine(task.machine), snapshots, { keeps: false }, async (store) => {
    const start = scope === 'all' ? snapshots.rounds[0]?.start : scope.since
    const changes =
      scope !== 'all'
        ? await describeEdits(store, [...(await readRound(store, { start, end }, 1, task)).edits.values()])
        : await (isWhole ? wholeChanges(store, task, snapshots, end) : roundChanges(fleet, task))
    // Its branch has all of it now, and the rounds still show what that was.
    const isLanded = scope === 'all' && task.landing && changes?.files.every(({ isByProduct }) => isByProduct)
    const shown = isLanded ? await roundChanges(fleet, task) : changes
    return shown && { ...shown, ignored: await newlyIgnored(store, start, end) }
  })
}

export function reviewedText(fleet: Fleet, task: Task, blob: string): Promise<string> {
  const snapshots = task.snapshots ?? fail('snapshots-deleted')
  return withStore(fleet.machine(task.machine), snapshots, { keeps: false }, async (store) =>
    Buffer.from(await store.raw(['cat-file', 'blob', blob]), 'latin1').toString(),
  )
}
