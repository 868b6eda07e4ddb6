import type { SpawnRequest } from './agents.ts'
import type { Problem } from './errors.ts'

/** Several agents on one objective, and what is known of each one's work besides its own word. */

export const MAX_ATTEMPTS = 5

export type AgentChoice = Pick<SpawnRequest, 'kind' | 'model' | 'thinking'>

/** A task's place among those that were started together. */
export interface Attempt {
  group: string
  /** From 0. */
  index: number
}

export function letterOf({ index }: Pick<Attempt, 'index'>): string {
  return String.fromCodePoint(65 + index)
}

/** What the user has asked to be done for the tasks of one folder. An empty one is none. */
export interface ProjectCommands {
  /** Runs in a new worktree, before its agent starts. */
  setUp?: string
  /** Runs when a round has ended. */
  check?: string
  /** Patterns of ignored files to copy into a new worktree, as in `.gitignore`. */
  copy?: string[]
}

/** A folder in a git repository, as New agent offers it. */
export interface Project {
  /** The one that is checked out. */
  branch?: string
  branches: string[]
  commands: ProjectCommands
  /** The usual ones for a folder with its files. They are only ever offered. */
  suggested: ProjectCommands
  hasIncludeFile: boolean
}

export const COMMAND_NAMES = ['setUp', 'check'] as const
export type CommandName = (typeof COMMAND_NAMES)[number]

export const RUN_OUTCOMES = ['passed', 'failed', 'timed-out', 'cancelled', 'not-run'] as const
export type RunOutcome = (typeof RUN_OUTCOMES)[number]

/** The latest run of a task's command. It was `cut-short` if the process that ran it has died. */
export interface RunView {
  command: string
  status: RunOutcome | 'not-yet' | 'waiting' | 'running' | 'cut-short'
  startedAt?: number
  durationMs?: number
  exitCode?: number
  /** The line of its output that says what went wrong, or why it could not be run. */
  line?: string
}

export function hasVerdict(run: RunView | undefined): boolean {
  return run?.status === 'passed' || run?.status === 'failed'
}

export function isPending(run: RunView | undefined): boolean {
  return run?.status === 'waiting' || run?.status === 'running'
}

export interface CheckView extends RunView {
  /** The snapshot of the files that it ran on. */
  snapshot?: string
  /** Its verdict is not about the files as they are now. `paths` has the first that differ, where that is known. */
  stale?: { paths: string[] }
  /** The files that appeared while it ran and that git does not ignore. */
  made?: string[]
}

export function hasPassedItsCheck(check: CheckView | undefined): boolean {
  return check?.status === 'passed' && !check.stale
}

export function hasFailedItsCheck(check: CheckView | undefined): boolean {
  return (check?.status === 'failed' || check?.status === 'timed-out') && !check.stale
}

/** What merging a worktree, with its uncommitted work, into a branch would do. */
export type Mergeability =
  | { kind: 'clean'; branch: string }
  | { kind: 'conflicts'; branch: string; paths: string[] }
  /** The branch has all of it already. */
  | { kind: 'nothing-to-merge'; branch: string }
  | { kind: 'no-branch'; branch: string }
  | { kind: 'failed'; detail: string }

/** How a task's work stands against its files and its branch as they are now. */
export interface Standing {
  check?: CheckView
  merge?: Mergeability
  /** Every file that the agent changed is a test, so a check that passes says little. */
  isOnlyTests?: boolean
  /** Why the files could not be compared with those that were checked. The check then counts as stale. */
  problem?: Problem
}
