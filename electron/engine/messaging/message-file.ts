import { join } from 'node:path'
import { DatabaseSync, type SQLInputValue } from 'node:sqlite'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import { privateFolder } from '../places.ts'
import { nulled, withoutNulls } from '../sql.ts'

const MESSAGES_FORMAT = 1

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS messages (
    id TEXT PRIMARY KEY, sessionId TEXT NOT NULL, fromId TEXT, mode TEXT NOT NULL, text TEXT NOT NULL,
    delivered TEXT NOT NULL, sentAt INTEGER NOT NULL,
    state TEXT NOT NULL, turn INTEGER, ending TEXT, error TEXT, settled INTEGER NOT NULL DEFAULT 0, dismissedAt INTEGER
  );
  CREATE INDEX IF NOT EXISTS messages_by_session ON messages (sessionId);
  CREATE INDEX IF NOT EXISTS messages_by_sender ON messages (fromId);
  CREATE INDEX IF NOT EXISTS messages_unsettled ON messages (id) WHERE NOT settled;
  CREATE TABLE IF NOT EXISTS drafts (name TEXT PRIMARY KEY, text TEXT NOT NULL);
  PRAGMA user_version = ${MESSAGES_FORMAT};
`
/** What a record of format 1 may lack. A program that does not know these is not hindered by them. */
const ADDITIONS = `
  CREATE TABLE IF NOT EXISTS first_messages (id TEXT PRIMARY KEY, folder TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS messages_never_read ON messages (id) WHERE state = 'failed' AND turn IS NULL;
  CREATE TABLE IF NOT EXISTS requeued_messages (id TEXT PRIMARY KEY);
  CREATE TABLE IF NOT EXISTS images (
    id TEXT PRIMARY KEY, draft TEXT, messageId TEXT, name TEXT NOT NULL, mediaType TEXT NOT NULL, bytes INTEGER NOT NULL
  );
  CREATE INDEX IF NOT EXISTS images_by_message ON images (messageId);
  CREATE TABLE IF NOT EXISTS image_data (id TEXT PRIMARY KEY, data BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS beginnings (id TEXT PRIMARY KEY, sessionId TEXT, startedAt INTEGER NOT NULL, plan TEXT NOT NULL);
`

/** The database of what the user has sent and is writing. None of it can be rebuilt, so a fault here is never wiped away. */
export class MessageFile {
  readonly path: string
  readonly #folder: string
  #database: DatabaseSync | undefined

  constructor(dataFolder: string) {
    this.#folder = dataFolder
    this.path = join(dataFolder, 'messages', 'messages.sqlite')
  }

  /** One transaction, or a part of the one that is open. Other writes outlive a crash of the app, and these a power cut too. */
  durably<T>(write: () => T): T {
    if (this.#database?.isTransaction) return write()
    this.query('PRAGMA synchronous = FULL')
    try {
      this.query('BEGIN IMMEDIATE')
      const result = write()
      this.query('COMMIT')
      return result
    } finally {
      if (this.#database?.isTransaction) this.query('ROLLBACK')
      this.query('PRAGMA synchronous = NORMAL')
    }
  }

  query<T extends object>(sql: string, ...values: (SQLInputValue | undefined)[]): T[] {
    try {
      const rows = (this.#database ??= this.#open()).prepare(sql).all(...nulled(values))
      return (rows as T[]).map(withoutNulls)
    } catch (error) {
      if (error instanceof AppError) throw error
      fail('store-unusable', { name: this.path, detail: messageOf(error) })
    }
  }

  close(): void {
    this.#database?.close()
    this.#database = undefined
  }

  #open(): DatabaseSync {
    privateFolder(this.#folder, 'messages')
    const database = new DatabaseSync(this.path, { timeout: 5000 })
    try {
      const version = Number(database.prepare('PRAGMA user_version').get()!.user_version)
      if (version > MESSAGES_FORMAT) fail('newer-data', { name: this.path })
      database.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL')
      if (version === 0) database.exec(`BEGIN IMMEDIATE; ${SCHEMA} COMMIT`)
      database.exec(ADDITIONS)
      return database
    } catch (error) {
      database.close()
      throw error
    }
  }
}
