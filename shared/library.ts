import type { Cost } from './cost.ts'
import type { Problem } from './errors.ts'
import type { FindingCode } from './findings.ts'
import type { LastTurn } from './inbox.ts'
import type { Presence, Shelves } from './messaging.ts'
import type { Origin } from './origin.ts'
import type { Outcome } from './outcomes.ts'

export type SessionKind = 'session' | 'fork' | 'subagent' | 'side-thread'

/** What a log says about itself. The counts are of the session's own events. */
export interface SessionFacts {
  id: string | undefined
  title: string | undefined
  kind: SessionKind
  parentId: string | undefined
  /** The folder that it was started in, or for a task in a worktree its repository. */
  project: string | undefined
  startedAt: number | undefined
  lastAt: number | undefined
  /** When it was last sent a prompt that no goal, schedule or other agent of its own made. */
  promptedAt?: number
  turns: number
  toolCalls: number
  failedTools: number
  processFailures: number
  /** What went wrong, without empty searches and the user's own refusals. */
  failures: number
  /** Jobs and subagents whose end is not logged yet. They are running only while DSH has the session loaded. */
  inBackground: number
  /** The ids of those that are subagents. */
  awaited?: string[]
  /** What this session's workflows call their members, whose own logs do not say. */
  memberLabels?: [id: string, label: string][]
  tokens: number
  /** How the last turn ended, in DSH's word, or `open`. */
  ending: string | undefined
  /** The message of the error that the last turn ended with. */
  error: string | undefined
  lastTurn: LastTurn | undefined
  /** An earlier turn, or work in the background, was cut off by a crash. */
  interrupted: boolean
  findings: FindingCode[]
  damaged: boolean
  /** The first row that is not inherited. */
  ownFrom: number
}

export interface SessionEntry extends SessionFacts {
  /** Names a session by its source, since ids repeat: an export has its original's. */
  key: string
  path: string
  origin: Origin
  /** Why the file cannot be read. */
  problem?: Problem
  /** How many of its concerns stand, if any do. */
  concerns?: number
}

export interface PricedEntry extends SessionEntry {
  /** With its subagents. */
  cost: Cost
}

/** Where a task's transcript is, or will be, on this machine. */
export interface TaskTranscript {
  path: string
  origin: Origin
  /** For a task in a worktree, the repository, which the transcript does not name. */
  project: string | undefined
}

export const STATES = ['failures', 'concerns', 'interrupted', 'damaged'] as const
export type State = (typeof STATES)[number]

/** A span of time. Either end may be open. */
export interface Dates {
  from?: number
  to?: number
}

export interface SessionFilter extends Dates {
  /** A session must be in all of these. */
  states: State[]
  /** DSH's word for how the last turn ended. */
  ending?: string
}

export interface ListQuery {
  filter: SessionFilter
  /** Whether a fold is open, by its id, for those that the user has opened or closed. */
  folds: Record<string, boolean>
  /** The folds of subagents around this session start open. */
  selected?: string
  shelves?: Shelves
  /** Of the sessions and tasks that are more than cold, by the id that DSH or herdr knows. */
  presences?: Record<string, Presence>
}

/** What stands apart from the projects. */
export type Group = 'active' | 'pinned' | 'imports' | 'archived'

export type ListItem =
  | { kind: 'project'; id: string; group?: Group; project?: string; name?: string; sessions: number; open: boolean }
  | {
      kind: 'subagents'
      id: string
      depth: number
      sessions: number
      failures: number
      concerns: number
      open: boolean
    }
  | {
      kind: 'session'
      id: string
      depth: number
      entry: SessionEntry
      orphan: boolean
      isUnread?: boolean
      cost?: Cost
      /** Where its heading does not say. */
      projectName?: string
    }

/** A part of a long list. */
export interface Page<T> {
  total: number
  items: T[]
}

export const SORT_KEYS = ['lastAt', 'turns', 'toolCalls', 'failures', 'tokens', 'cost'] as const

export interface TableQuery {
  filter: SessionFilter
  sortBy: (typeof SORT_KEYS)[number]
  descending: boolean
}

export interface LibraryStatus {
  /** DSH's homes that were found, or else the one that it would make. */
  homes: string[]
  /** Other agents' own folders that exist and are not watched. Nothing in them has been read. */
  offers: { agent: string; folder: string }[]
  sessions: number
  /** Logs that are still to be indexed. Undefined until the folders have been looked through. */
  waiting: number | undefined
  problems: Problem[]
  /** For each watched folder, the number of its files that hold no log, and the first of their names. */
  skipped: { folder: string; files: number; detail: string }[]
  importing: { name: string; fraction: number } | undefined
}

/** Whether a file was new, had been imported as it is, or took the place of an earlier state of itself. */
export type Imported = 'new' | 'known' | 'updated'

export interface ImportDetails {
  name: string | undefined
  path: string | undefined
  /** The file that it is a copy of. */
  original: 'same' | 'changed' | 'gone'
  /** The first file of the session or its subagents that has changed, and all that an update imports again. */
  outdated: { name: string; copiedAt: number; paths: string[] } | undefined
  sessions: Page<Pick<SessionEntry, 'key' | 'title' | 'kind'>>
}

export interface ImportResult {
  /** One for each file, by its first log. `from` is the file or folder that was given. */
  opened: { key: string; name: string; state: Imported | 'listed'; logs: number; from: string }[]
  refused: Problem[]
  /** What was passed over in folders and ZIPs. */
  skipped: Problem[]
}

export interface SearchHit {
  key: string
  sessionId: string | undefined
  path: string
  title: string | undefined
  origin: Origin
  /** Absent for a hit in the title. */
  rowId: number | undefined
  position: number
  seq: number
  time: number | undefined
  /** `title`, a kind of row, or a tool's name. */
  label: string
  snippet: string
}

export interface SearchResult {
  hits: SearchHit[]
  more: boolean
}

/** What makes failures the same failure. */
export interface Cause {
  tool: string
  kind: Outcome
  /** The command or message, without its varying numbers and paths. */
  cause: string
}

export interface FailureFilter extends Dates {
  project?: string
  tool?: string
  kind?: Outcome
  text?: string
  imports: boolean
  /** The ids of the sessions that DSH has loaded, and of the tasks at work. A call of theirs that has not ended yet has not failed. */
  atWork?: string[]
}

export interface FailureGroup extends Cause {
  count: number
  sessions: number
  lastAt: number | undefined
  passedLater: number
  /** The latest occurrence's command or argument. */
  example: string
  tellingLine: string | undefined
  /** Some of the different commands or arguments, and how many there are. */
  subjects: string[]
  subjectCount: number
  tellingLineCount: number
}

export interface FailureTable {
  groups: FailureGroup[]
  /** How many groups there are. The table holds the most frequent. */
  total: number
  projects: string[]
  tools: string[]
}

export interface Occurrence {
  rowId: number
  turn: number | undefined
  time: number | undefined
  subject: string
  tellingLine: string | undefined
  detail: string | undefined
  passedLater: boolean
  /** It worked later, but only tests had been edited, which does not count as a pass. */
  afterTestEdit: boolean
}

export interface SessionOccurrence extends Occurrence {
  key: string
  title: string | undefined
}
