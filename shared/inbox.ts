import type { AgentRow } from './agents.ts'
import type { Concern } from './concerns.ts'
import type { Cost } from './cost.ts'
import type { Finding } from './findings.ts'
import type { Undelivered, WaitingAsk } from './messaging.ts'
import type { LimitRecord } from './spending.ts'

export const INBOX_GROUPS = ['waiting', 'going-wrong', 'ended-badly', 'finished'] as const
export type InboxGroup = (typeof INBOX_GROUPS)[number]

export const INBOX_KINDS = ['approval', 'question', 'blocked', 'concern', 'failed', 'interrupted', 'finished'] as const
export type InboxKind = (typeof INBOX_KINDS)[number]

/** An approval or a question, as far as a log tells of it. */
export interface LoggedAsk {
  kind: 'approval' | 'question'
  rowId: number
  subject: string
}

/** What the index keeps of a session's last turn. */
export interface LastTurn {
  rowId: number
  turn: number | undefined
  startedAt: number | undefined
  /** For one that is open or was cut off, the time of its last step. */
  endedAt: number
  /** By the user, or by its parent. */
  wasStopped?: true
  /** The start of its last answer. */
  answer?: string
  /** The command or the tool of its last call, if that has no result. */
  pending?: string
  /** What it asked last, and got no answer to. */
  ask?: LoggedAsk
}

/** The user has read something up to a time in its log. */
export interface ReadMark {
  name: string
  upTo: number
}

/** The names that marks are stored under. A session's is its id, so that it holds for a log that is moved or converted. */
export const MARKS = {
  session: (sessionId: string) => `session ${sessionId}`,
  silence: (id: string) => `silence ${id}`,
  limit: (recordId: string) => `limit ${recordId}`,
  refusal: (key: string, { kind, line, frame }: Finding) => `refusal ${key} ${kind} ${line ?? frame ?? ''}`,
}

export interface Subagent {
  id: string | undefined
  key: string
  title: string | undefined
}

/** What has happened, with all that its card shows. */
export type News =
  | { is: 'ask'; ask: WaitingAsk }
  /** Of a DSH that we are not connected to, where alone it can be answered. */
  | { is: 'ask-elsewhere'; ask: LoggedAsk }
  /** A task that is blocked, or whose round has ended. */
  | { is: 'task'; agent: AgentRow; isChecked: boolean }
  | { is: 'concern'; concern: Concern }
  | { is: 'silence'; pending: string | undefined }
  | { is: 'failed'; ending: string; error: string | undefined }
  | { is: 'cut-off'; ending: string }
  | { is: 'lost-ask'; ask: LoggedAsk }
  /** The turn ended well, but DSH has gone with some of its jobs or subagents unended. */
  | { is: 'lost-work'; count: number }
  | { is: 'undelivered'; text: Undelivered }
  | { is: 'refused'; finding: Finding }
  | { is: 'limit'; record: LimitRecord }
  | { is: 'answer'; text: string | undefined; isChecked: boolean }

/** Where a click on an item leads: to its task, or else to its session. With neither, that is the Inbox itself. */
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
  /** The subagent that it is news of. */
  subagent?: Subagent
  /** Those that failed in what is unread. */
  failedSubagents?: (Subagent & { error: string | undefined })[]
  /** When it happened, or began. */
  at: number | undefined
  /** The number of the turn that has ended. */
  turn?: number
  /** When its turn began. */
  since?: number
  /** Of the session with its subagents, or of the task. */
  cost?: Cost
  leadsTo: Destination
  /** What puts it away, if reading does. A task keeps that in its own record. */
  mark?: ReadMark
  news: News
}

export interface Inbox {
  /** By group. What waits has the oldest first, and the other groups the latest. */
  items: InboxItem[]
  /** Unread sessions that are too many to list. */
  more: number
  /** False while the logs, DSH or herdr are still to be heard for the first time. What comes until then is not new. */
  isComplete: boolean
}

/** What has run in some time. */
export interface Activity {
  sessions: number
  agents: number
  cost: Cost
}

export function inOrder(items: InboxItem[]): InboxItem[] {
  const rank = ({ group }: InboxItem): number => INBOX_GROUPS.indexOf(group)
  // A new ask goes below the others, so that none moves under the user's hand.
  const later = (a: InboxItem, b: InboxItem): number => ((b.at ?? 0) - (a.at ?? 0)) * (a.group === 'waiting' ? -1 : 1)
  return items.toSorted((a, b) => rank(a) - rank(b) || later(a, b))
}
