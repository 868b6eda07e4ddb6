/** Where a session comes from, which decides what can be done with it. */
export type Origin =
  /** In a folder where a DSH may go on with it. */
  | { kind: 'live' }
  /** In a folder that the user added, and no further along than another copy that is watched. */
  | { kind: 'backup' }
  /** Our copy of a file, which had this name and path. */
  | { kind: 'import'; name: string; path: string | undefined }
  /** Another agent's transcript, in a watched folder. */
  | { kind: 'transcript'; agent: string }
  /** The transcript of a herdr task, which may no longer be on record. Of one on another machine, our copy. */
  | { kind: 'task'; agent: string; taskId: string; name: string; machine: string | undefined }

const ABILITIES = {
  /** Take it for the session of its id in a running DSH: show its presence, send to it, fork it. */
  message: ['live'],
  repair: ['live', 'backup', 'import'],
  /** Show its file in the system's file manager. */
  reveal: ['live', 'backup', 'transcript', 'task'],
  /** Count it as the user's own work, in usage and by default in failures. */
  count: ['live', 'backup', 'transcript', 'task'],
} satisfies Record<string, Origin['kind'][]>

export function can({ origin }: { origin: Origin }, ability: keyof typeof ABILITIES): boolean {
  return ABILITIES[ability].some((kind) => kind === origin.kind)
}

/** For an import, the name of the file that it came from. */
export function importedAs({ origin }: { origin: Origin }): string | undefined {
  return origin.kind === 'import' ? origin.name : undefined
}
