import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { privateFolder } from '../places.ts'
import { nulled } from '../sql.ts'

/** Raise this when the tables change, and when the session model does, since its snapshots are stored here. */
const INDEX_VERSION = 1

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sessions (id INTEGER PRIMARY KEY, key TEXT NOT NULL UNIQUE, stamp TEXT, entry TEXT);
  CREATE TABLE IF NOT EXISTS snapshots (session INTEGER PRIMARY KEY, state BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY, position INTEGER, seq INTEGER, time REAL, label TEXT NOT NULL, body TEXT NOT NULL
  );
  CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (body, content = '', contentless_delete = 1);
  CREATE TABLE IF NOT EXISTS failures (
    session INTEGER, row INTEGER, project TEXT, imported INTEGER, tool TEXT, kind TEXT, cause TEXT,
    turn INTEGER, time REAL, subject TEXT, tellingLine TEXT, detail TEXT, passedLater INTEGER,
    PRIMARY KEY (session, row)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS failures_by_cause ON failures (tool, kind, cause);
`

const SQLITE_BUSY = 5
const SQLITE_CORRUPT = 11
const SQLITE_NOTADB = 26
const LOCK_RETRY_MS = 100

function sqliteCode(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff
}

/** Damage that SQLite itself does not notice. */
export class Damaged extends Error {}

export function isIndexError(error: unknown): boolean {
  return error instanceof Damaged || sqliteCode(error) !== 0
}

export function isDamagedIndex(error: unknown): boolean {
  if (error instanceof Damaged) return true
  const code = sqliteCode(error)
  return (
    code === SQLITE_CORRUPT ||
    code === SQLITE_NOTADB ||
    /^no such (?:table|column)|has no column/.test(code ? (error as Error).message : '')
  )
}

type Parameters = (SQLInputValue | undefined)[]

/** The SQLite index. All of it can be made again from the logs, so a damaged one is thrown away. */
export class IndexFile {
  readonly #path: string
  readonly #statements = new Map<string, StatementSync>()
  #database!: DatabaseSync

  constructor(dataFolder: string) {
    this.#path = join(privateFolder(dataFolder, 'index'), `index-v${INDEX_VERSION}.sqlite`)
    try {
      this.#open()
    } catch (error) {
      if (!isDamagedIndex(error)) throw error
      this.rebuild()
    }
  }

  rebuild(): void {
    this.close()
    for (const suffix of ['', '-wal', '-shm']) rmSync(this.#path + suffix, { force: true })
    this.#open()
  }

  close(): void {
    this.#statements.clear()
    if (this.#database.isOpen) this.#database.close()
  }

  run(sql: string, ...values: Parameters): void {
    this.#statement(sql).run(...nulled(values))
  }

  all<T>(sql: string, ...values: Parameters): T[] {
    return this.#statement(sql).all(...nulled(values)) as T[]
  }

  get<T>(sql: string, ...values: Parameters): T | undefined {
    return this.#statement(sql).get(...nulled(values)) as T | undefined
  }

  /** Changes when another process has written. */
  get foreignVersion(): number {
    return this.get<{ data_version: number }>('PRAGMA data_version')!.data_version
  }

  /** Ends a batch of writes and starts the next. */
  checkpoint(): void {
    this.#database.exec('COMMIT; BEGIN IMMEDIATE')
  }

  /**
   * Runs `work` as the index's only writer, waiting for any other process to finish. The lock is an open transaction
   * on a file of its own, so the system releases it if its owner dies.
   */
  async asOwner(signal: AbortSignal | undefined, work: () => Promise<void>): Promise<void> {
    const lock = new DatabaseSync(`${this.#path}.lock`)
    try {
      while (!tryLock(lock)) await setTimeout(LOCK_RETRY_MS, undefined, { signal })
      this.#database.exec('BEGIN IMMEDIATE')
      await work()
      this.#database.exec('COMMIT')
    } finally {
      if (this.#database.isOpen && this.#database.isTransaction) this.#database.exec('ROLLBACK')
      lock.close()
    }
  }

  #open(): void {
    this.#database = new DatabaseSync(this.#path, { timeout: 5000 })
    this.#database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; ${SCHEMA}`)
  }

  #statement(sql: string): StatementSync {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)))
    return statement
  }
}

function tryLock(lock: DatabaseSync): boolean {
  try {
    lock.exec('BEGIN EXCLUSIVE')
    return true
  } catch (error) {
    if (sqliteCode(error) === SQLITE_BUSY) return false
    throw error
  }
}
