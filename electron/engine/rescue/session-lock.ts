import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { constants } from 'node:fs'
import { open, type FileHandle } from 'node:fs/promises'
import { join } from 'node:path'

/**
 * From 0.1.5, DSH holds `flock` on a file beside the log for as long as it has the session loaded, and does not load a
 * session while somebody else holds it. On Windows it uses a named semaphore, which Node cannot reach.
 */

/** `unavailable` where this system, or this disk, gives us no way to take it. */
export type LockOutcome = FileHandle | 'taken' | 'unavailable'

export const LOCK_NAME = 'session.lock'
/** macOS takes the lock as it opens a file with this flag, which Node passes on but does not name. */
const O_EXLOCK = 0x20
/** What `flock -n` exits with if somebody has the lock. */
const FLOCK_TAKEN = 1

/** The lock belongs to the open file, so it lasts until that is closed or this process dies. */
export async function takeSessionLock(folder: string): Promise<LockOutcome> {
  if (process.platform === 'win32') return 'unavailable'
  const path = join(folder, LOCK_NAME)
  const flags = constants.O_WRONLY | constants.O_CREAT | constants.O_NONBLOCK
  if (process.platform === 'darwin') {
    return open(path, flags | O_EXLOCK).catch((error: NodeJS.ErrnoException) =>
      error.code === 'EAGAIN' ? 'taken' : 'unavailable',
    )
  }
  const file = await open(path, flags)
  // The program locks the open file that we lend it, and ends at once.
  const locker = spawn('flock', ['-n', '-x', '3'], { stdio: ['ignore', 'ignore', 'ignore', file.fd] })
  const [status] = (await once(locker, 'exit').catch(() => [])) as [number?]
  if (status === 0) return file
  await file.close()
  return status === FLOCK_TAKEN ? 'taken' : 'unavailable'
}
