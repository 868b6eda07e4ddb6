import { restoreOf } from '#shared/changes.ts'
import type { Fleet } from '../fleet.ts'
import { keptOf } from '../kept.ts'
import type { Task } from '../task.ts'
import { restoresOf } from './restore.ts'
import { indexPath } from './rounds.ts'
import { refsOf, withStore } from './store.ts'

const KEEP_MS = 30 * 24 * 60 * 60_000

/** The only copy of something that the user wrote stays, however old. */
async function holdsUsersWork(fleet: Fleet, task: Task): Promise<boolean> {
  const { changes } = await keptOf(fleet, task)
  const restores = await restoresOf(fleet, task)
  return !changes || (changes.overwritten ?? []).some((work) => work.canRestore && !restoreOf(work, restores))
}

async function deleteSnapshots(fleet: Fleet, task: Task, isLastOfStore: boolean): Promise<void> {
  const machine = fleet.machine(task.machine)
  const snapshots = task.snapshots!
  await withStore(machine, snapshots, { keeps: true }, async (store) => {
    const change = { snapshots: { ...snapshots, isDeleted: true } }
    if (await fleet.state.patch(task, change, { ifUnchanged: true })) {
      const refs = await store.raw(['for-each-ref', '--format=delete %(refname)', refsOf(task.taskId)])
      await store.raw(['update-ref', '--stdin'], refs)
      await machine.remove(indexPath(machine, snapshots, task))
    }
    // What is newer may belong to a snapshot that is being taken.
    if (isLastOfStore) await store.raw(['-c', 'pack.window=0', 'gc', '--quiet', '--prune=1.hour.ago'])
  })
}

/** Deletes the snapshots of tasks that were closed long ago. Their diffs stay. What fails is tried the next time. */
export async function deleteOldSnapshots(fleet: Fleet, now = Date.now()): Promise<void> {
  const old: Task[] = []
  for (const task of await fleet.state.tasks()) {
    const { state, snapshots } = task
    const isOld = state.phase === 'closed' && now - (state.closedAt ?? task.updatedAt) > KEEP_MS
    if (isOld && snapshots && !snapshots.isDeleted && !(await holdsUsersWork(fleet, task))) old.push(task)
  }
  for (const tasks of Map.groupBy(old, ({ machine, snapshots }) => `${machine}:${snapshots!.store}`).values())
    for (const task of tasks) await deleteSnapshots(fleet, task, task === tasks.at(-1)).catch(() => {})
}
