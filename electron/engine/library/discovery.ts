import { existsSync, readdirSync, type Dirent } from 'node:fs'
import { basename, join } from 'node:path'
import { messageOf, problem, type Problem } from '#shared/errors.ts'
import { folderKey } from '#shared/keys.ts'
import type { Origin } from '#shared/origin.ts'
import { currentLogName, folderNameOf } from '../log/file-names.ts'
import type { LogSource } from '../log/log.ts'
import { statsOf } from '../places.ts'

/** A log that belongs in the library. */
export interface Found {
  key: string
  source: LogSource
  /** Changes whenever the file does. */
  stamp: string
  modifiedMs: number
  /** The same for two paths that lead to one file, as through a link. */
  identity: string
  origin: Origin
}

export type Sighting = { log: Found } | { folder: string } | { problem: Problem }

/** Deep enough for a folder of copied DSH homes, and an end to links that lead in a circle. */
const MAX_DEPTH = 6
const SKIPPED = new Set(['node_modules', '.git', '.segments'])

/** A log that cannot be looked at is still found: reading it will say what is wrong. */
function logAmong(folder: string, names: string[]): Found | undefined {
  const name = currentLogName(names)
  if (name === undefined) return undefined
  const path = join(folder, name)
  const stats = statsOf(path)
  // A change of permissions shows only in `ctime`, and it may be what makes the file readable.
  const stamp = [name, stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join(' ')
  const { dev, ino } = stats ?? statsOf(folder) ?? {}
  const identity = ino ? `${basename(folder)} ${dev} ${ino}` : path
  const modifiedMs = stats?.mtimeMs ?? 0
  return { key: folderKey(folder), origin: { kind: 'live' }, source: { path }, stamp, identity, modifiedMs }
}

/** The log that DSH would use for a session's folder, as it is now. */
export function logIn(folder: string): Found | undefined {
  try {
    return logAmong(folder, readdirSync(folder))
  } catch {
    return undefined
  }
}

/** A session by its id, without the index: under each root that is a DSH home or its `sessions` folder. */
export function findSession(roots: string[], sessionId: string): Found | undefined {
  const name = folderNameOf(sessionId)
  for (const root of name === '' ? [] : roots.flatMap((folder) => [folder, join(folder, 'sessions')])) {
    const projects = statsOf(root)?.isDirectory() ? readdirSync(root) : []
    const project = projects.find((candidate) => existsSync(join(root, candidate, name)))
    const found = project === undefined ? undefined : logIn(join(root, project, name))
    if (found) return found
  }
  return undefined
}

/** Walks a folder for logs with DSH's names. It also reports the folders that are not sessions, where new ones appear. */
export function* discover(folder: string, depth = 0): Generator<Sighting> {
  let entries: Dirent[]
  try {
    entries = readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code !== 'ENOENT' && code !== 'ENOTDIR') {
      yield { problem: problem('unreadable', { name: folder, detail: messageOf(error) }) }
    }
    return
  }
  const names = entries.map(({ name }) => name)
  const log = logAmong(folder, names)
  yield log ? { log } : { folder }
  if (names.includes('.segments') && existsSync(join(folder, '.segments', 'sessions.sqlite'))) {
    yield { problem: problem('stale-logs', { name: folder }) }
  }
  if (depth === MAX_DEPTH) return
  // A DSH home holds much besides its sessions, credentials included.
  const isHome = names.includes('sessions') && (names.includes('attachments') || basename(folder) === '.dsh')
  for (const entry of entries) {
    if (SKIPPED.has(entry.name) || (isHome && entry.name !== 'sessions')) continue
    const path = join(folder, entry.name)
    if (entry.isDirectory() || (entry.isSymbolicLink() && statsOf(path)?.isDirectory()))
      yield* discover(path, depth + 1)
  }
}
