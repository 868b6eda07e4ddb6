import type { FailureGroup, SessionOccurrence } from '#shared/library.ts'
import type { Catalog } from './catalog.ts'
import type { IndexFile } from './index-file.ts'
import { textId, titleId } from './text-ids.ts'

/** The whole texts that a failure's previews were taken from. Masking a preview needs them. */

function textsOfRow(index: IndexFile, session: number, rowId: number): string[] {
  // A job's telling line can be from a later read of its output.
  const read = index.get<{ lineRow: number | null }>(
    'SELECT lineRow FROM failures WHERE session = ? AND row = ?',
    session,
    rowId,
  )
  const ids = [
    textId(session, rowId, 'own'),
    ...[rowId, read?.lineRow ?? rowId].map((id) => textId(session, id, 'output')),
  ]
  return index.all<{ body: string }>('SELECT body FROM texts WHERE id IN (?, ?, ?)', ...ids).map(({ body }) => body)
}

/** Of the group's example, which is its latest occurrence. */
export function sourcesOfGroup(index: IndexFile, { tool, kind, cause, lastAt }: FailureGroup): string[] {
  return index
    .all<{ session: number; row: number }>(
      'SELECT session, row FROM failures WHERE tool = ? AND kind = ? AND cause = ? AND time IS ?',
      tool,
      kind,
      cause,
      lastAt,
    )
    .flatMap(({ session, row }) => textsOfRow(index, session, row))
}

/** With the session's first prompt, which its title may be the start of. */
export function sourcesOfOccurrence(index: IndexFile, catalog: Catalog, { key, rowId }: SessionOccurrence): string[] {
  const session = catalog.get(key)!.id
  const first = index.get<{ body: string }>(
    "SELECT body FROM texts WHERE id BETWEEN ? AND ? AND role = 'prompt' ORDER BY id LIMIT 1",
    textId(session, 0, 'own'),
    titleId(session),
  )
  return [first?.body ?? '', ...textsOfRow(index, session, rowId)]
}
