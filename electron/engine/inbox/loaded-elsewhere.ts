import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { statsOf } from '../places.ts'
import { LOCK_NAME } from '../rescue/session-lock.ts'

/**
 * Whether any DSH has a log loaded, also one that has no address, as in a terminal. Trying its lock could keep DSH from
 * loading it, so this reads the list of locks that Linux keeps. Undefined on other systems, and for a DSH that takes none.
 */
export function isLoadedAnywhere(logPath: string): boolean | undefined {
  const inode = statsOf(join(dirname(logPath), LOCK_NAME))?.ino
  if (inode === undefined || !statsOf('/proc/locks')) return undefined
  return new RegExp(`^\\d+: FLOCK .*:${inode} `, 'm').test(readFileSync('/proc/locks', 'utf8'))
}
