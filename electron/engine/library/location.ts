import type { Origin } from '#shared/origin.ts'
import type { LogSource } from '../log/log.ts'
import { logIn, transcriptAt, type Found } from './discovery.ts'
import { importAt } from './import-records.ts'
import type { ModelPlace } from './progress.ts'

/**
 * How to get at a session: a folder whose current log the reader finds, a transcript, a log in a loose file, one that
 * never changes, or an import, whose `source` is replaced when it is updated.
 */
export type Location = { origin: Origin; model?: ModelPlace } & (
  | { folder: string }
  | { file: string }
  | { file: string; source: LogSource }
  | { source: LogSource }
  | { source: LogSource; imports: string; key: string }
)

/** The log as it is now, if it is there. */
export function logAt(location: Location): Pick<Found, 'source' | 'stamp' | 'modifiedMs'> | undefined {
  if ('folder' in location) return logIn(location.folder)
  if ('file' in location) {
    const found = transcriptAt(location.file, location.origin)
    return found && 'source' in location ? { ...found, source: location.source } : found
  }
  const found = 'imports' in location ? importAt(location.imports, location.key) : { ...location, stamp: '' }
  // Nobody writes to it, however new it is.
  return found && { source: found.source, stamp: found.stamp, modifiedMs: 0 }
}
