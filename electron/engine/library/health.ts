import type { FileHealth } from '#shared/health.ts'
import { withEffect, worstFirst, type HealthFinding } from '#shared/verdict.ts'
import { checkFile, unreadable } from '../health/check.ts'
import { isWithin } from '../places.ts'
import { layoutOf, outOfReach } from '../health/layout.ts'
import type { Library } from './library.ts'

/** DSH passes over a file whose header it does not recognise, so where that file lies cannot stop it. */
const UNLISTED: HealthFinding['kind'][] = ['no-header', 'bad-header', 'byte-order-mark', 'unreadable']

/** What the index holds against one session's log, without what its neighbours add. */
export function healthOfSession(library: Library, key: string): FileHealth | undefined {
  const { id, entry } = library.catalog.get(key) ?? {}
  if (!entry) return undefined
  const [row] = library.withIndex(() =>
    library.index.all<{ findings: string }>('SELECT findings FROM health WHERE session = ?', id!),
  )
  const findings = 'agent' in entry.origin ? [] : (JSON.parse(row?.findings ?? '[]') as HealthFinding[])
  return { path: entry.path, session: { key, title: entry.title, origin: entry.origin }, findings }
}

/**
 * Every log in the library and every file that is out of place in a home of DSH, the worst first. The findings are the
 * index's. With `settle`, a log that the index has left undecided is read again, as one that nobody is writing.
 */
export async function healthOf(library: Library, settle?: AbortSignal): Promise<FileHealth[]> {
  const { index, catalog, ownRoots } = library
  const stored = new Map(
    library
      .withIndex(() => index.all<{ session: number; findings: string }>('SELECT * FROM health'))
      .map(({ session, findings }) => [catalog.withId(session)?.key, findings]),
  )
  const files: FileHealth[] = []
  const listed = []
  for (const entry of catalog.newest()) {
    const { key, path, title, origin, problem } = entry
    let findings = JSON.parse(stored.get(key) ?? '[]') as HealthFinding[]
    if (problem) findings = [await unreadable(path, problem)]
    else if (settle && catalog.get(key)?.stamp === undefined) findings = await checkFile(path, settle)
    // Without its header, only where a transcript was found shows whose it is.
    if ('agent' in origin) findings = findings.map((finding) => withEffect(finding, 'other-agent'))
    files.push({ path, session: { key, title, origin }, findings })
    if (!('agent' in origin) && !findings.some(({ kind }) => UNLISTED.includes(kind))) listed.push(entry)
  }

  const others: FileHealth[] = []
  for (const root of ownRoots) {
    const { logs, findings: misplaced } = await layoutOf(root, listed)
    for (const file of files.filter(({ path }) => isWithin(path, root))) {
      // A log that DSH never comes to, such as a backup in a deeper folder, cannot stop it.
      if (!logs.has(file.path)) file.findings = file.findings.map(outOfReach)
      file.findings.unshift(...(misplaced.get(file.path) ?? []))
      misplaced.delete(file.path)
    }
    for (const [path, findings] of misplaced) others.push({ path, findings })
  }
  return [...others, ...files].toSorted((a, b) => worstFirst(a.findings[0], b.findings[0]))
}
