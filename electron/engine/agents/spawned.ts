import { transcriptKey } from '#shared/keys.ts'
import type { SpawnedTask } from '#shared/session.ts'
import type { Site } from './site.ts'

/** The tasks in a session's timeline. A record that cannot be read is reported on the Agents screen. */
export async function spawnedBy(site: Site, sessionId: string): Promise<SpawnedTask[]> {
  const tasks = await site.state.tasks().catch(() => [])
  return tasks.flatMap(({ origin, taskId, name, status, createdAt, settledAt, updatedAt }) =>
    origin?.sessionId === sessionId
      ? {
          kind: 'task',
          key: transcriptKey(taskId),
          title: name,
          callId: origin.callId,
          status,
          startedAt: createdAt,
          lastAt: settledAt ?? updatedAt,
        }
      : [],
  )
}
