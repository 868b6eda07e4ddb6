import type { Remote } from '#shared/api.ts'
import type { SessionEntry } from '#shared/library.ts'
import { identityOf } from '../library/copies.ts'
import type { LibraryLinks } from '../library/library-service.ts'
import { snapshotAt } from '../library/progress.ts'
import { Log } from '../log/log.ts'

export type Library = Remote<Pick<LibraryLinks, 'locate' | 'relatives'>>

/** Each once, at any depth, and parents before their children. */
export async function subagentsOf(library: Library, key: string): Promise<SessionEntry[]> {
  const found = new Map<string, SessionEntry>()
  const keys = [key]
  for (const parent of keys) {
    for (const child of (await library.relatives(parent)).children) {
      if (child.kind !== 'subagent' || child.key === key || found.has(identityOf(child))) continue
      found.set(identityOf(child), child)
      keys.push(child.key)
    }
  }
  return [...found.values()]
}

/** The log is open only for the work. */
export async function withLog<T>(
  library: Library,
  { key, path }: SessionEntry,
  work: (log: Log) => T | Promise<T>,
): Promise<T> {
  const location = await library.locate(key)
  const log = await Log.open('source' in location ? location.source : { path }, {
    snapshot: snapshotAt(location.model),
  })
  try {
    await log.read({ settled: 'source' in location })
    return await work(log)
  } finally {
    log.close()
  }
}
