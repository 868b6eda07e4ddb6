import type { Changes } from '#shared/changes.ts'
import { fail } from '#shared/errors.ts'
import { gitWith } from '../git/git.ts'
import type { Machine, RawPath } from '../machine.ts'
import { isInRound, nameOf, type Round, type Snapshots, type Task } from '../task.ts'
import { describe } from './describe.ts'
import { joinEdits, readRound, type ReadRound } from './edits.ts'
import { excludesFor } from './listing.ts'
import { overwrittenIn } from './overwritten.ts'
import { readSnapshot, takeSnapshot, type SnapshotOptions } from './snapshot.ts'
import {
  makeStore,
  shownPath,
  scratchOfDay,
  snapshotFailed,
  STORE_VERSION,
  storePath,
  withStore,
  type Store,
} from './store.ts'

/** A round lies between two snapshots. What happens between rounds is the user's. */

export interface Diff {
  changes: Changes
  patch: string
}

export function indexPath(machine: Machine, { store }: Snapshots, { taskId }: Task): string {
  return machine.join(store, `${taskId}.index`)
}

/** Whether their snapshots are of the same files. */
export function sharesFolder(one: Task, other: Task): boolean {
  const root = one.snapshots?.root
  return root !== undefined && root === other.snapshots?.root && one.machine === other.machine
}

function overlap(one: Round, other: Round): boolean {
  const isBegunBy = ({ startedAt = Infinity }: Round, { endedAt = Infinity }: Round): boolean => startedAt < endedAt
  return isBegunBy(one, other) && isBegunBy(other, one)
}

/** The other tasks that worked on the same files during its rounds, or during one. No snapshot tells whose a change is. */
export function workedAlongside(task: Task, tasks: Task[], only?: number): string[] {
  const roundsOf = (one: Task): Round[] =>
    // A round whose end was missed did not go on for ever.
    (one.snapshots?.rounds ?? []).map((round) => ({ endedAt: isInRound(one) ? undefined : one.updatedAt, ...round }))
  const own = roundsOf(task).filter((_, index) => only === undefined || index + 1 === only)
  return tasks
    .filter((other) => other.taskId !== task.taskId && sharesFolder(task, other))
    .filter((other) => roundsOf(other).some((theirs) => own.some((round) => overlap(round, theirs))))
    .map(nameOf)
}

/** Undefined outside a repository. A task that was prompted without snapshots has a round without a start. */
async function snapshotsOf(machine: Machine, task: Task): Promise<Snapshots | undefined> {
  if (task.snapshots && !task.snapshots.isDeleted) return task.snapshots
  if (!task.baseline || (await machine.realFolder(task.cwd)) === undefined) return task.snapshots
  const git = gitWith(machine, ['-C', task.cwd])
  const ask = (...args: string[]): Promise<string> => git.output(['rev-parse', '--path-format=absolute', ...args])
  try {
    const store = storePath(machine, task.artifactDir, await ask('--git-common-dir'))
    await makeStore(machine, store, await ask('--show-object-format'))
    const rounds = task.promptedAt === undefined || task.snapshots ? [] : [{}]
    return { formatVersion: STORE_VERSION, store, root: await ask('--show-toplevel'), rounds }
  } catch (error) {
    return snapshotFailed(error)
  }
}

export async function snapshot(
  store: Store,
  task: Task,
  snapshots: Snapshots,
  options: Pick<SnapshotOptions, 'asOfMs' | 'endedMs' | 'commit' | 'isEnd'> & { keeps: boolean },
): ReturnType<typeof takeSnapshot> {
  const { machine } = store
  const last = snapshots.rounds.flatMap(({ start, end }) => [start, end]).findLast(Boolean)
  const index = indexPath(machine, snapshots, task)
  const taken = await takeSnapshot(store, {
    ...options,
    onlyUncommitted: !options.keeps && last === undefined,
    previous: last === undefined ? undefined : await readSnapshot(store, last),
    index,
    except: machine.join(task.artifactDir, '..'),
    excludes: await excludesFor(machine, snapshots.root, task.cwd),
  })
  if (options.keeps) {
    await store.pin(task.taskId, taken.id)
    await machine.move(machine.join(store.scratch, 'index'), index)
    await machine.remove(machine.join(store.path, scratchOfDay(2)))
  }
  return taken
}

/** Gives the last round its end, if it has none. */
async function closed(
  store: Store,
  task: Task,
  snapshots: Snapshots,
  keeps: boolean,
  { endedMs, ...fields }: Round & { endedMs?: number } = {},
): Promise<Snapshots> {
  const last = snapshots.rounds.at(-1)
  if (!last || last.end !== undefined) return snapshots
  const head = /^[0-9a-f]+$/.test(task.baseline?.head ?? '') ? task.baseline!.head : undefined
  const commit = last.start ? undefined : (head ?? (await store.treeOf([])))
  const { id: end } = await snapshot(store, task, snapshots, { keeps, commit, endedMs, isEnd: true })
  return { ...snapshots, rounds: snapshots.rounds.with(-1, { ...last, ...fields, end, endedAt: Date.now() }) }
}

