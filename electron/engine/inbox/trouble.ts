import type { ConcernKind } from '#shared/concerns.ts'
import { MARKS, type InboxItem } from '#shared/inbox.ts'
import { workIdOf } from '#shared/origin.ts'
import type { Digest } from '../library/digests.ts'

/** What goes wrong in a session or a task while it runs. */

/** DSH's own commands time out sooner, and a model that thinks for this long is rare. */
export const SILENT_MS = 10 * 60_000
const GOES_ON: ConcernKind[] = ['loop', 'stuck', 'cache-break']

/** Whose news an item is. */
export type Subject = Pick<InboxItem, 'title' | 'sessionId' | 'taskId' | 'project' | 'cost'>

/** A parent that waits for a busy subagent is not silent. */
export function lastWordAt({ entry, subagents }: Digest): number {
  return subagents.reduce((latest, { lastAt = 0 }) => Math.max(latest, lastAt), entry.lastAt ?? 0)
}

export function liveConcerns({ entry, concerns }: Digest, subject: Subject): InboxItem[] {
  return concerns
    .filter(({ concern }) => concern.isLive && GOES_ON.includes(concern.kind))
    .filter(({ by }) => by !== undefined || entry.ending === 'open')
    .map(({ concern, by }) => ({
      ...subject,
      id: `concern ${concern.id}`,
      kind: 'concern',
      group: 'going-wrong',
      at: concern.time,
      since: entry.lastTurn?.startedAt,
      subagent: by,
      leadsTo: { key: by?.key ?? entry.key, rowId: concern.rowId, taskId: subject.taskId },
      news: { is: 'concern', concern },
    }))
}

/** When a turn that says nothing more will have been silent for too long. Undefined if that will be no news. */
export function silentAt(digest: Digest): number | undefined {
  const { entry, subagents, calmUpTo } = digest
  const since = lastWordAt(digest)
  const isOpen = [entry, ...subagents].some(({ ending }) => ending === 'open')
  return isOpen && since > calmUpTo ? since + SILENT_MS : undefined
}

export function silence(digest: Digest, subject: Subject, now: number): InboxItem[] {
  if (now < (silentAt(digest) ?? Infinity)) return []
  const { entry } = digest
  const [id, at] = [workIdOf(entry)!, lastWordAt(digest)]
  return [
    {
      ...subject,
      id: `silence ${id} ${at}`,
      kind: 'concern',
      group: 'going-wrong',
      at,
      since: entry.lastTurn?.startedAt,
      leadsTo: { key: entry.key, taskId: subject.taskId },
      mark: { name: MARKS.silence(id), upTo: at },
      news: { is: 'silence', pending: entry.lastTurn?.pending },
    },
  ]
}

const DOUBTS: ConcernKind[] = ['unsupported-claim', 'test-edited', 'hidden-failure', 'stuck']

/** The gravest reason not to believe that a turn which has ended did its work. */
export function doubtAbout(digest: Digest | undefined): Digest['concerns'][number]['concern'] | undefined {
  const own = digest?.concerns.flatMap(({ concern, by }) => (by ? [] : concern)) ?? []
  return DOUBTS.flatMap((kind) => own.findLast((concern) => concern.kind === kind) ?? [])[0]
}
