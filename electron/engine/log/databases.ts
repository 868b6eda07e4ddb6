import { existsSync, readdirSync, statSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import type { Json } from '../json.ts'
import type { Database, Format, SessionState } from './formats/format.ts'
import { FORMATS } from './formats/formats.ts'

/**
 * An agent may keep all its sessions in one SQLite file. A session's path is then the file's, followed by its id. The
 * file is read where it lies, since it is live and holds credentials too.
 */

export interface StoredSession extends SessionState {
  path: string
}

const BUSY_MS = 1000
/** A write is in the log before readers see it, so a file that has changed this recently may yet say something else. */
const SETTLE_MS = 2000

/** What the file at a path is, if it is named as an agent's database. */
function databaseAt(path: string): Database | undefined {
  const database = FORMATS.find(({ transcripts }) => transcripts?.database?.name.test(basename(path)))
  return database && existsSync(path) && statSync(path).isFile() ? database.transcripts!.database : undefined
}

export function isStored(path: string): boolean {
  return databaseAt(dirname(path)) !== undefined
}

/** The file that holds a log. */
export function fileHolding(path: string): string {
  return isStored(path) ? dirname(path) : path
}

function* reading<T>(file: string, read: (db: DatabaseSync, database: Database) => Iterable<T>): Generator<T> {
  const database = databaseAt(file) ?? fail('missing-file', { name: file })
  let db: DatabaseSync | undefined
  try {
    db = new DatabaseSync(file, { readOnly: true, timeout: BUSY_MS })
    yield* read(db, database)
  } catch (error) {
    if (error instanceof AppError) throw error
    fail('unreadable', { name: file, detail: messageOf(error) })
  } finally {
    db?.close()
  }
}

const listed = new Map<string, { stamp: string; sessions: StoredSession[] }>()

/** The sessions in a database, or only one of them. It is not opened again while it stands still. */
export function sessionsIn(file: string, id?: string): StoredSession[] {
  const stats = [file, `${file}-wal`].map((path) => statSync(path, { throwIfNoEntry: false }))
  const stamp = stats.map((one) => [one?.ino, one?.size, one?.mtimeMs]).join(' ')
  const name = join(file, id ?? '')
  if (listed.get(name)?.stamp === stamp) return listed.get(name)!.sessions
  const isSettled = stats.every((one) => Math.abs(Date.now() - (one?.mtimeMs ?? 0)) > SETTLE_MS)
  const sessions = reading(file, (db, database) => database.sessionsIn(db, id))
    // An id becomes a part of a path.
    .filter((session) => /^[\w-]+$/.test(session.id))
    .map((session) => ({ ...session, path: join(file, session.id) }))
    .toArray()
  if (isSettled) listed.set(name, { stamp, sessions })
  return sessions
}

export function storedAt(path: string): StoredSession | undefined {
  return isStored(path) ? sessionsIn(dirname(path), basename(path))[0] : undefined
}

/** The sessions in the databases of an agent's own folder, or only those of one id. */
export function sessionsOf({ transcripts }: Format, ownFolder: string, id?: string): StoredSession[] {
  const names = transcripts!.among(existsSync(ownFolder) ? readdirSync(ownFolder) : [], true, ownFolder)
  return names.flatMap((name) => sessionsIn(join(ownFolder, name), id))
}

export function recordsAt(path: string): Generator<Json> {
  return reading(
    dirname(path),
    (db, database) => database.recordsOf(db, basename(path)) ?? fail('missing-file', { name: path }),
  )
}

/**
 * A stored session as the lines of a transcript, for `readExcerpt`. Lines can come in before the end, as when a prompt
 * waits for a step. But a prompt that is sent later always starts past the length that the text has now.
 */
export function storedText(path: string): Buffer {
  return Buffer.from(Array.from(recordsAt(path), (record) => `${JSON.stringify(record)}\n`).join(''))
}
