import type { CheckView } from './attempts.ts'
import type { Problem } from './errors.ts'
import type { WorktreeCommit, WorktreeLoss } from './worktrees.ts'

/** Putting a task's work on the branch that it was started from. */

export interface LandedFile {
  path: string
  change: 'added' | 'deleted' | 'changed'
}

/** What landing would do. */
export interface LandingPlan {
  branch: string
  /** The folder that has the branch checked out, whose files change with it. */
  checkout?: string
  /** What changes on the branch. */
  files: LandedFile[]
  /** The commits that the agent made, the newest first. */
  commits: Pick<WorktreeCommit, 'id' | 'subject'>[]
  /** How many files it left uncommitted. */
  uncommitted: number
  /** Uncommitted files that the set-up command or the check made. */
  leftOut: string[]
  /** How many commits the branch has that the work lacks. Without any, no merge commit is needed. */
  behind: number
  /** A merge would bring back commits that the branch has dropped, or has squashed already. */
  mustSquash: boolean
  /** The hooks, and their settings, that have changed since the task began. */
  changedHooks: string[]
  /** How many files of the checkout have uncommitted changes, which stay as they are. */
  dirty: number
  /** Who git says that the user is. */
  author: string
  message: string
  check?: CheckView
  /** Changes whenever the outcome would, so that consent holds only for what was shown. */
  stamp: string
}

export interface LandingRequest {
  /** The snapshot that was reviewed. By default, that of the last round's end. */
  reviewed?: string
  stamp: string
  squash?: boolean
  message?: string
  acceptHooks?: boolean
}

export interface Landed {
  commit: string
  branch: string
  /** What a hook that runs afterwards said as it failed. */
  warning?: string
}

/** Whether landing makes a commit, and so needs a message. */
export function makesCommit({ uncommitted, behind }: LandingPlan, squash: boolean): boolean {
  return squash || uncommitted > 0 || behind > 0
}

/** What is left of one attempt. */
export interface Leftover {
  id: string
  name: string
  isAtWork: boolean
  /** What removing its worktree needs consent for. */
  loss?: WorktreeLoss
  /** Why it cannot be removed. */
  problem?: Problem
}

export function shortId(commit: string): string {
  return commit.slice(0, 8)
}
