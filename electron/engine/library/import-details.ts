import { importOf } from '#shared/keys.ts'
import type { ImportDetails } from '#shared/library.ts'
import { statsOf } from '../places.ts'
import { logsOf } from './import-records.ts'
import type { Library } from './library.ts'

const SESSIONS_NAMED = 200

/** What the import of a session holds, and what has become of the file that it is a copy of. Null until it is whole. */
export function importDetails({ imports, catalog }: Library, key: string): ImportDetails | null {
  const id = importOf(key)
  const stored = id === undefined ? undefined : imports.get(id)
  if (!stored || !statsOf(stored.folder)) return null
  const { name, originalPath: path, importedAt: copiedAt } = stored.record ?? {}
  const size = path === undefined ? undefined : statsOf(path)?.size
  const logs = logsOf(stored)
  return {
    name,
    path,
    copiedAt,
    original: size === undefined ? 'gone' : size === statsOf(stored.copy)?.size ? 'same' : 'changed',
    sessions: {
      total: logs.length,
      items: logs.slice(0, SESSIONS_NAMED).map((log) => {
        const { title, id: sessionId, kind = 'session' } = catalog.get(log.key)?.entry ?? {}
        return { key: log.key, title: title ?? sessionId, kind }
      }),
    },
  }
}
