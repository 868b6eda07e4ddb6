import { dirname, join, relative } from 'node:path'
import { importOf } from '#shared/keys.ts'
import type { ImportDetails } from '#shared/library.ts'
import { generationOf } from '../log/formats/dsh/file-names.ts'
import { isWithin, statsOf } from '../places.ts'
import { logsOf } from './import-records.ts'
import type { Library } from './library.ts'

const SESSIONS_NAMED = 200

/** The imports that hold a session and its subagents, its own first. Each log of an unpacked export is one. */
function importsOf({ catalog }: Library, key: string): Set<string> {
  const keys = new Set([key])
  for (const parent of keys)
    for (const child of catalog.childrenOf(parent)) if (child.kind === 'subagent') keys.add(child.key)
  return new Set(keys.values().flatMap((member) => [importOf(member)].filter((id) => id !== undefined)))
}

async function outdatedOf(library: Library, key: string): Promise<ImportDetails['outdated']> {
  const { imports } = library
  const files = await Array.fromAsync(importsOf(library, key), async (id) => {
    const stored = imports.get(id)
    return { record: stored.record, original: await imports.originalOf(stored) }
  })
  const own = files[0]!.record
  const changed = files.find(({ original }) => original === 'changed')?.record
  if (!own || !changed) return undefined
  // An unpacked export may have gained a subagent, of which there is no copy yet.
  const subagents = join(dirname(own.originalPath), 'subagents')
  const isUnpacked = generationOf(own.name) !== undefined && statsOf(subagents)?.isDirectory()
  const paths = files
    // Its own file is among them even if it is the same, since the first one is opened.
    .filter(({ original }, index) => original === 'changed' || (index === 0 && original === 'same'))
    .map(({ record }) => record!.originalPath)
  return {
    name: relative(dirname(own.originalPath), changed.originalPath),
    copiedAt: changed.importedAt,
    paths: isUnpacked ? [...paths.filter((path) => !isWithin(path, subagents)), subagents] : paths,
  }
}

/** What the import of a session holds, and what has become of the files that it is a copy of. Null until it is whole. */
export async function importDetails(library: Library, key: string): Promise<ImportDetails | null> {
  const { imports, catalog } = library
  const id = importOf(key)
  const stored = id === undefined ? undefined : imports.get(id)
  if (!stored || !statsOf(stored.folder)) return null
  const logs = logsOf(stored)
  return {
    name: stored.record?.name,
    path: stored.record?.originalPath,
    original: await imports.originalOf(stored),
    outdated: await outdatedOf(library, key),
    sessions: {
      total: logs.length,
      items: logs.slice(0, SESSIONS_NAMED).map((log) => {
        const { title, id: sessionId, kind = 'session' } = catalog.get(log.key)?.entry ?? {}
        return { key: log.key, title: title ?? sessionId, kind }
      }),
    },
  }
}
