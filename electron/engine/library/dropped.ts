import { readdir } from 'node:fs/promises'
import { basename, join, relative, sep } from 'node:path'
import { fail, problem, type Problem } from '#shared/errors.ts'
import { namesOf } from '#shared/paths.ts'
import { ByteFile, failToRead } from '../log/bytes/byte-file.ts'
import { currentLogName, generationOf } from '../log/formats/dsh/file-names.ts'
import { topLevelFirst } from '../log/zip-logs.ts'
import { statsOf } from '../places.ts'
import { logsIn } from './by-content.ts'
import { isExpected, isHome, MAX_DEPTH, NEVER_ENTERED } from './discovery.ts'

/** A file that is named so is tried, so that the user is told what is wrong with it. */
const LIKELY_LOG = /\.jsonl(?:\.zstd?|\.gz)?$/i

interface Sorted {
  files: string[]
  skipped: string[]
}

/** The files that a dropped path stands for, and what in a folder was passed over. A file is taken whatever it is. */
export async function filesOf(path: string, signal: AbortSignal): Promise<{ files: string[]; skipped: Problem[] }> {
  if (!statsOf(path)?.isDirectory()) return { files: [path], skipped: [] }
  const name = basename(path)
  const { files, skipped } = await walk(path, { files: [], skipped: [] }, { depth: 0, isHidden: false, signal })
  if (files.length === 0) fail('empty-folder', { name })
  const names = skipped.map((other) => relative(path, other) + (other.endsWith(sep) ? sep : ''))
  return {
    files: await topLevelFirst(files, async (file) => ({ file: ByteFile.open(file), name: basename(file) })),
    skipped: names.length > 0 ? [problem('folder-skipped', { name, ...namesOf(names) })] : [],
  }
}

/** Hidden folders are where programs keep their keys, so there only a name makes a log. */
async function walk(
  folder: string,
  sorted: Sorted,
  { depth, isHidden, signal }: { depth: number; isHidden: boolean; signal: AbortSignal },
): Promise<Sorted> {
  if (signal.aborted) fail('cancelled')
  const all = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => failToRead(folder, error))
  const entries = isHome(folder) ? all.filter(({ name }) => name === 'sessions') : all
  const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name)
  const current = currentLogName(names)
  for (const name of names.filter((other) => !isExpected(other)).toSorted()) {
    const path = join(folder, name)
    const isLog =
      generationOf(name) === undefined
        ? LIKELY_LOG.test(name) || (!isHidden && (await logsIn(path, signal)).length > 0)
        : name === current
    sorted[isLog ? 'files' : 'skipped'].push(path)
  }
  for (const { name } of entries.filter((entry) => entry.isDirectory() && !NEVER_ENTERED.has(entry.name))) {
    const path = join(folder, name)
    const deeper = { depth: depth + 1, isHidden: isHidden || name.startsWith('.'), signal }
    const isWalked = depth < MAX_DEPTH && (await walk(path, sorted, deeper).catch(() => signal.throwIfAborted()))
    if (!isWalked) sorted.skipped.push(path + sep)
  }
  return sorted
}
