import { fail } from '#shared/errors.ts'
import type { Agent } from './herdr/records.ts'
import type { Fleet } from './fleet.ts'
import type { Task } from './task.ts'

/** An agent that somebody else started. */
export interface Foreign {
  name: string
  agent: Agent
  machine: string | undefined
}

/** What a command or a tool means by a task id, a name or a pane id. */
export async function findTarget(fleet: Fleet, target: string, machine?: string): Promise<Task | Foreign> {
  const task = await fleet.findTask(target, machine)
  if (task) return task
  const { agents } = await fleet.herdr(machine).snapshot()
  const agent = agents.find(({ name, pane_id: paneId }) => name === target || paneId === target)
  return agent ? { name: agent.name ?? agent.pane_id, agent, machine } : fail('task-not-found', { name: target })
}

/** For what may be done only to a task of ours. */
export async function ownTask(fleet: Fleet, target: string, machine?: string): Promise<Task> {
  const found = await findTarget(fleet, target, machine)
  return 'taskId' in found ? found : fail('not-ours')
}
