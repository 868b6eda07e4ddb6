/** Where a session comes from, which decides what can be done with it. */
export type Origin =
  /** In a folder where a DSH may go on with it. */
  | { kind: 'live' }
  /** In a folder that the user added, and no further along than another copy that is watched. */
  | { kind: 'backup' }
  /** Our copy of a file, which had this name and path. */
  | { kind: 'import'; name: string; path: string | undefined }
  /** The transcript of a herdr task of this name. */
  | { kind: 'task'; name: string }

const ABILITIES = {
  /** Take it for the session of its id in a running DSH: show its presence, send to it, fork it. */
  message: ['live'],
  repair: ['live', 'backup', 'import'],
  /** Show its file in the system's file manager. */
  reveal: ['live', 'backup', 'task'],
  /** Count it as the user's own work, in usage and by default in failures. */
  count: ['live', 'backup'],
} satisfies Record<string, Origin['kind'][]>

export function can({ origin }: { origin: Origin }, ability: keyof typeof ABILITIES): boolean {
  return ABILITIES[ability].some((kind) => kind === origin.kind)
}

/** For an import, the name of the file that it came from. */
export function importedAs({ origin }: { origin: Origin }): string | undefined {
  return origin.kind === 'import' ? origin.name : undefined
}
