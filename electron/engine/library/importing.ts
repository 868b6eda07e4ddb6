import { realpath } from 'node:fs/promises'
import { basename, dirname, resolve } from 'node:path'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { ImportResult, LibraryStatus } from '#shared/library.ts'
import { isWithin } from '../places.ts'
import { identityOfFile, logIn } from './discovery.ts'
import { filesOf } from './dropped.ts'
import type { Adding } from './importer.ts'
import type { Library } from './library.ts'

type Parts = Pick<Library, 'found' | 'ownRoots' | 'imports'>

interface Importing {
  signal: AbortSignal
  onReadable: ((key: string, from: string) => void) | undefined
  onProgress: (importing: LibraryStatus['importing']) => void
}

/** Takes in each file that the paths stand for. One that is refused does not stop the rest. */
export async function importEach(
  library: Parts,
  paths: string[],
  { signal, onReadable, onProgress }: Importing,
): Promise<ImportResult> {
  const result: ImportResult = { opened: [], refused: [], skipped: [] }
  const attempt = async <T>(work: () => Promise<T>): Promise<T | undefined> => {
    try {
      return signal.aborted ? undefined : await work()
    } catch (error) {
      if (!signal.aborted) result.refused.push(toProblem(error))
      return undefined
    }
  }
  for (const path of paths) {
    const { files = [], skipped = [] } = (await attempt(() => filesOf(resolve(path), signal))) ?? {}
    result.skipped.push(...skipped)
    for (const file of files) {
      const isFirst = result.opened.length === 0
      const adding: Adding = {
        signal,
        onReadable: isFirst && onReadable ? (key) => onReadable(key, path) : undefined,
        onProgress: (fraction) => onProgress({ name: basename(file), fraction }),
      }
      const done = await attempt(() => importFile(library, file, adding))
      if (done) result.opened.push({ ...done.opened, from: path })
      result.skipped.push(...(done?.skipped ?? []))
    }
  }
  return result
}

async function importFile(
  library: Parts,
  path: string,
  adding: Adding,
): Promise<{ opened: Omit<ImportResult['opened'][number], 'from'>; skipped?: Problem[] }> {
  // By its real path, since a link leads to the same live file.
  const real = await realpath(path).catch(() => path)
  const current = logIn(dirname(real))
  const inPlace = current?.source.path === real ? current.identity : identityOfFile(real)
  const listed = library.found.values().find(({ identity }) => identity === inPlace)
  const isNew = current?.source.path === path && library.ownRoots.some((root) => isWithin(path, root))
  if (listed || isNew) return { opened: { key: (listed ?? current!).key, name: path, state: 'listed', logs: 1 } }
  const { logs, state, skipped } = await library.imports.add(path, adding)
  return { opened: { key: logs[0]!.key, name: basename(path), state, logs: logs.length }, skipped }
}
