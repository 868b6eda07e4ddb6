import { resolve } from 'node:path'
import { openFile } from '../log/open-file.ts'
import { headerIn } from '../log/zip-logs.ts'
import { statsOf } from '../places.ts'

/** A session's working folder, if that is gone. DSH opens such a session, and ends each new turn with an error. */
export async function missingFolderOf(path: string): Promise<string | undefined> {
  const header = await openFile({ path }, undefined)
    .then(headerIn)
    .catch(() => undefined)
  const cwd = header?.cwd
  // Of another system's path, as in WSL, nothing can be said.
  return cwd !== undefined && resolve(cwd) === cwd && !statsOf(cwd) ? cwd : undefined
}