async function opened(store: Store, task: Task, snapshots: Snapshots, asOfMs?: number): Promise<Snapshots> {
  // A round that was typed into the pane may have begun at any time since the last.
  const startedAt = (asOfMs === undefined ? undefined : snapshots.rounds.at(-1)?.endedAt) ?? Date.now()
  const { id: start, isUnchanged } = await snapshot(store, task, snapshots, { keeps: true, asOfMs })
  const isApproximate = (asOfMs !== undefined && !isUnchanged) || undefined
  return { ...snapshots, rounds: [...snapshots.rounds, { start, startedAt, isApproximate }] }
}

export interface Beginning {
  /** For a round that has begun already, since somebody typed into the pane: when, by the machine's clock, or 0. */
  sinceMs?: number
  /** The files that a task without snapshots was found to have changed. */
  changedPaths?: string[]
}

/** The task's snapshots, with a new round. Outside a repository there are none. */
export async function beginRound(
  machine: Machine,
  task: Task,
  { sinceMs, changedPaths }: Beginning = {},
): Promise<Snapshots | undefined> {
  const found = await snapshotsOf(machine, task)
  if (!found) return undefined
  return withStore(machine, found, { keeps: true }, async (store) => {
    // Its end was missed. If the next has begun too, nothing tells them apart.
    const last = found.rounds.at(-1)
    if (last && last.end === undefined && sinceMs !== undefined)
      return { ...found, rounds: found.rounds.with(-1, { ...last, isApproximate: true }) }
    const missed = last?.start ? { isApproximate: true } : { paths: changedPaths }
    return opened(store, task, await closed(store, task, found, true, missed), last && sinceMs)
  })
}

/** The task's snapshots, with its round ended. The times are the transcript's, where it has them. */
export async function endRound(
  machine: Machine,
  task: Task,
  { promptedAt, endedMs, workedMs }: { promptedAt?: number; endedMs?: number; workedMs?: number } = {},
): Promise<Snapshots | undefined> {
  if (task.promptedAt === undefined) return task.snapshots
  const found = await snapshotsOf(machine, task)
  const last = found?.rounds.at(-1)
  // A round that is judged a second time keeps its diff.
  if (!found || (last?.end !== undefined && promptedAt !== undefined && promptedAt === last.promptedAt)) return found
  return withStore(machine, found, { keeps: true }, async (store) => {
    const begun = last?.end === undefined ? found : await opened(store, task, found, promptedAt ?? 0)
    return closed(store, task, begun, true, { promptedAt, endedMs, workedMs })
  })
}

export async function readRounds(store: Store, task: Task, { rounds }: Snapshots): Promise<ReadRound[]> {
  const read: ReadRound[] = []
  for (const [index, round] of rounds.entries())
    if (round.end !== undefined) read.push(await readRound(store, round, index + 1, task))
  return read
}

function isOnlyLater(rounds: ReadRound[], path: RawPath): boolean {
  return rounds.every(({ edits, end }) => !edits.has(path) || end.changedLater.has(path))
}

/** What the agent changed in one round, or in all. One that has not ended is taken up to now. */
export async function diffOf(machine: Machine, task: Task, maxBytes: number, only?: number): Promise<Diff | undefined> {
  const found = task.snapshots ?? (await snapshotsOf(machine, task))
  if (!found) return undefined
  // A worktree that was removed after a round whose end was missed is no change of the agent's.
  const isOpen = found.rounds.at(-1)?.end === undefined
  if (isOpen && !isInRound(task) && (await machine.realFolder(found.root)) === undefined) return undefined
  if (only !== undefined && !found.rounds[only - 1]) fail('no-such-round', { max: found.rounds.length })
  return withStore(machine, found, { keeps: false }, async (store) => {
    const upToNow = await closed(store, task, found, false, isInRound(task) ? {} : { isApproximate: true })
    const all = await readRounds(store, task, upToNow)
    if (all.length === 0) return undefined
    const isChosen = (round: number): boolean => only === undefined || round === only
    const rounds = all.filter(({ number }) => isChosen(number))
    const chains = [...(await joinEdits(rounds)).values()]
    const blind = rounds.find(({ start }) => !start)
    // A commit has its files as git stores them, which may be with other line endings than the folder's.
    const { files, patch, truncated } = await describe(store, chains, maxBytes, blind ? ['--ignore-cr-at-eol'] : [])
    const changes: Changes = {
      files: files.map(({ rawPath, ...file }) => ({
        ...file,
        dirtyAtStart: blind?.edits.get(rawPath)?.dirtyAtStart === true,
        changedLater: isOnlyLater(rounds, rawPath) || undefined,
        untracked: file.change !== 'deleted' && rounds.at(-1)!.end.uncommitted.get(rawPath)?.untracked === true,
      })),
      truncated,
      overwritten: (await overwrittenIn(store, all)).filter(({ round }) => isChosen(round)),
      dirtyAtStart: all[0]!.start && [...all[0]!.start.uncommitted.keys()].map(shownPath),
      rounds: found.rounds.length,
      isApproximate: upToNow.rounds.some(({ isApproximate }, index) => isApproximate && isChosen(index + 1)),
    }
    return { changes, patch }
  })
}
