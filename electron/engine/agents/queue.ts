import { setTimeout } from 'node:timers/promises'
import { isActive } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { freeSlots } from './reconcile.ts'
import type { Site } from './site.ts'
import type { Edit } from './state-file.ts'
import { hasLiveOwner, type Task } from './task.ts'

const QUEUE_POLL_MS = 750

function queueOf(tasks: Task[]): Task[] {
  return tasks
    .filter((task) => task.status === 'queued' && hasLiveOwner(task))
    .toSorted((a, b) => a.owner!.since - b.owner!.since)
}

/** Joins the queue, inside a change of the state file. */
export function enqueue({ settings }: Site, edit: Edit, task: Task): Task {
  const queue = queueOf(edit.tasks)
  const free = settings.maxParallelAgents - edit.tasks.filter(({ status }) => isActive(status)).length
  const room = settings.queueTimeoutMs === 0 ? 0 : settings.maxQueuedAgents
  if (queue.length >= Math.max(0, free) + room) fail('queue-full', { max: settings.maxParallelAgents })
  const since = Math.max(task.owner!.since, ...queue.map(({ owner }) => owner!.since + 1))
  return edit.put({ ...task, status: 'queued', placing: undefined, owner: { ...task.owner!, since } })
}

/** Waits until the task is first in line and a slot is free. */
export async function takeSlot(site: Site, task: Task, signal?: AbortSignal): Promise<Task> {
  const since = Date.now()
  for (let waited = false; ; waited = true) {
    const started = await site.state.edit((edit) => {
      const place = queueOf(edit.tasks).findIndex(({ taskId }) => taskId === task.taskId)
      if (place < 0 || signal?.aborted) fail('spawn-aborted')
      const free = site.settings.maxParallelAgents - edit.tasks.filter(({ status }) => isActive(status)).length
      return place < free
        ? edit.put({ ...task, status: 'starting', queuedMs: waited ? Date.now() - since : undefined })
        : undefined
    })
    if (started && waited)
      site.state.audit('spawn-queued', { taskId: task.taskId, name: task.name, queuedMs: started.queuedMs })
    if (started) return started
    if (Date.now() - since >= site.settings.queueTimeoutMs) fail('queue-timeout')
    await setTimeout(QUEUE_POLL_MS)
    await freeSlots(site)
  }
}
