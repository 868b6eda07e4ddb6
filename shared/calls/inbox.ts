import type { Inbox } from '../inbox.ts'
import { query, type ApiOf } from './declare.ts'

/** Everything that needs the user. The engine keeps it current, with or without a window. */
export const INBOX_CALLS = {
  inbox: query<() => Inbox>([], { on: ['inbox-changed'] }),
}

export type InboxApi = ApiOf<typeof INBOX_CALLS>
