import { basename, dirname } from 'node:path'
import type { SessionEntry } from '#shared/library.ts'
import { titleGivenBy } from '#shared/origin.ts'
import { openToCheck } from '../health/check.ts'
import { hasSettled, Log, type OpenOptions } from '../log/log.ts'
import type { Session } from '../log/model/session.ts'
import { factsOf } from '../views/facts.ts'
import type { Found } from './discovery.ts'

/** How much of a log goes into the index: what lists and prices it, or also its failures, concerns, health and texts. */
export type Depth = 'totals' | 'whole'

/** The state of a file for which each depth is in the index. */
export type Stamps = Partial<Record<Depth, string>>

export function openAt(depth: Depth, { source }: Found, options?: OpenOptions): Promise<Log> {
  return depth === 'whole' ? openToCheck(source, options) : Log.open(source, options)
}

export function isSettled({ origin }: Found, log: Log): boolean {
  return origin.kind === 'import' || hasSettled(log.file.stats.mtimeMs)
}

/** An unfinished end is judged once the file has been still for a while, even though it has not changed. */
export function stampsOf({ stamp }: Found, log: Log, depth: Depth, settled: boolean): Stamps {
  return log.isUndecided && !settled ? {} : { [depth]: stamp }
}

/** `parentIds` are those that were recorded of forks. */
export function entryOf(found: Found, session: Session, parentIds: ReadonlyMap<string, string>): SessionEntry {
  const { key, source, origin, modifiedMs, project } = found
  // Without a header, the folder's name is the best evidence of the id.
  const id = session.header?.id ?? (origin.kind === 'live' ? basename(dirname(source.path)) : undefined)
  const facts = factsOf(session, parentIds.get(id ?? ''))
  const lastAt = facts.lastAt ?? modifiedMs
  const title = titleGivenBy(origin) ?? facts.title
  return { ...facts, id, title, project: project ?? facts.project, lastAt, key, path: source.path, origin }
}
