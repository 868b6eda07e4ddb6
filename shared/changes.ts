/** What an agent changed in its folder. Paths are from the top of the repository. */

export interface FileDiff {
  path: string
  change: 'added' | 'deleted' | 'changed' | 'renamed'
  /** Its path before a rename. */
  from?: string
  added: number
  removed: number
  /** Why it has no lines: it is not text, they are over the diff's limit, or its contents were not kept. */
  hidden?: 'binary' | 'too-long' | 'not-kept'
  /** Its sizes, where it has no lines. */
  bytes?: { before?: number; after?: number }
  /** As git writes them, such as `100755`, if they differ. */
  mode?: { before: string; after: string }
  /** Only in a task that began without a snapshot: it had uncommitted changes, so these are not all the agent's. */
  dirtyAtStart: boolean
  /** It was written after the agent had finished and before anything had looked, so perhaps by the user. */
  changedLater?: boolean
  untracked: boolean
}

/** The other files are set apart. */
export function isAgents({ dirtyAtStart, changedLater }: FileDiff): boolean {
  return !dirtyAtStart && !changedLater
}

/** Uncommitted work of the user's that a round replaced or removed. */
export interface Overwritten {
  path: string
  /** The round, from 1, at whose start it was there. */
  round: number
  /** It was the version in git's index, which differed from the file. */
  staged?: boolean
  /** False if its contents were not kept. */
  canRestore: boolean
}

export interface Changes {
  files: FileDiff[]
  truncated: boolean
  overwritten?: Overwritten[]
  /** The files that had uncommitted changes when the task began. */
  dirtyAtStart?: string[]
  rounds?: number
  /** A round began or ended while nothing was watching, so an edit of the user's may pass for the agent's. */
  isApproximate?: boolean
  /** The names of other tasks that were at work in the same checkout, whose changes are among these. */
  alongside?: string[]
}

export interface RestoreRequest {
  path: string
  /** As at the start of this round. By default, as before the agent overwrote it, or else last began to change it. */
  round?: number
  /** The version that was in git's index. It too goes into the file. */
  staged?: boolean
  /** Put back what the last restore of this file replaced. */
  undo?: boolean
}

export interface Restored extends RestoreRequest {
  /** A copy of what was replaced, on the task's machine. Undefined if there was no file. */
  keptPath?: string
}

/** The restores of a file that have not been undone, the last at the end. */
export function standing<T extends Restored>(restores: T[], path: string): T[] {
  const stack: T[] = []
  for (const restore of restores.filter((other) => other.path === path))
    if (restore.undo) stack.pop()
    else stack.push(restore)
  return stack
}

/** The restore that brought this work back, unless an older version has since been restored over it. */
export function restoreOf({ path, round, staged }: Overwritten, restores: Restored[]): Restored | undefined {
  const isThis = (restore: Restored): boolean => restore.round === round && !restore.staged === !staged
  const isOlder = (restore: Restored): boolean => restore.round! < round || (restore.round === round && !staged)
  const last = standing(restores, path).findLast((restore) => isThis(restore) || isOlder(restore))
  return last && isThis(last) ? last : undefined
}
