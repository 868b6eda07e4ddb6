import { z } from 'zod'
import type { Activity, Inbox, ReadMark } from '../inbox.ts'
import type { LimitRecord } from '../spending.ts'
import { action, flag, query, text, type ApiOf } from './declare.ts'

/** Everything that needs the user. The engine keeps it current, with or without a window. */
export const INBOX_CALLS = {
  inbox: query<() => Inbox>([], { on: ['inbox-changed'] }),
  /** The row of a session's first unread turn, and the mark that says that all has been read. Null if it has. */
  unread: query<(key: string) => { rowId: number | undefined; mark: ReadMark } | null>([text], {
    on: ['library-changed', 'inbox-changed'],
  }),
  /** With `andMore`, also the sessions that are too many to list. */
  markRead: action<(marks: ReadMark[], andMore: boolean) => void>([
    z.array(z.object({ name: text, upTo: z.number() })),
    flag,
  ]),
  /** Every time that a session or a task was stopped at a limit, which its log does not say. */
  limitStops: query<() => LimitRecord[]>([], { on: ['limits-changed'] }),
  activitySince: query<(from: number) => Activity>([z.number()], { on: ['library-changed', 'settings-changed'] }),
}

export type InboxApi = ApiOf<typeof INBOX_CALLS>
