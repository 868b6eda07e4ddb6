/**
 * A key names a session by where it is, since ids repeat: an export and a backup have their original's. Keys are
 * stored with the window's place, so their spelling stays. Only this file knows it.
 */

/** A session on disk is its folder, since the file in it changes with each generation. */
export function folderKey(folder: string): string {
  return `file:${folder}`
}

export function folderOf(key: string): string | undefined {
  return /^file:(.*)$/s.exec(key)?.[1]
}

/** A loose log is its file, and so is another agent's transcript, whether a task or a watched folder leads to it. */
export function fileKey(path: string): string {
  return `transcript:${path}`
}

/** One of the logs of a ZIP in a watched folder. */
export function zipEntryKey(path: string, entry: number): string {
  return `zip:${entry}:${path}`
}

export function isZipEntry(key: string): boolean {
  return key.startsWith('zip:')
}

export function fileOf(key: string): string | undefined {
  return /^(?:transcript|zip:\d+):(.*)$/s.exec(key)?.[1]
}

/** `id` names our copy of the imported file, and `entry` one of the logs in a ZIP. */
export function importKey(id: string, entry = 0): string {
  return `import:${id}:${entry}`
}

export function importOf(key: string): string | undefined {
  return /^import:([0-9a-f]{64}):\d+$/.exec(key)?.[1]
}

/** A task among a session's children. It leads to the task, which may have no transcript, or several. */
export function taskKey(taskId: string): string {
  return `task:${taskId}`
}

export function taskIdOf(key: string): string | undefined {
  return /^task:(.*)$/s.exec(key)?.[1]
}
