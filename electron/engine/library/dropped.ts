import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { fail } from '#shared/errors.ts'
import { ByteFile, failToRead } from '../log/bytes/byte-file.ts'
import { currentLogName, generationOf } from '../log/formats/dsh/file-names.ts'
import { topLevelFirst } from '../log/zip-logs.ts'
import { statsOf } from '../places.ts'

const MAX_DEPTH = 6
const LIKELY_LOG = /\.jsonl(?:\.zstd?)?$|^dsh-session-.*\.zip$|^ses_\w+\.json$/i

/** The files that a dropped path stands for. A file is taken whatever its name; in a folder, the name decides. */
export async function filesOf(path: string, signal: AbortSignal): Promise<string[]> {
  if (!statsOf(path)?.isDirectory()) return [path]
  const files = await walk(path, 0, signal)
  if (files.length === 0) fail('empty-folder', { name: basename(path) })
  return topLevelFirst(files, async (file) => ({ file: ByteFile.open(file), name: basename(file) }))
}

async function walk(folder: string, depth: number, signal: AbortSignal): Promise<string[]> {
  if (signal.aborted) fail('cancelled')
  const entries = await readdir(folder, { withFileTypes: true }).catch((error: unknown) => failToRead(folder, error))
  const names = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name)
  const current = currentLogName(names)
  const isWanted = (name: string): boolean =>
    generationOf(name) === undefined ? LIKELY_LOG.test(name) && !name.startsWith('.') : name === current
  const files = names
    .filter(isWanted)
    .toSorted()
    .map((name) => join(folder, name))
  for (const entry of depth < MAX_DEPTH ? entries : []) {
    if (!entry.isDirectory() || entry.name === 'node_modules' || entry.name === '.git') continue
    for (const file of await walk(join(folder, entry.name), depth + 1, signal)) files.push(file)
  }
  return files
}
