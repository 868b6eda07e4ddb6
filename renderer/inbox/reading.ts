import type { InboxItem } from '#shared/inbox.ts'
import { api } from '../engine/api.ts'
import { refetch } from '../engine/queries.ts'

/** What waits must be answered, and what still goes wrong must be judged. */
export function isPutAwayByReading({ group, mark, taskId }: InboxItem): boolean {
  return (group === 'finished' || group === 'ended-badly') && (mark ?? taskId) !== undefined
}

/** With `andMore`, also the sessions that are too many to list. */
export async function markRead(items: InboxItem[], andMore = false): Promise<void> {
  const marks = items.flatMap(({ mark }) => mark ?? [])
  await api.markRead(marks, andMore)
  for (const { mark, taskId } of items) if (!mark && taskId !== undefined) await api.markSeen(taskId)
  await refetch('inbox')
}
