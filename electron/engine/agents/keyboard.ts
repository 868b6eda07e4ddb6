import { join } from 'node:path'
import { withLock } from '../lock.ts'
import { privateFolder } from '../places.ts'
import type { Fleet } from './fleet.ts'
import type { Task } from './task.ts'

/** Two who look at a pane at once would both press, and the second key would reach a screen that nobody has seen. */
export function withKeyboard<T>(fleet: Fleet, task: Task, lookAndPress: () => Promise<T>): Promise<T> {
  return withLock(join(privateFolder(fleet.localFolder(task)), 'keyboard.lock'), lookAndPress)
}
