import { isDeepStrictEqual } from 'node:util'
import type { Remote, Served } from '#shared/api.ts'
import type { AgentsApi } from '#shared/calls/agents.ts'
import type { InboxApi } from '#shared/calls/inbox.ts'
import type { MessagingApi } from '#shared/calls/messaging.ts'
import type { AppEvent } from '#shared/events.ts'
import type { Inbox } from '#shared/inbox.ts'
import type { Undelivered } from '#shared/messaging.ts'
import type { LimitRecord } from '#shared/spending.ts'
import type { UnreadApi } from '../library/digests.ts'
import type { ReadMarks } from '../read-marks.ts'
import { throttle } from '../threads/throttle.ts'
import { idsOfInterest, itemsOf, type Sources } from './items.ts'
import { limitNews } from './limit-items.ts'
import { isLoadedAnywhere } from './loaded-elsewhere.ts'

const EVENT_MS = 100
const OUTDATED_BY = new Set<AppEvent['kind']>([
  'asks-changed',
  'receipts-changed',
  'agents-changed',
  'link-changed',
  'library-changed',
  'status-changed',
  'settings-changed',
  'limits-changed',
])
/** A timer stands still while the machine sleeps, and a log's clock can be far ahead of ours. */
const LONGEST_WAIT_MS = 60_000

export interface InboxNeeds extends Pick<Sources, 'usersDsh'> {
  live: Served<Pick<MessagingApi, 'asks' | 'undelivered' | 'link'> & Pick<AgentsApi, 'fleet'>>
  logs: Remote<UnreadApi>
  limitRecords: () => LimitRecord[]
  marks: ReadMarks
  firstTurnAfter: (key: string, time: number) => Promise<number | undefined>
}

export interface InboxService {
  api: Served<InboxApi>
  /** Takes in every event of the engine. */
  hear(event: AppEvent): void
}

/** Works the Inbox out again when one of its sources has changed, and says so if it then differs. */
export function serveInbox(needs: () => InboxNeeds, emit: (event: AppEvent) => void): InboxService {
  let last: Inbox | undefined
  let timer: NodeJS.Timeout | undefined
  let looking: Promise<Inbox> | undefined
  let isOutdated = true

  async function look(): Promise<Inbox> {
    const { live, logs, usersDsh, limitRecords, marks } = needs()
    const [link, fleet, asks] = [await live.link(), await live.fleet(), await live.asks()]
    // A record of messages that cannot be read is reported where the user sends, and in Diagnostics.
    const undelivered = await (async () => live.undelivered())().catch((): Undelivered[] => [])
    const limits = limitNews(limitRecords(), marks.current.upTo)
    const heard = { link, asks, undelivered, agents: fleet.agents, limits }
    const { more, isComplete: isIndexed, ...logged } = await logs.digests(idsOfInterest(heard))
    const now = Date.now()
    const { items, nextAt } = itemsOf({ ...heard, ...logged, isLoaded: isLoadedAnywhere, usersDsh, now })

    clearTimeout(timer)
    if (nextAt !== undefined) timer = setTimeout(outdate, Math.min(nextAt - now, LONGEST_WAIT_MS)).unref()
    const isComplete = last?.isComplete || (isIndexed && link.state !== 'connecting' && fleet.herdr !== undefined)
    const inbox = { items, more, isComplete }
    if (!isDeepStrictEqual(inbox, last)) emit({ kind: 'inbox-changed' })
    return (last = inbox)
  }

  /** One look at a time, so that an earlier one never has the last word. */
  async function current(): Promise<Inbox> {
    if (looking) await looking.catch(() => {})
    if (looking) return looking
    if (last && !isOutdated) return last
    isOutdated = false
    looking = look().finally(() => (looking = undefined))
    looking.catch(() => (isOutdated = true))
    return looking
  }

  // Whoever asks for the Inbox is told why it cannot be worked out.
  const lookSoon = throttle(EVENT_MS, () => void current().catch(() => {}))
  function outdate(): void {
    isOutdated = true
    lookSoon()
  }

  return {
    hear({ kind }) {
      if (OUTDATED_BY.has(kind)) outdate()
    },
    api: {
      inbox: current,
      async unread(key) {
        const { logs, firstTurnAfter } = needs()
        const unread = await logs.unread(key)
        if (!unread) return null
        const { since, mark, isOpen } = unread
        // A turn that has no end is read only once it is known to have been cut off.
        if (isOpen && !(await current()).items.some((item) => isDeepStrictEqual(item.mark, mark))) return null
        return { rowId: await firstTurnAfter(key, since), mark }
      },
      async markRead(marks, andMore) {
        await needs().logs.markRead(marks, andMore)
        outdate()
      },
      limitStops: () =>
        needs()
          .limitRecords()
          .filter(({ outcome }) => outcome === 'stopped'),
      activitySince: (from) => needs().logs.activitySince(from),
    },
  }
}
