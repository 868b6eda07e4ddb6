import { MARKS, type InboxItem, type News } from '#shared/inbox.ts'
import type { SessionEntry } from '#shared/library.ts'
import type { Presence } from '#shared/messaging.ts'
import type { Digest } from '../library/digests.ts'
import { doubtAbout, lastWordAt, liveConcerns, silence, type Subject } from './trouble.ts'

/** Where nothing shows whether some DSH has a session loaded, a turn that is still written to is taken to run. */
export const UNSEEN_MS = 2 * 60_000

/** What is known of a session besides its log. */
export interface Signs {
  /** What the connected DSH says of it, and of each of its subagents, if that is more than cold. */
  presence: Presence | undefined
  subagents: Presence[]
  /** Whether any DSH has it loaded, where that can be seen. */
  isLoaded: boolean | undefined
  now: number
}

export function subjectOf({ entry: { title, id: sessionId, project }, cost }: Digest): Subject {
  return { title, sessionId, project, cost }
}

export function hasUnendedWork({ ending, inBackground }: SessionEntry): boolean {
  return ending === 'open' || inBackground > 0
}

function isAlive(digest: Digest, { presence, isLoaded, now }: Signs): boolean {
  return presence !== undefined || (isLoaded ?? now < lastWordAt(digest) + UNSEEN_MS)
}

function howItEnded(digest: Digest): [InboxItem['kind'], News] {
  const { ending = '', error, inBackground, lastTurn } = digest.entry
  if (ending === 'open' || ending === 'interrupted' || ending === 'aborted')
    return ['interrupted', lastTurn?.ask ? { is: 'lost-ask', ask: lastTurn.ask } : { is: 'cut-off', ending }]
  if (ending === 'max-tokens') return ['interrupted', { is: 'cut-off', ending }]
  if (ending !== 'completed') return ['failed', { is: 'failed', ending, error }]
  const concern = doubtAbout(digest)
  if (concern) return ['concern', { is: 'concern', concern }]
  if (inBackground > 0) return ['interrupted', { is: 'lost-work', count: inBackground }]
  return ['finished', { is: 'answer', text: lastTurn?.answer, isChecked: digest.isChecked }]
}

function ended(digest: Digest): InboxItem[] {
  const { entry, subagents, readUpTo } = digest
  const { id = '', key, kind: sessionKind, lastTurn, ending } = entry
  if (!lastTurn || lastTurn.endedAt <= readUpTo || lastTurn.wasStopped) return []
  if (ending === 'forked' || sessionKind === 'subagent') return []
  const [kind, news] = howItEnded(digest)
  const failed = subagents.filter((subagent) => subagent.ending === 'error' && subagent.lastAt! > readUpTo)
  return [
    {
      ...subjectOf(digest),
      id: `turn ${id} ${lastTurn.startedAt}`,
      kind,
      group: kind === 'finished' ? 'finished' : 'ended-badly',
      at: lastTurn.endedAt,
      turn: lastTurn.turn,
      since: lastTurn.startedAt,
      leadsTo: { key, rowId: news.is === 'concern' ? news.concern.rowId : undefined },
      mark: { name: MARKS.session(id), upTo: lastTurn.endedAt },
      failedSubagents: failed.map((subagent) => ({
        id: subagent.id,
        key: subagent.key,
        title: subagent.title,
        error: subagent.error,
      })),
      news,
    },
  ]
}

/** An ask of a DSH that has the session loaded, and to which we have no connection. */
function askElsewhere(digest: Digest): InboxItem[] {
  const { id, key, lastTurn, lastAt } = digest.entry
  if (!lastTurn?.ask) return []
  const { ask } = lastTurn
  return [
    {
      ...subjectOf(digest),
      id: `logged ask ${id} ${ask.rowId}`,
      kind: ask.kind,
      group: 'waiting',
      at: lastAt,
      since: lastTurn.startedAt,
      leadsTo: { key, rowId: ask.rowId },
      news: { is: 'ask-elsewhere', ask },
    },
  ]
}

/** What a session of DSH has to tell, besides the asks that DSH itself has sent. */
export function sessionItems(digest: Digest, signs: Signs): InboxItem[] {
  const { entry } = digest
  const { presence, subagents, isLoaded, now } = signs
  const subject = subjectOf(digest)
  const all = [presence, ...subagents]
  const isBusy = all.includes('running') || all.includes('waiting')
  if (!isBusy && !(hasUnendedWork(entry) && isAlive(digest, signs))) return ended(digest)

  const elsewhere = presence === undefined && isLoaded && entry.ending === 'open' ? askElsewhere(digest) : []
  const isWaiting = all.includes('waiting') || elsewhere.length > 0
  // Work in the background puts off "finished", but not the news that the turn itself went wrong.
  const isOver = entry.ending !== 'open' && presence !== 'running' && presence !== 'waiting'
  const badly = isOver ? ended(digest).filter(({ news }) => news.is !== 'answer' && news.is !== 'lost-work') : []
  return [...elsewhere, ...liveConcerns(digest, subject), ...(isWaiting ? [] : silence(digest, subject, now)), ...badly]
}
