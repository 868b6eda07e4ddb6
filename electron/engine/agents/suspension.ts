import type { Fleet } from './fleet.ts'
import type { TaskPane } from './task-pane.ts'
import type { Task } from './task.ts'

/** herdr reports a bare shell both when an agent has exited and after Ctrl+Z. Only the shell's children tell which. */
export async function isSuspended(fleet: Fleet, task: Task, pane: TaskPane | undefined): Promise<boolean> {
  if (!pane || pane.agent) return false
  const machine = fleet.machine(task.machine)
  // Of a machine that is only mounted, the processes cannot be seen.
  if (task.machine !== undefined && machine.isHere) return false
  const shellPid = await fleet.herdr(task.machine).shellPid(pane.pane_id)
  if (shellPid === undefined) return false
  const { stdout } = await machine.run(['ps', '-A', '-o', 'ppid=', '-o', 'stat='])
  return new RegExp(`^ *${shellPid} +T`, 'm').test(String(stdout))
}
