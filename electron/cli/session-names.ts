import { fail } from '#shared/errors.ts'
import { isZipEntry } from '#shared/keys.ts'
import type { SessionEntry } from '#shared/library.ts'
import { can } from '#shared/origin.ts'
import { Log } from '../engine/log/log.ts'
import { statsOf } from '../engine/places.ts'
import { withOneLog } from './one-log.ts'
import type { OutputOptions } from './output.ts'

/** A command's SESSION: a file, an id, the start of one, or a title. Only what is no file needs the index. */

const LOOKS_LIKE_A_FILE = /^(?:[/\\]|\.\.?[/\\]|[a-z]:[/\\])|\.(?:jsonl|zstd|zip|gz)$/i

export function isFile(name: string): boolean {
  return statsOf(name)?.isFile() ?? LOOKS_LIKE_A_FILE.test(name)
}

async function lookUp(
  name: string,
  isEligible: (entry: SessionEntry) => boolean,
  { json }: OutputOptions,
  signal: AbortSignal,
): Promise<SessionEntry | undefined> {
  const [{ ask }, { sessionNamed }] = await Promise.all([import('./library.ts'), import('../engine/library/named.ts')])
  // What is wrong elsewhere in the library is not this command's news.
  return ask(signal, { json, quiet: true, depth: 'totals' }, ({ catalog }) => sessionNamed(catalog, name, isEligible))
}

/** The file of a session. A name that fits none is left for the command to refuse as a file. */
export async function logNamed(name: string, options: OutputOptions, signal: AbortSignal): Promise<string> {
  if (isFile(name)) return name
  // An import has no file of the user's, and a ZIP's path does not say which of its logs is meant.
  const hasFile = ({ origin, key }: SessionEntry): boolean => origin.kind !== 'import' && !isZipEntry(key)
  return (await lookUp(name, hasFile, options, signal))?.path ?? name
}

/** DSH's id for a session. A name that fits none is left for DSH, which may know a session that has no log yet. */
export async function idNamed(name: string, options: OutputOptions, signal: AbortSignal): Promise<string> {
  if (!isFile(name)) return (await lookUp(name, (entry) => can(entry, 'message'), options, signal))?.id ?? name
  return withOneLog(name, options, signal, async (source) => {
    const log = await Log.open(source)
    try {
      await log.read({ settled: false, signal })
      return log.session.header?.id ?? fail('not-a-log', { name })
    } finally {
      log.close()
    }
  })
}
