import { isDeepStrictEqual } from 'node:util'
import type { Machine } from '../machine.ts'
import type { Task } from '../task.ts'
import { editsBetween } from './edits.ts'
import { snapshot } from './rounds.ts'
import { readSnapshot } from './snapshot.ts'
import { shownPath, withStore } from './store.ts'

/** Whether a task's files are still as they were when something was said of them. The task must have snapshots. */

/** Takes a snapshot outside any round, and returns its id. It is kept as long as the task's others. */
export function keepFiles(machine: Machine, task: Task): Promise<string> {
  const snapshots = task.snapshots!
  return withStore(machine, snapshots, { keeps: true }, async (store) => {
    return (await snapshot(store, task, snapshots, { keeps: true })).id
  })
}

/** The files whose bytes or mode now differ from a snapshot's. Of those too large to keep, the size or the time. */
export function changedSince(machine: Machine, task: Task, id: string): Promise<{ path: string; isNew: boolean }[]> {
  const snapshots = task.snapshots!
  return withStore(machine, snapshots, { keeps: false }, async (store) => {
    const taken = await snapshot(store, task, snapshots, { keeps: false })
    if (taken.id === id) return []
    const [then, now] = await Promise.all([readSnapshot(store, id), readSnapshot(store, taken.id)])
    const changed = new Map((await editsBetween(store, then, now)).map(({ path, before }) => [path, !before]))
    for (const path of new Set([...then.notKept.keys(), ...now.notKept.keys()]))
      if (!isDeepStrictEqual(then.notKept.get(path), now.notKept.get(path)))
        changed.set(path, !then.notKept.has(path) && (changed.get(path) ?? true))
    return Array.from(changed, ([path, isNew]) => ({ path: shownPath(path), isNew }))
  })
}
