import { isDeepStrictEqual } from 'node:util'
import type { Served } from '#shared/api.ts'
import type { AgentsApi } from '#shared/calls/agents.ts'
import type { InboxApi } from '#shared/calls/inbox.ts'
import type { MessagingApi } from '#shared/calls/messaging.ts'
import type { AppEvent } from '#shared/events.ts'
import type { Inbox } from '#shared/inbox.ts'
import { throttle } from '../threads/throttle.ts'
import { itemsOf } from './items.ts'

const EVENT_MS = 100
const OUTDATED_BY = new Set<AppEvent['kind']>(['asks-changed', 'receipts-changed', 'agents-changed', 'link-changed'])

export type InboxNeeds = Served<Pick<MessagingApi, 'asks' | 'undelivered' | 'link'> & Pick<AgentsApi, 'fleet'>>

export interface InboxService {
  api: Served<InboxApi>
  /** Takes in every event of the engine. */
  hear(event: AppEvent): void
}

/** Works the Inbox out again when one of its sources has changed, and says so if it then differs. */
export function serveInbox(needs: () => InboxNeeds, emit: (event: AppEvent) => void): InboxService {
  let last: Inbox | undefined

  async function look(): Promise<Inbox> {
    const from = needs()
    const [link, fleet] = [await from.link(), await from.fleet()]
    const items = itemsOf({ asks: await from.asks(), undelivered: await from.undelivered(), agents: fleet.agents })
    const isComplete = last?.isComplete === true || (link.state !== 'connecting' && fleet.herdr !== undefined)
    const inbox = { items, isComplete }
    if (!isDeepStrictEqual(inbox, last)) emit({ kind: 'inbox-changed' })
    return (last = inbox)
  }

  // Whoever asks for the Inbox is told why it cannot be worked out.
  const lookSoon = throttle(EVENT_MS, () => void look().catch(() => {}))
  return {
    api: { inbox: look },
    hear({ kind }) {
      if (OUTDATED_BY.has(kind)) lookSoon()
    },
  }
}
