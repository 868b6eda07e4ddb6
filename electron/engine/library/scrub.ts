import { once } from 'node:events'
import { readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { Worker } from 'node:worker_threads'

/**
 * Deleting rows leaves their text in two places: stale copies in pages that were rebalanced, which `secure_delete` misses,
 * and the write-ahead log.
 */
const SCRUBBER = `
  const { parentPort, workerData } = process.getBuiltinModule('node:worker_threads')
  const database = new (process.getBuiltinModule('node:sqlite').DatabaseSync)(workerData, { timeout: 5000 })
  let isDone
  try {
    database.exec('VACUUM')
    isDone = database.prepare('PRAGMA wal_checkpoint(TRUNCATE)').get().busy === 0
  } finally {
    database.close()
  }
  parentPort.postMessage(isDone)`

/**
 * Writes an index anew without what was deleted from it. That takes seconds for a large one and cannot be sliced, so
 * it has a thread of its own, and queries go on. False if a reader kept the old pages in use.
 */
export async function scrub(path: string): Promise<boolean> {
  const [isDone] = (await once(new Worker(SCRUBBER, { eval: true, workerData: path }), 'message')) as [boolean]
  return isDone
}

/** Nothing keeps the index of an earlier version up to date, so it would hold deleted sessions for ever. */
export function removeOlderIndexes(folder: string, version: number): void {
  for (const name of readdirSync(folder)) {
    if (!(Number(/^index-v(\d+)-\w+\.sqlite(?:-wal|-shm)?$/.exec(name)?.[1]) < version)) continue
    try {
      rmSync(join(folder, name))
    } catch {
      // Windows refuses while that version has it open. The next start tries again.
    }
  }
}
