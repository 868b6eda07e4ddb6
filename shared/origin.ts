/** Where a session comes from, which decides what can be done with it. */
export type Origin =
  /** In a folder where a DSH may go on with it. */
  | { kind: 'live' }
  /** In a folder that the user added, and no further along than another copy that is watched. */
  | { kind: 'backup' }
  /** A log or an export that lies in a folder that the user added, under a name that is not DSH's. */
  | { kind: 'loose'; name: string }
  /** Our copy of a file, which had this name and path. */
  | { kind: 'import'; name: string; path: string | undefined }
  /** Another agent's transcript, in a watched folder. It has a `title` here if its agent keeps that apart from it. */
  | { kind: 'transcript'; agent: string; title?: string }
  /**
   * The transcript of a herdr task, which may no longer be on record. Of one on another machine, our copy.
   * It `isCurrent` while it is the one that the task's agent would write to.
   */
  | { kind: 'task'; agent: string; taskId: string; name: string; machine: string | undefined; isCurrent: boolean }

const ABILITIES = {
  /** Take it for the session of its id in a running DSH: show its presence, send to it, fork it. */
  message: ['live'],
  repair: ['live', 'backup', 'loose', 'import'],
  /** Show its file in the system's file manager. */
  reveal: ['live', 'backup', 'loose', 'transcript', 'task'],
  /** Count it as the user's own work, in usage and by default in failures. */
  count: ['live', 'backup', 'loose', 'transcript', 'task'],
} satisfies Record<string, Origin['kind'][]>

export function can({ origin }: { origin: Origin }, ability: keyof typeof ABILITIES): boolean {
  return (ABILITIES[ability] as Origin['kind'][]).includes(origin.kind)
}

/** The id under which DSH or herdr would say that a session is at work. A copy has its original's id, and is never taken for it. */
export function workIdOf(session: { id: string | undefined; origin: Origin }): string | undefined {
  const { id, origin } = session
  if (origin.kind === 'task') return origin.isCurrent ? origin.taskId : undefined
  return can(session, 'message') ? id : undefined
}

/** For an import, the name of the file that it came from. */
export function importedAs({ origin }: { origin: Origin }): string | undefined {
  return origin.kind === 'import' ? origin.name : undefined
}

export function titleGivenBy(origin: Origin | undefined): string | undefined {
  return origin?.kind === 'transcript' ? origin.title : undefined
}
