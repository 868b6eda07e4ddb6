import type { AgentsApi } from './agents-api.ts'
import type { PluginApi } from './plugin.ts'
import type { Problem } from './errors.ts'
import type { ChangedFiles, Compaction, FileEdit, ModelContext } from './explain.ts'
import type { HarnessApi } from './harness-api.ts'
import type { Check, InboxItem } from './harness.ts'
import type { Health, Repair } from './health.ts'
import type {
  Cause,
  FailureFilter,
  FailureTable,
  ImportResult,
  LibraryStatus,
  ListItem,
  ListQuery,
  Page,
  SearchResult,
  SessionEntry,
  SessionOccurrence,
  TableQuery,
} from './library.ts'
import type {
  Detail,
  LedgerRow,
  LedgerView,
  Overview,
  Section,
  SessionFailure,
  Summary,
  Timeline,
  TimelineQuery,
} from './session.ts'
import type { SettingName, Settings } from './settings.ts'
import type { Reference, Shared, ShareOptions, Sharing } from './share.ts'
import type { UsageQuery, UsageTable } from './usage.ts'

/** One session, named by its key. Asking about a session opens it, so a restarted thread needs no reminding. */
export interface SessionApi {
  overview(key: string): Overview
  ledger(key: string, view: LedgerView, start: number, count: number): Page<LedgerRow>
  /** Where a row is in the ledger, or where the next one is if the view hides it. */
  indexOf(key: string, view: LedgerView, rowId: number): number
  /** The row or the failure before or after a row. */
  neighbour(
    key: string,
    view: LedgerView,
    of: number | undefined,
    step: 1 | -1,
    what: 'row' | 'failure',
  ): number | undefined
  detail(key: string, rowId: number): Detail
  /** A `data:` URL, or null if the image's bytes are not to be found. */
  image(key: string, attachmentId: string): string | null
  timeline(key: string, query: TimelineQuery): Timeline
  summary(key: string): Summary
  /** With `isLoaded`, the calls that DSH is still running are left out. */
  sessionFailures(key: string, withBenign: boolean, isLoaded: boolean): Page<SessionFailure>
  /** The rows that hold a text. A newer search of the same session cancels this one. */
  find(key: string, text: string): number[]
  /** What the model was given at a row's step, with its last `count` messages. Without a row, what it sees now. */
  modelContext(key: string, rowId: number | undefined, count: number): ModelContext
  /** The whole of one of those messages. */
  message(key: string, position: number): Section[]
  compaction(key: string, rowId: number, count: number): Compaction
  /** What the session and its subagents changed with editing tools, in the files whose path holds `text`. */
  changedFiles(key: string, text: string): ChangedFiles
  fileEdits(key: string, path: string, start: number, count: number): Page<FileEdit>
  markdown(key: string, sharing: Sharing, options: ShareOptions): Shared
  /** The row that a reference means, once the log has been read. */
  referredRow(key: string, reference: Reference): number | undefined
  /** What a repair would change. It fails with the reason if a repair would be declined. */
  repairPlan(key: string): Repair
  report(key: string): string
  cancelReading(key: string): void
  resumeReading(key: string): void
}

export interface LibraryApi {
  status(): LibraryStatus
  list(query: ListQuery, start: number, count: number): Page<ListItem>
  listIndexOf(query: ListQuery): number
  table(query: TableQuery, start: number, count: number): Page<SessionEntry>
  /** Sessions that take messages, by a part of their title, the newest first. */
  recipients(text: string): SessionEntry[]
  /** The folders that sessions were started in, the latest first. */
  projects(): string[]
  search(text: string, limit: number): SearchResult
  failures(filter: FailureFilter): FailureTable
  failuresCsv(filter: FailureFilter): string
  occurrences(filter: FailureFilter, cause: Cause): Page<SessionOccurrence> & { sessions: number }
  failuresMarkdown(filter: FailureFilter, cause: Cause, options: ShareOptions): Shared
  usage(query: UsageQuery): UsageTable
  health(): Health
  /** Live sessions first. */
  sessionsWithId(id: string): SessionEntry[]
  importPaths(paths: string[]): ImportResult
  cancelImport(): void
  /** Deletes our copy of an import, with every session in it. */
  removeImport(key: string): void
}

export interface SettingsApi {
  settings(): { values: Settings; problem: Problem | undefined }
  setSetting(name: SettingName, value: unknown): void
  diagnostics(): Check[]
  problemReport(): string
}

export type EngineApi = SessionApi & LibraryApi & SettingsApi & HarnessApi & AgentsApi & PluginApi

/** What only Electron's main process can do. The `save` calls return the chosen path, if the user chose one. */
export interface HostApi {
  pickLogs(): string[]
  pickFolder(): string | undefined
  samplePaths(): string[]
  /** The files that the app was asked to open since the last call. */
  takeFiles(): string[]
  /** Lists them under File > Open Recent. */
  addRecent(paths: string[]): void
  saveReport(key: string): string | undefined
  saveFailures(filter: FailureFilter): string | undefined
  saveMarkdown(name: string, markdown: string): string | undefined
  saveRepair(key: string): (Repair & { copy: string }) | undefined
  reveal(key: string): void
  revealTask(id: string): void
  openLink(url: string): void
  copy(text: string): void
}

export type Api = EngineApi & HostApi

export type Thread = 'engine' | 'viewer' | 'library'
export type MenuCommand =
  | 'new-session'
  | 'new-agent'
  | 'sessions'
  | 'failures'
  | 'usage'
  | 'health'
  | 'agents'
  | 'inbox'
  | 'open'
  | 'open-folder'
  | 'save-report'
  | 'search'
  | 'settings'
  | 'help'
  | 'back'
  | 'forward'

export type AppEvent =
  | { kind: 'session-changed'; key: string }
  | { kind: 'library-changed' }
  | { kind: 'status-changed' }
  | { kind: 'settings-changed' }
  | { kind: 'link-changed' }
  | { kind: 'receipts-changed' }
  | { kind: 'answer-changed'; sessionId: string }
  | { kind: 'inbox-changed'; waiting: number }
  | { kind: 'agents-changed'; waiting: number }
  | { kind: 'spawn-failed'; problem: Problem; objective: string | undefined }
  | { kind: 'asked'; what: InboxItem['kind'] | 'agent-blocked' | 'agent-finished'; title: string | undefined }
  | { kind: 'restarted'; thread: Thread }
  | { kind: 'files-waiting' }
  | { kind: 'menu'; command: MenuCommand }

/** An API as its caller in another thread sees it. */
export type Remote<T> = {
  [M in keyof T]: T[M] extends (...args: infer A) => infer R ? (...args: A) => Promise<Awaited<R>> : never
}

/** An API as its implementation may provide it. */
export type Served<T> = {
  [M in keyof T]: T[M] extends (...args: infer A) => infer R ? (...args: A) => R | Promise<R> : never
}

export type Reply = { value?: unknown } | { problem: Problem }

/** All that the preload script gives the page. */
export interface Bridge {
  /** Resolves to the JSON of a `Reply`. */
  call(method: keyof Api, args: unknown[]): Promise<string>
  listen(listener: (event: AppEvent) => void): void
  /** The path of a dropped file. */
  pathOf(file: unknown): string
}

export const CHANNELS = { call: 'companion:call', event: 'companion:event' } as const
