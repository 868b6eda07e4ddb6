/** A file or folder of a worktree whose content is nowhere else. */
export interface LostPath {
  /** From the worktree's root. A folder's ends with a slash. */
  path: string
  /** A `repository` is a submodule or a nested repository with work of its own. */
  kind: 'changed' | 'deleted' | 'new' | 'ignored' | 'repository'
  bytes: number
  /** It holds more than was counted. */
  isLarger: boolean
}

export interface WorktreeCommit {
  id: string
  subject: string
  /** No branch has it yet. */
  isDetached: boolean
}

/** What the user must agree to before a worktree is removed. */
export interface WorktreeLoss {
  /** The first of `pathCount`. */
  paths: LostPath[]
  pathCount: number
  /** The newest of `commitCount` that the repository's own branch lacks. They are all kept. */
  commits: WorktreeCommit[]
  commitCount: number
  /** What git is in the middle of. */
  unfinished?: 'rebase' | 'merge' | 'cherry-pick' | 'revert'
  /** Changes whenever any of this does, so that consent holds only for what was named. */
  stamp: string
}

export function discardsWork({ pathCount, unfinished }: WorktreeLoss): boolean {
  return pathCount > 0 || unfinished !== undefined
}

export function needsConsent(loss: WorktreeLoss): boolean {
  return discardsWork(loss) || loss.commitCount > 0
}
