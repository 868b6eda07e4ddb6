import { randomUUID } from 'node:crypto'
import { uptime } from 'node:os'
import { isAlive } from '../processes.ts'

/** The process that is queueing, starting or prompting a task. */
export interface Owner {
  pid: number
  run: string
  since: number
}

/** A thread that is restarted keeps its process id, and gets a new one of these. */
const RUN = randomUUID()

export function thisOwner(): Owner {
  return { pid: process.pid, run: RUN, since: Date.now() }
}

export function isRunning({ pid, run, since }: Owner): boolean {
  if (pid === process.pid) return run === RUN
  // After a reboot, its id may be anybody's.
  if (since < Date.now() - uptime() * 1000 - 60_000) return false
  return isAlive(pid)
}
