import { z } from 'zod'
import type { HarnessApi, LibraryApi, SessionApi, SettingsApi } from '#shared/api.ts'
import { SEND_MODES } from '#shared/harness.ts'
import { SORT_KEYS, STATES } from '#shared/library.ts'
import { OUTCOMES } from '#shared/outcomes.ts'
import { LEDGER_FILTERS } from '#shared/session.ts'
import { SETTING_NAMES } from '#shared/settings.ts'

/** What each call may be given. The window is the least trusted part of the app. */
type Schemas<Api> = { [M in keyof Api]: Api[M] extends (...args: infer A) => unknown ? z.ZodType<A> : never }

const text = z.string().max(32_768)
const key = text
const index = z.int().nonnegative()
const count = index.max(1000)
const none = z.tuple([])
const dates = { from: z.number().optional(), to: z.number().optional() }

const view = z.object({ filter: z.enum(LEDGER_FILTERS), inherited: z.boolean() })
const timelineQuery = z.object({
  range: z.tuple([z.number(), z.number()]).optional(),
  widthPx: z.number().min(1).max(20_000),
  inherited: z.boolean(),
  selected: index.optional(),
})
const sessionFilter = z.object({ ...dates, states: z.array(z.enum(STATES)), ending: text.optional() })
const listQuery = z.object({ filter: sessionFilter, toggled: z.array(text), selected: key.optional() })
const tableQuery = z.object({ filter: sessionFilter, sortBy: z.enum(SORT_KEYS), descending: z.boolean() })
const failureFilter = z.object({
  ...dates,
  project: text.optional(),
  tool: text.optional(),
  kind: z.enum(OUTCOMES).optional(),
  text: text.optional(),
  imports: z.boolean(),
})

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
  occurrences: z.tuple([failureFilter, z.object({ tool: text, kind: z.enum(OUTCOMES), cause: text })]),
  importPaths: z.tuple([z.array(text.min(1))]),
  cancelImport: none,
  removeImport: z.tuple([key]),
}

export const SETTINGS_CALLS: Schemas<SettingsApi> = {
  settings: none,
  setSetting: z.tuple([z.enum(SETTING_NAMES), z.unknown()]),
}

/** A message's own limit is checked later, so that its refusal can name the length. */
const body = z.string()
const answers = z.array(z.object({ id: text, selected: z.array(text), custom: text.optional() }))

export const HARNESS_CALLS: Schemas<HarnessApi> = {
  link: none,
  reconnect: none,
  target: z.tuple([text]),
  send: z.tuple([z.object({ sessionId: text, text: body, mode: z.enum(SEND_MODES), fromId: text.optional() })]),
  sendAgain: z.tuple([text]),
  forgetMessage: z.tuple([text]),
  receipts: z.tuple([text]),
  placeOf: z.tuple([text]),
  draft: z.tuple([text]),
  saveDraft: z.tuple([text, body]),
  cancelTurn: z.tuple([text]),
  removeParked: z.tuple([text, text]),
  startSession: z.tuple([text, body]),
  askAside: z.tuple([text, body, z.union([index, z.undefined()])]),
  inbox: none,
  answer: z.tuple([text, z.union([z.enum(['allowed-once', 'rejected']), z.object({ answers })])]),
  diagnostics: none,
  problemReport: none,
}
