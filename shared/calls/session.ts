import { z } from 'zod'
import type { Agenda, ConversationItem, ConversationPlace, ConversationView } from '../conversation.ts'
import type { Cost } from '../cost.ts'
import type { Carried, ChangedFiles, Compaction, FileEdit, ModelContext } from '../explain.ts'
import type { Page } from '../library.ts'
import {
  LEDGER_FILTERS,
  type Detail,
  type Found,
  type LedgerRow,
  type LedgerView,
  type Overview,
  type Section,
  type SessionFailure,
  type Summary,
  type Timeline,
  type TimelineQuery,
} from '../session.ts'
import { LANGUAGES } from '../settings.ts'
import { SHARE_FORMATS, type Reference, type Shared, type ShareOptions, type Sharing } from '../share.ts'
import {
  action,
  AS_ASKED,
  count,
  flag,
  index,
  query,
  signal,
  subscription,
  text,
  type ApiOf,
  type Freshness,
} from './declare.ts'

const key = text
const view = z.object({ filter: z.enum(LEDGER_FILTERS), inherited: flag })
const conversationView = z.object({ inherited: flag, unfolded: z.array(index) })
const timelineQuery = z.object({
  range: z.tuple([z.number(), z.number()]).optional(),
  widthPx: z.number().min(1).max(20_000),
  inherited: flag,
  selected: index.optional(),
  flagged: z.array(index).optional(),
})
const sharing = z.union([
  z.object({ what: z.enum(['row', 'group']), rowId: index }),
  z.object({
    what: z.literal('session'),
    format: z.enum(SHARE_FORMATS),
    calls: flag,
    background: flag,
    subagents: flag.optional(),
    images: flag,
  }),
])
export const shareOptions = z.object({ redact: flag, language: z.enum(LANGUAGES) })
const reference = z.object({ sessionId: text, kind: text, seq: index, time: z.number() })

/** New rows cost the same in any log. */
const ROWS: Freshness<unknown> = { on: ['session-changed'], needs: 'openSession' }
/** What covers the whole session costs more in a long one. */
const WHOLE: Freshness<unknown> = { ...ROWS, delayMs: 50 }
/** What has a cost in it is outdated by the user's prices too. */
const PRICED: Freshness<unknown> = { ...WHOLE, on: ['session-changed', 'settings-changed'] }

/** One session, named by its key. Asking about a session opens it, so a restarted thread needs no reminding. */
export const SESSION_CALLS = {
  /** Keeps a log open and read to its end. */
  openSession: subscription<(key: string, signal: AbortSignal) => void>([key, signal]),
  overview: query<(key: string) => Overview>([key], ROWS),
  ledger: query<(key: string, view: LedgerView, start: number, count: number) => Page<LedgerRow>>(
    [key, view, index, count],
    ROWS,
  ),
  /** Where a row is in the ledger, or where the next one is if the view hides it. */
  indexOf: action<(key: string, view: LedgerView, rowId: number) => number>([key, view, index]),
  /** The row or the failure before or after a row. */
  neighbour: action<
    (key: string, view: LedgerView, of: number | undefined, step: 1 | -1, what: 'row' | 'failure') => number | undefined
  >([key, view, index.optional(), z.literal([1, -1]), z.enum(['row', 'failure'])]),
  conversation: query<(key: string, view: ConversationView, start: number, count: number) => Page<ConversationItem>>(
    [key, conversationView, index, count],
    ROWS,
  ),
  /** Undefined for a row that has not been read yet. */
  placeInConversation: action<(key: string, view: ConversationView, rowId: number) => ConversationPlace | undefined>([
    key,
    conversationView,
    index,
  ]),
  neighbourInConversation: action<
    (key: string, view: ConversationView, of: number | undefined, step: 1 | -1) => number | undefined
  >([key, conversationView, index.optional(), z.literal([1, -1])]),
  agenda: query<(key: string) => Agenda>([key], ROWS),
  /** All that a prompt or an answer says. */
  textOfRow: action<(key: string, rowId: number) => string>([key, index]),
  detail: query<(key: string, rowId: number) => Detail>([key, index], ROWS),
  /** A `data:` URL, or null if the image's bytes are not to be found. */
  image: query<(key: string, attachmentId: string) => string | null>([key, text], AS_ASKED),
  timeline: query<(key: string, query: TimelineQuery) => Timeline>([key, timelineQuery], WHOLE),
  /** Of the session's own requests in the turn that a row is in. An inherited turn cost it nothing. */
  turnCost: query<(key: string, rowId: number) => Cost>([key, index], PRICED),
  /** What the session's requests carried, with the largest `count` of those things. */
  carried: query<(key: string, count: number) => Carried>([key, index.min(1)], PRICED),
  summary: query<(key: string) => Summary>([key], WHOLE),
  /** With `isLoaded`, the calls that DSH is still running are left out. */
  sessionFailures: query<(key: string, withBenign: boolean, isLoaded: boolean) => Page<SessionFailure>>(
    [key, flag, flag],
    WHOLE,
  ),
  find: query<(key: string, text: string, filter: LedgerView['filter'], signal: AbortSignal) => Found>(
    [key, text.min(1), view.shape.filter, signal],
    WHOLE,
  ),
  /** What the model was given at a row's step, with its last `count` messages. Without a row, what it sees now. */
  modelContext: query<(key: string, rowId: number | undefined, count: number) => ModelContext>(
    [key, index.optional(), index.min(1)],
    WHOLE,
  ),
  /** The whole of one of those messages. */
  message: query<(key: string, position: number) => Section[]>([key, index], WHOLE),
  compaction: query<(key: string, rowId: number, count: number) => Compaction>([key, index, index.min(1)], WHOLE),
  /** What the session and its subagents changed with editing tools, in the files whose path holds `text`. */
  changedFiles: query<(key: string, text: string) => ChangedFiles>([key, text], WHOLE),
  fileEdits: query<(key: string, path: string, start: number, count: number) => Page<FileEdit>>(
    [key, text, index, count],
    WHOLE,
  ),
  /** This and the report are previews: what the user has read is what they save. */
  shared: query<(key: string, sharing: Sharing, options: ShareOptions) => Shared>(
    [key, sharing, shareOptions],
    AS_ASKED,
  ),
  report: query<(key: string) => string>([key], AS_ASKED),
  /** The row that a reference means, once the log has been read. */
  referredRow: action<(key: string, reference: Reference) => number | undefined>([key, reference]),
  /** The call that started a subagent or a task, once the log has been read. */
  startingRow: action<(key: string, childKey: string) => number | undefined>([key, key]),
  cancelReading: action<(key: string) => void>([key]),
  resumeReading: action<(key: string) => void>([key]),
}

export type SessionApi = ApiOf<typeof SESSION_CALLS>
