import { z } from 'zod'
import type { Cost, SessionCost } from '../cost.ts'
import { CONCERN_KINDS, type ConcernFilter, type Judgement, type SessionConcern } from '../concerns.ts'
import {
  SORT_KEYS,
  STATES,
  type Cause,
  type Dates,
  type PricedEntry,
  type FailureFilter,
  type FailureTable,
  type ImportDetails,
  type ImportResult,
  type LibraryStatus,
  type ListItem,
  type ListQuery,
  type Page,
  type SearchResult,
  type SessionEntry,
  type SessionOccurrence,
  type TableQuery,
} from '../library.ts'
import { PRESENCES } from '../messaging.ts'
import { OUTCOMES } from '../outcomes.ts'
import { ROLES, type SearchFilter } from '../search.ts'
import type { Shared, ShareOptions } from '../share.ts'
import { GROUPINGS, type UsageQuery, type UsageTable } from '../usage.ts'
import { action, AS_ASKED, count, flag, index, query, text, type ApiOf, type Freshness } from './declare.ts'
import { shareOptions } from './session.ts'

const dates = { from: z.number().optional(), to: z.number().optional() }
const sessionFilter = z.object({ ...dates, states: z.array(z.enum(STATES)), ending: text.optional() })
const listQuery = z.object({
  filter: sessionFilter,
  folds: z.record(text, flag),
  selected: text.optional(),
  shelves: z.object({ archived: z.array(text), pinned: z.array(text) }).optional(),
  presences: z.record(text, z.enum(PRESENCES)).optional(),
})
const tableQuery = z.object({ filter: sessionFilter, sortBy: z.enum(SORT_KEYS), descending: flag })
export const failureFilter = z.object({
  ...dates,
  project: text.optional(),
  tool: text.optional(),
  kind: z.enum(OUTCOMES).optional(),
  text: text.optional(),
  imports: flag,
  atWork: z.array(text).optional(),
})
const concernFilter = z.object({
  ...dates,
  project: text.optional(),
  kind: z.enum(CONCERN_KINDS).optional(),
  imports: flag,
  all: flag,
})
const searchFilter = z.object({
  ...dates,
  project: text.optional(),
  tool: text.optional(),
  role: z.enum(ROLES).optional(),
  failed: flag.optional(),
})
const cause = z.object({ tool: text, kind: z.enum(OUTCOMES), cause: text })
const usageQuery = z.object({ ...dates, by: z.enum(GROUPINGS), project: text.optional() })

const INDEXED: Freshness<unknown> = { on: ['library-changed'] }
const PRICED: Freshness<unknown> = { on: ['library-changed', 'settings-changed'] }
const SEARCHED: Freshness<unknown> = { ...INDEXED, isSearch: true }

/** All sessions at once. */
export const LIBRARY_CALLS = {
  status: query<() => LibraryStatus>([], { on: ['library-changed', 'status-changed'] }),
  list: query<(query: ListQuery, start: number, count: number) => Page<ListItem>>([listQuery, index, count], PRICED),
  listIndexOf: action<(query: ListQuery) => number>([listQuery]),
  table: query<(query: TableQuery, start: number, count: number) => Page<PricedEntry>>(
    [tableQuery, index, count],
    PRICED,
  ),
  /** Sessions that take messages, by a part of their title, the newest first. */
  recipients: query<(text: string) => SessionEntry[]>([text], SEARCHED),
  /** The folders that sessions were started in, the latest first. */
  projects: query<() => string[]>([], INDEXED),
  search: query<(text: string, limit: number, filter: SearchFilter) => SearchResult>(
    [text, count, searchFilter],
    SEARCHED,
  ),
  searchedTools: query<() => string[]>([], INDEXED),
  failures: query<(filter: FailureFilter) => FailureTable>([failureFilter], INDEXED),
  /** A session's concerns, and its claims that are borne out. They take its subagents' logs, so the library has them. */
  concerns: query<(key: string) => Judgement>([text], PRICED),
  allConcerns: query<(filter: ConcernFilter) => Page<SessionConcern>>([concernFilter], PRICED),
  /** "It is fine", or taking that back. */
  dismissConcern: action<(id: string, isDismissed: boolean) => void>([z.string().regex(/^[0-9a-f]{32}$/), flag]),
  failuresCsv: action<(filter: FailureFilter) => string>([failureFilter]),
  occurrences: query<(filter: FailureFilter, cause: Cause) => Page<SessionOccurrence> & { sessions: number }>(
    [failureFilter, cause],
    INDEXED,
  ),
  failuresMarkdown: query<(filter: FailureFilter, cause: Cause, options: ShareOptions) => Shared>(
    [failureFilter, cause, shareOptions],
    AS_ASKED,
  ),
  usage: query<(query: UsageQuery) => UsageTable>([usageQuery], PRICED),
  /** Null until the session has been indexed. */
  sessionCost: query<(key: string) => SessionCost | null>([text], PRICED),
  taskCosts: query<(taskIds: string[]) => Record<string, Cost>>([z.array(text)], PRICED),
  /** What all sessions cost in that time, such as a day. */
  costBetween: query<(dates: Dates) => Cost>([z.object(dates)], PRICED),
  /** Live sessions first. */
  sessionsWithId: query<(id: string) => SessionEntry[]>([text], INDEXED),
  /** It takes no signal, since it goes on when the window is closed. */
  importPaths: action<(paths: string[]) => ImportResult>([z.array(text.min(1))]),
  cancelImports: action<() => void>([]),
  importDetails: query<(key: string) => ImportDetails | null>([text], { ...INDEXED, everyMs: () => 2000 }),
  /** Deletes our copy of an import, with every session in it. */
  removeImport: action<(key: string) => void>([text]),
}

export type LibraryApi = ApiOf<typeof LIBRARY_CALLS>
