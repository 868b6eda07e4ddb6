import { existsSync, readdirSync, type Dirent, type Stats } from 'node:fs'
import { basename, dirname, join, resolve } from 'node:path'
import { messageOf, problem, toProblem, type Problem } from '#shared/errors.ts'
import { fileKey, fileOf, folderKey, folderOf } from '#shared/keys.ts'
import type { Origin } from '#shared/origin.ts'
import { isStored, sessionsIn, storedAt, type StoredSession } from '../log/databases.ts'
import { currentLogName, folderNameOf, generationOf } from '../log/formats/dsh/file-names.ts'
import type { Transcripts } from '../log/formats/format.ts'
import { FORMATS } from '../log/formats/formats.ts'
import type { LogSource } from '../log/log.ts'
import { previewOf } from '../log/model/session.ts'
import { expandTilde, isWithin, readRegularFile, statsOf } from '../places.ts'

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
  /** Stands in for the folder that the log names. */
  project?: string
}

/** The file or folder that a key stands for, unless it is an import's. */
export function pathOf(key: string): string | undefined {
  return folderOf(key) ?? fileOf(key)
}

/** A `file` may hold logs, which only its content shows. It is in the watched folder `root`. */
export type Sighting = { log: Found } | { folder: string } | { file: string; root: string } | { problem: Problem }

/** Deep enough for a folder of copied DSH homes, and an end to links that lead in a circle. */
export const MAX_DEPTH = 6
export const NEVER_ENTERED = new Set(['node_modules', '.git', '.segments'])

/** What DSH and the systems leave beside files, and an export's images. Nobody needs to be told that these are no logs. */
const EXPECTED = /^(?:\.|sha256[:_]|session\.lock$|session\..*\.tmp$|Thumbs\.db$|desktop\.ini$)/

export function isExpected(name: string): boolean {
  return EXPECTED.test(name)
}

/** A DSH home holds much besides its sessions, credentials included. */
export function isHome(folder: string): boolean {
  return (
    existsSync(join(folder, 'sessions')) && (basename(folder) === '.dsh' || existsSync(join(folder, 'attachments')))
  )
}

