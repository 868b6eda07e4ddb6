import { gitWith } from '../git/git.ts'
import type { RawPath } from '../machine.ts'
import type { Task } from '../task.ts'
import { editsBetween, type ReadRound } from './edits.ts'
import { changedSince } from './since.ts'
import { readSnapshot } from './snapshot.ts'
import { rawPath, records, type Store } from './store.ts'

/** The files that it made and that are still as it left them. It may have run after the snapshot in question. */
async function leftByCheck({ machine }: Store, task: Task): Promise<RawPath[]> {
  const { made = [], snapshot } = task.check ?? {}
  const edited = made.length > 0 && snapshot !== undefined ? await changedSince(machine, task, snapshot) : []
  return made.filter((name) => !edited.some(({ path }) => path === name)).map(rawPath)
}

async function committedSince({ machine, root }: Store, base: string): Promise<Set<RawPath>> {
  const args = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', base, 'HEAD']
  return new Set(records((await gitWith(machine, ['-C', root]).run(args)).stdout.toString('latin1')))
}

/**
 * The files of a worktree that are no part of the work, as of a snapshot: those that are still as its set-up command or
 * its check left them, unless a round has changed them or a commit has taken them in.
 */
export async function byProducts(store: Store, task: Task, rounds: ReadRound[], id: string): Promise<Set<RawPath>> {
  const start = rounds[0]?.start
  const setUp = new Set(start?.uncommitted.keys())
  if (setUp.size > 0)
    for (const { path } of await editsBetween(store, start!, await readSnapshot(store, id))) setUp.delete(path)
  const made = [...setUp, ...(await leftByCheck(store, task))]
  const base = task.worktree?.base
  const committed = made.length > 0 && base !== undefined ? await committedSince(store, base) : undefined
  return new Set(made.filter((path) => !committed?.has(path) && !rounds.some(({ edits }) => edits.has(path))))
}
