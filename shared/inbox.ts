import type { AgentRow } from './agents.ts'
import type { Cost } from './cost.ts'
import type { Undelivered, WaitingAsk } from './messaging.ts'

export const INBOX_GROUPS = ['waiting', 'going-wrong', 'ended-badly', 'finished'] as const
export type InboxGroup = (typeof INBOX_GROUPS)[number]

export const INBOX_KINDS = ['approval', 'question', 'blocked', 'concern', 'failed', 'interrupted', 'finished'] as const
export type InboxKind = (typeof INBOX_KINDS)[number]

/** What has happened, with all that its card shows. */
export type News =
  | { is: 'ask'; ask: WaitingAsk }
  /** A task that is blocked, or whose round has ended. */
  | { is: 'task'; agent: AgentRow }
  | { is: 'undelivered'; text: Undelivered }

/** Where a click on an item leads. With neither a session nor a task, that is the Inbox itself. */
export interface Destination {
  key?: string
  rowId?: number
  taskId?: string
}

/** Something that needs the user. */
export interface InboxItem {
  /** The same for as long as it is the same news, also after a restart. */
  id: string
  kind: InboxKind
  group: InboxGroup
  /** Of the session or the task. A subagent's news has its parent's. */
  title: string | undefined
  sessionId?: string
  taskId?: string
  project?: string
  /** When it happened, or began. */
  at: number | undefined
  /** Of the session with its subagents, or of the task. */
  cost?: Cost
  leadsTo: Destination
  news: News
}

export interface Inbox {
  /** By group, and the latest first within each. */
  items: InboxItem[]
  /** False while the logs, DSH or herdr are still to be heard for the first time. What comes until then is not new. */
  isComplete: boolean
}
