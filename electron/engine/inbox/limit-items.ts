import { MARKS, type InboxItem } from '#shared/inbox.ts'
import { workIdOf } from '#shared/origin.ts'
import type { LimitRecord } from '#shared/spending.ts'
import type { Digest } from '../library/digests.ts'

/** What happened at a limit, and whether the user has put it away. */
export interface LimitNews {
  record: LimitRecord
  isRead: boolean
}

/** The last word about each session, each task and the day. Spending that cannot be counted is a matter of its own. */
export function limitNews(records: LimitRecord[], readUpTo: Map<string, number>): LimitNews[] {
  const latest = new Map(records.map((record) => [`${record.spender?.id} ${record.outcome === 'uncounted'}`, record]))
  return Array.from(latest.values(), (record) => ({ record, isRead: readUpTo.has(MARKS.limit(record.id)) }))
}

function itemOf(record: LimitRecord, digest: Digest | undefined): InboxItem {
  const { id, at, outcome, spender } = record
  const taskId = spender?.runsIn === 'herdr' ? spender.id : undefined
  const name = MARKS.limit(id)
  return {
    id: name,
    ...(outcome === 'stopped'
      ? { kind: 'interrupted', group: 'ended-badly' }
      : { kind: 'concern', group: 'going-wrong' }),
    title: (taskId === undefined ? digest?.entry.title : undefined) ?? spender?.title,
    sessionId: spender?.runsIn === 'dsh' ? spender.id : undefined,
    taskId,
    project: digest?.entry.project,
    at,
    cost: digest?.cost,
    leadsTo: { key: spender?.key, taskId },
    mark: { name, upTo: at },
    news: { is: 'limit', record },
  }
}

/** A stop stands until the next prompt. Until then it is all that is said of how that work ended. */
export function withLimits(items: InboxItem[], limits: LimitNews[], digests: Digest[]): InboxItem[] {
  const digestOf = ({ spender }: LimitRecord): Digest | undefined =>
    spender && digests.find(({ entry }) => workIdOf(entry) === spender.id)
  const standing = limits.filter(
    ({ record }) => record.outcome !== 'stopped' || (digestOf(record)?.entry.promptedAt ?? 0) <= record.at,
  )
  const stopped = new Set(standing.flatMap(({ record }) => (record.outcome === 'stopped' ? record.spender!.id : [])))
  const isTold = ({ kind, taskId, sessionId = '' }: InboxItem): boolean =>
    (kind === 'finished' || kind === 'interrupted') && stopped.has(taskId ?? sessionId)
  return [
    ...items.filter((item) => !isTold(item)),
    ...standing.flatMap(({ record, isRead }) => (isRead ? [] : itemOf(record, digestOf(record)))),
  ]
}
