import type { PromptReceipt } from './agents.ts'
import type { Changes, FileDiff } from './changes.ts'
import { head } from './text.ts'

/** Reading a task's work, and commenting on it. */

/** The exact state of the files that is under review. */
export interface ReviewState {
  /** The id of their snapshot. Undefined where none can be taken, and only the diff that was kept is left. */
  snapshot?: string
  /** It is of a worktree, and its changes are all that this would bring to its branch, whoever made them. */
  isWhole: boolean
  rounds: number
}

/** All the changes, those since the snapshot of an earlier review, or those of one round, from 1. */
export type ReviewScope = 'all' | { since: string } | { round: number }

export interface ReviewFile extends FileDiff {
  /** Its part of git's patch. */
  patch: string
  /** No round changed it: a set-up command did, or a check, or the user. */
  isOutsideRounds?: boolean
  /** It is as the set-up command or the check made it, so landing does not commit it. */
  isByProduct?: boolean
}

export interface ReviewChanges extends Pick<Changes, 'truncated' | 'isApproximate' | 'alongside'> {
  files: ReviewFile[]
  /** What git ignores, and was not there when the task began. A folder ends in a slash. */
  ignored: string[]
}

export interface LineComment {
  id: string
  path: string
  /** A line that was removed has only its old number. */
  side: 'old' | 'new'
  line: number
  /** The start of the line, by which it is found again when the file has changed. */
  quote: string
  text: string
}

export interface ReviewComments {
  drafts: LineComment[]
  /** The last review. `snapshot` is the state that it was of. */
  sent?: { at: number; snapshot?: string; comments: LineComment[]; receipt: PromptReceipt }
  /** The app stopped while it was sending the drafts, so the agent may have them. */
  isInDoubt?: boolean
}

const QUOTE_CHARS = 200

export function quoteOf(line: string): string {
  return head(line.trim(), QUOTE_CHARS)
}

export function inReadingOrder(comments: LineComment[]): LineComment[] {
  return comments.toSorted((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1))
}
