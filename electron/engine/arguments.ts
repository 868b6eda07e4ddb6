import { z } from 'zod'
import type { LibraryApi, SessionApi, SettingsApi } from '#shared/api.ts'
import { SORT_KEYS, STATES } from '#shared/library.ts'
import { OUTCOMES } from '#shared/outcomes.ts'
import { LEDGER_FILTERS } from '#shared/session.ts'
import { SETTING_NAMES } from '#shared/settings.ts'
import { GROUPINGS } from '#shared/usage.ts'

/** What each call may be given. The window is the least trusted part of the app. */
export type Schemas<Api> = { [M in keyof Api]: Api[M] extends (...args: infer A) => unknown ? z.ZodType<A> : never }

export const text = z.string().max(32_768)
/** A message's own limit is checked later, so that its refusal can name the length. */
export const body = z.string()
const key = text
export const index = z.int().nonnegative()
const count = index.max(1000)
export const none = z.tuple([])
const dates = { from: z.number().optional(), to: z.number().optional() }

const view = z.object({ filter: z.enum(LEDGER_FILTERS), inherited: z.boolean() })
const timelineQuery = z.object({
  range: z.tuple([z.number(), z.number()]).optional(),
  widthPx: z.number().min(1).max(20_000),
  inherited: z.boolean(),
  selected: index.optional(),
})
const sessionFilter = z.object({ ...dates, states: z.array(z.enum(STATES)), ending: text.optional() })
const listQuery = z.object({ filter: sessionFilter, folds: z.record(text, z.boolean()), selected: key.optional() })
const tableQuery = z.object({ filter: sessionFilter, sortBy: z.enum(SORT_KEYS), descending: z.boolean() })
const failureFilter = z.object({
  ...dates,
  project: text.optional(),
  tool: text.optional(),
  kind: z.enum(OUTCOMES).optional(),
  text: text.optional(),
  imports: z.boolean(),
  atWork: z.array(text).optional(),
})

const cause = z.object({ tool: text, kind: z.enum(OUTCOMES), cause: text })
const sharing = z.union([
  z.object({ what: z.enum(['row', 'group']), rowId: index }),
  z.object({ what: z.literal('session'), calls: z.boolean(), background: z.boolean() }),
])
const shareOptions = z.object({ redact: z.boolean(), words: z.record(text, text) })
const reference = z.object({ sessionId: text, kind: text, seq: index, time: z.number() })

export const SESSION_CALLS: Schemas<SessionApi> = {
  overview: z.tuple([key]),
  ledger: z.tuple([key, view, index, count]),
  indexOf: z.tuple([key, view, index]),
  neighbour: z.tuple([key, view, z.union([index, z.undefined()]), z.literal([1, -1]), z.enum(['row', 'failure'])]),
  detail: z.tuple([key, index]),
  image: z.tuple([key, text]),
  timeline: z.tuple([key, timelineQuery]),
  summary: z.tuple([key]),
  sessionFailures: z.tuple([key, z.boolean(), z.boolean()]),
  find: z.tuple([key, text.min(1)]),
  modelContext: z.tuple([key, z.union([index, z.undefined()]), index.min(1)]),
  message: z.tuple([key, index]),
  compaction: z.tuple([key, index, index.min(1)]),
  changedFiles: z.tuple([key, text]),
  fileEdits: z.tuple([key, text, index, count]),
  markdown: z.tuple([key, sharing, shareOptions]),
  referredRow: z.tuple([key, reference]),
  repairPlan: z.tuple([key]),
  report: z.tuple([key]),
  cancelReading: z.tuple([key]),
  resumeReading: z.tuple([key]),
}

export const LIBRARY_CALLS: Schemas<LibraryApi> = {
  status: none,
  list: z.tuple([listQuery, index, count]),
  listIndexOf: z.tuple([listQuery]),
  table: z.tuple([tableQuery, index, count]),
  recipients: z.tuple([text]),
  projects: none,
  search: z.tuple([text, count]),
  failures: z.tuple([failureFilter]),
  failuresCsv: z.tuple([failureFilter]),
  occurrences: z.tuple([failureFilter, cause]),
  failuresMarkdown: z.tuple([failureFilter, cause, shareOptions]),
  usage: z.tuple([z.object({ ...dates, by: z.enum(GROUPINGS), project: text.optional(), prices: z.array(text) })]),
  health: none,
  sessionsWithId: z.tuple([text]),
  importPaths: z.tuple([z.array(text.min(1))]),
  cancelImport: none,
  removeImport: z.tuple([key]),
}

export const SETTINGS_CALLS: Schemas<SettingsApi> = {
  settings: none,
  diagnostics: none,
  problemReport: none,
  setSetting: z.tuple([z.enum(SETTING_NAMES), z.unknown()]),
}
