import type { Shelves } from '../messaging.ts'
import { action, flag, query, text, type ApiOf } from './declare.ts'

/** Keeping DSH's sessions in order, and stopping what they have left running. */
export const KEEPING_CALLS = {
  shelves: query<() => Shelves>([], { on: ['link-changed'] }),
  renameSession: action<(sessionId: string, title: string) => void>([text, text.regex(/\S/)]),
  pinSession: action<(sessionId: string, isPinned: boolean) => void>([text, flag]),
  /** With `stops`, its turn, its jobs and its subagents are stopped. Without, a session that is at work is refused. */
  archiveSession: action<(sessionId: string, stops: boolean) => void>([text, flag]),
  /** Stops a job or a subagent, which starts a turn in the session. */
  stopWork: action<(sessionId: string, workId: string) => void>([text, text]),
}

export type KeepingApi = ApiOf<typeof KEEPING_CALLS>
