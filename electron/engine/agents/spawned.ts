import { taskKey } from '#shared/keys.ts'
import type { SpawnedTask } from '#shared/session.ts'
import type { Fleet } from './fleet.ts'
import { statusOf } from './task.ts'

/** The tasks in a session's timeline. A record that cannot be read is reported on the Agents screen. */
export async function spawnedBy(fleet: Fleet, sessionId: string): Promise<SpawnedTask[]> {
  const tasks = await fleet.state.tasks().catch(() => [])
  return tasks.flatMap(({ origin, taskId, name, state, createdAt, ending, updatedAt }) =>
    origin?.sessionId === sessionId
      ? {
          kind: 'task',
          key: taskKey(taskId),
          title: name,
          callId: origin.callId,
          status: statusOf({ state }),
          startedAt: createdAt,
          lastAt: ending?.at ?? updatedAt,
        }
      : [],
  )
}