/** A change of permissions shows only in `ctime`, and it may be what makes the file readable. */
function stampOf(name: string, stats: Stats | undefined): string {
  return [name, stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join(' ')
}

/** A log that cannot be looked at is still found: reading it will say what is wrong. */
function logAmong(folder: string, names: string[]): Found | undefined {
  const name = currentLogName(names)
  if (name === undefined) return undefined
  const path = join(folder, name)
  const stats = statsOf(path)
  const stamp = stampOf(name, stats)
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

export function identityOfFile(path: string, stats = statsOf(path)): string {
  return stats?.ino ? `${stats.dev} ${stats.ino}` : path
}

function storedLog(
  { path, stamp, modifiedMs }: Omit<StoredSession, 'id' | 'parentId' | 'cwd'>,
  origin: Origin,
  project?: string,
): Found {
  const identity = `${identityOfFile(dirname(path))} ${basename(path)}`
  const all = JSON.stringify([origin, project, stamp])
  return { key: fileKey(path), source: { path }, stamp: all, modifiedMs, identity, origin, project }
}

/** Another agent's transcript or a loose file as it is now, if it is there. */
export function transcriptAt(path: string, origin: Origin, project?: string): Found | undefined {
  if (isStored(path)) {
    try {
      const session = storedAt(path)
      return session && storedLog(session, origin, project)
    } catch {
      // Reading it will say what is wrong with the database.
      return storedLog({ path, stamp: 'unreadable', modifiedMs: 0 }, origin, project)
    }
  }
  const stats = statsOf(path)
  if (!stats?.isFile()) return undefined
  return {
    key: fileKey(path),
    source: { path },
    // The entry is written again when the file proves to be a task's.
    stamp: stampOf(JSON.stringify([origin, project]), stats),
    modifiedMs: stats.mtimeMs,
    identity: identityOfFile(path, stats),
    origin,
    project,
  }
}

/** An agent other than DSH: where it keeps its transcripts, and which files are such. */
export interface Agent extends Transcripts {
  name: string
  folder: string
  /** Its file of titles, as that was last read. */
  known?: { stamp: string; titles: Map<string, string> }
}

export function agentsIn(env: NodeJS.ProcessEnv): Agent[] {
  return FORMATS.flatMap(({ name, transcripts }) =>
    transcripts ? { ...transcripts, name, folder: resolve(expandTilde(transcripts.ownFolder(env))) } : [],
  )
}

/** A walk through one of the watched folders. */
export interface Walk {
  root: string
  agents: Agent[]
  /** The folders in which no file is looked into: DSH's homes, and our own. */
  closed: string[]
}

/** A title is a nicety, so a file of them that cannot be read is passed over. */
function titleOf(name: string, agent: Agent): string | undefined {
  const { titles, folder } = agent
  if (!titles) return undefined
  const stamp = stampOf('', statsOf(titles.file(folder)))
  if (agent.known?.stamp !== stamp) {
    agent.known = { stamp, titles: new Map() }
    try {
      agent.known.titles = titles.read(String(readRegularFile(titles.file(folder))))
    } catch {}
  }
  return agent.known.titles.get(titles.idOf(name) ?? '') || undefined
}

function* storedIn(file: string, origin: Origin, id?: string): Generator<Sighting> {
  try {
    for (const session of sessionsIn(file, id)) yield { log: storedLog(session, origin) }
  } catch (error) {
    yield { problem: toProblem(error) }
  }
}

/** `id` narrows a database to one of its sessions. */
function* transcriptsAmong(folder: string, names: string[], { root, agents }: Walk, id?: string): Generator<Sighting> {
  for (const agent of agents) {
    const isOwnFolder = isWithin(root, agent.folder)
    const origin = { kind: 'transcript', agent: agent.name } as const
    for (const name of agent.among(names, isOwnFolder, folder)) {
      if (agent.database) {
        yield* storedIn(join(folder, name), origin, id)
        continue
      }
      const title = isOwnFolder ? titleOf(name, agent) : undefined
      const log = transcriptAt(join(folder, name), title ? { ...origin, title: previewOf(title) } : origin)
      if (log) yield { log }
    }
  }
}

/** Homes, agents' folders and hidden ones have their logs under known names, and keys beside them. */
function mayHoldLoose(folder: string, { root, agents, closed }: Walk): boolean {
  if ([...closed, ...agents.map((agent) => agent.folder)].some((other) => isWithin(folder, other))) return false
  if (agents.some((agent) => dirname(agent.folder) === folder)) return false
  for (let above = folder; isWithin(above, root); above = dirname(above)) {
    if (isHome(above) || (above !== root && basename(above).startsWith('.'))) return false
    if (above === root) break
  }
  return true
}

/** The files that neither DSH nor another agent knows by their names. */
function* looseAmong(folder: string, names: string[], walk: Walk): Generator<Sighting> {
  const unknown = names.filter((name) => generationOf(name) === undefined && !isExpected(name))
  if (unknown.length === 0 || !mayHoldLoose(folder, walk)) return
  const claimed = new Set(walk.agents.flatMap((agent) => agent.among(unknown, false, folder)))
  for (const name of unknown) if (!claimed.has(name)) yield { file: join(folder, name), root: walk.root }
}

/** Looks at one file, or at one session in a database. */
function* logsAt(path: string, walk: Walk): Generator<Sighting> {
  const [file, id] = isStored(path) ? [dirname(path), basename(path)] : [path]
  yield* transcriptsAmong(dirname(file), [basename(file)], walk, id)
  yield* looseAmong(dirname(file), [basename(file)], walk)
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

/**
 * Walks a folder for logs, or looks at one file. It also reports the folders that are not sessions, where new ones appear.
 * An agent's own folder is entered only where the user has named it, not on the way through one above it.
 */
export function* discover(folder: string, walk: Walk, depth = 0): Generator<Sighting> {
  if (walk.agents.some((agent) => isWithin(folder, agent.folder) && !isWithin(walk.root, agent.folder))) return
  let entries: Dirent[]
  try {
    entries = readdirSync(folder, { withFileTypes: true })
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException
    if (code === 'ENOTDIR' || isStored(folder)) yield* logsAt(folder, walk)
    else if (code !== 'ENOENT') yield { problem: problem('unreadable', { name: folder, detail: messageOf(error) }) }
    return
  }
  // Beside its database an agent keeps its snapshots and worktrees, which are large.
  if (walk.agents.some((agent) => agent.database && agent.folder === dirname(folder) && folder !== walk.root)) return
  const names = entries.map(({ name }) => name)
  const log = logAmong(folder, names)
  yield log ? { log } : { folder }
  if (!log) yield* transcriptsAmong(folder, names, walk)
  const files = entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name)
  yield* looseAmong(folder, files, walk)
  if (names.includes('.segments') && existsSync(join(folder, '.segments', 'sessions.sqlite'))) {
    yield { problem: problem('stale-logs', { name: folder }) }
  }
  if (depth === MAX_DEPTH) return
  const onlySessions = names.includes('sessions') && isHome(folder)
  for (const entry of entries) {
    if (NEVER_ENTERED.has(entry.name) || (onlySessions && entry.name !== 'sessions')) continue
    const path = join(folder, entry.name)
    if (entry.isDirectory() || (entry.isSymbolicLink() && statsOf(path)?.isDirectory()))
      yield* discover(path, walk, depth + 1)
  }
}
