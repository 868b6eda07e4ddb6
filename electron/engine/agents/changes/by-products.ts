import type { RawPath } from '../machine.ts'
import type { Task } from '../task.ts'
import { editsBetween, type ReadRound } from './edits.ts'
import { readSnapshot } from './snapshot.ts'
import { rawPath, type Store } from './store.ts'

/**
 * The files of a worktree that are no part of the work, as of a snapshot: those that are still as its set-up command
 * left them, and those that its check made, unless a round has changed them.
 */
export async function byProducts(store: Store, task: Task, rounds: ReadRound[], id: string): Promise<Set<RawPath>> {
  const start = rounds[0]?.start
  const setUp = new Set(start?.uncommitted.keys())
  if (setUp.size > 0)
    for (const { path } of await editsBetween(store, start!, await readSnapshot(store, id))) setUp.delete(path)
  const made = [...setUp, ...(task.check?.made ?? []).map(rawPath)]
  return new Set(made.filter((path) => !rounds.some(({ edits }) => edits.has(path))))
}
