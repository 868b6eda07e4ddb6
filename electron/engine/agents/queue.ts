import { setTimeout } from 'node:timers/promises'
import { fail } from '#shared/errors.ts'
import { isRunning, thisOwner } from './owner.ts'
import { freeSlots } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import type { Edit } from './state-file.ts'
import { holdsSlot, type Task, type TaskState } from './task.ts'

const QUEUE_POLL_MS = 750

type Queued = Task & { state: TaskState & { phase: 'queued' } }

function queueOf(tasks: Task[]): Queued[] {
  return tasks
    .filter((task): task is Queued => task.state.phase === 'queued' && isRunning(task.state.owner))
    .toSorted((a, b) => a.state.owner.since - b.state.owner.since)
}

function slotsLeft({ settings }: Fleet, tasks: Task[]): number {
  return settings.maxParallelAgents - tasks.filter(holdsSlot).length
}

/** Joins the queue, inside a change of the state file. */
export function enqueue(fleet: Fleet, edit: Edit, task: Omit<Task, 'state'>, { isResume = false } = {}): Task {
  const { queueTimeoutMs, maxQueuedAgents, maxParallelAgents } = fleet.settings
  const queue = queueOf(edit.tasks)
  const room = Math.max(0, slotsLeft(fleet, edit.tasks)) + (queueTimeoutMs === 0 ? 0 : maxQueuedAgents)
  if (queue.length >= room) fail('queue-full', { max: maxParallelAgents })
  const since = Math.max(Date.now(), ...queue.map(({ state }) => state.owner.since + 1))
  return edit.put({ ...task, state: { phase: 'queued', owner: { ...thisOwner(), since }, isResume } })
}

/** Waits until the task is first in line and a slot is free. */
export async function takeSlot(fleet: Fleet, { taskId, name }: Task, signal?: AbortSignal): Promise<Task> {
  const since = Date.now()
  for (let waited = false; ; waited = true) {
    const started = await fleet.state.edit((edit) => {
      const queue = queueOf(edit.tasks)
      const task = queue.find((other) => other.taskId === taskId)
      if (!task || signal?.aborted) fail('spawn-aborted')
      if (queue.indexOf(task) >= slotsLeft(fleet, edit.tasks)) return undefined
      const queuedMs = waited ? Date.now() - since : undefined
      return edit.put({ ...task, state: { ...task.state, phase: 'starting' }, queuedMs })
    })
    if (started && waited) fleet.state.audit('spawn-queued', { taskId, name, queuedMs: started.queuedMs })
    if (started) return started
    if (Date.now() - since >= fleet.settings.queueTimeoutMs) fail('queue-timeout')
    await setTimeout(QUEUE_POLL_MS)
    await freeSlots(fleet)
  }
}
