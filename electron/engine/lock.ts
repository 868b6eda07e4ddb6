import { rmSync } from 'node:fs'
import { DatabaseSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { SQLITE_BUSY, SQLITE_CORRUPT, SQLITE_NOTADB, sqliteCode } from './sql.ts'

export const LOCK_RETRY_MS = 100

/** An open transaction on a file of its own, so the system releases it if its owner dies. Undefined if it is taken. */
export function tryLock(path: string): DatabaseSync | undefined {
  const lock = new DatabaseSync(path)
  try {
    lock.exec('BEGIN EXCLUSIVE')
    return lock
  } catch (error) {
    lock.close()
    // The file is meant to stay empty, so one that is not has nothing to lose.
    if ([SQLITE_CORRUPT, SQLITE_NOTADB].includes(sqliteCode(error))) rmSync(path, { force: true })
    else if (sqliteCode(error) !== SQLITE_BUSY) throw error
    return undefined
  }
}

/** Waits for whoever has the lock, in this process or another. */
export async function withLock<T>(path: string, work: () => Promise<T>): Promise<T> {
  let lock: DatabaseSync | undefined
  while (!(lock = tryLock(path))) await setTimeout(LOCK_RETRY_MS)
  try {
    return await work()
  } finally {
    lock.close()
  }
}
