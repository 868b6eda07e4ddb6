import { hash } from 'node:crypto'
import { rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { DatabaseSync, type SQLInputValue, type StatementSync } from 'node:sqlite'
import { setTimeout } from 'node:timers/promises'
import { AppError, messageOf, problem, type Problem } from '#shared/errors.ts'
import { LOCK_RETRY_MS, tryLock } from '../lock.ts'
import { privateFolder, statsOf, type Places } from '../places.ts'
import { nulled, SQLITE_CORRUPT, SQLITE_NOTADB, sqliteCode } from '../sql.ts'
import { removeOlderIndexes, scrub } from './scrub.ts'

/** Raise this when the tables change, and when the session model does, since models are stored here. */
const INDEX_VERSION = 23

const PRAGMAS =
  'PRAGMA page_size = 8192; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;'

const SCHEMA = `
  CREATE TABLE IF NOT EXISTS sessions (id INTEGER PRIMARY KEY, stamp TEXT, totalsStamp TEXT, entry TEXT NOT NULL);
  CREATE TABLE IF NOT EXISTS progress (session INTEGER PRIMARY KEY, lines INTEGER, modelBytes INTEGER, mark TEXT);
  CREATE TABLE IF NOT EXISTS models (session INTEGER, place INTEGER, page BLOB, PRIMARY KEY (session, place));
  CREATE TABLE IF NOT EXISTS texts (
    id INTEGER PRIMARY KEY, position INTEGER, seq INTEGER, time REAL, role TEXT, label TEXT, body TEXT
  );
  CREATE TABLE IF NOT EXISTS sketches (id INTEGER PRIMARY KEY, page BLOB NOT NULL);
  CREATE TABLE IF NOT EXISTS tools (session INTEGER, name TEXT, PRIMARY KEY (session, name)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS failures (
    session INTEGER, row INTEGER, tool TEXT, kind TEXT, cause TEXT,
    turn INTEGER, time REAL, subject TEXT, tellingLine TEXT, detail TEXT, passedLater INTEGER, runningIn TEXT, lineRow INTEGER,
    afterTestEdit INTEGER,
    PRIMARY KEY (session, row)
  ) WITHOUT ROWID;
  CREATE INDEX IF NOT EXISTS failures_by_cause ON failures (tool, kind, cause);
  CREATE TABLE IF NOT EXISTS charges (
    session INTEGER, place INTEGER, time REAL, model TEXT, provider TEXT, turnAt REAL, priceStep INTEGER, requests INTEGER,
    loggedDollars REAL, inputTokens REAL, cachedTokens REAL, outputTokens REAL, cacheWriteTokens REAL,
    PRIMARY KEY (session, place)
  ) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS evidence (session INTEGER PRIMARY KEY, isParent INTEGER, isJudged INTEGER, evidence TEXT);
  CREATE INDEX IF NOT EXISTS unjudged ON evidence (session) WHERE isJudged = 0;
  CREATE TABLE IF NOT EXISTS facts (session INTEGER, place INTEGER, items TEXT, PRIMARY KEY (session, place));
  CREATE TABLE IF NOT EXISTS concerns (
    session INTEGER, place INTEGER, id TEXT, kind TEXT, time REAL, isSettled INTEGER, isLive INTEGER, inLastTurn INTEGER,
    concern TEXT, PRIMARY KEY (session, place)
  );
  CREATE INDEX IF NOT EXISTS standing ON concerns (session, id) WHERE NOT isSettled;
  CREATE TABLE IF NOT EXISTS claims (session INTEGER, place INTEGER, items TEXT, PRIMARY KEY (session, place));
  CREATE TABLE IF NOT EXISTS fingerprints (session INTEGER, place INTEGER, rows BLOB, PRIMARY KEY (session, place)) WITHOUT ROWID;
  CREATE TABLE IF NOT EXISTS health (session INTEGER, place INTEGER, findings TEXT, PRIMARY KEY (session, place));
`

const LOCK_TRIES_IN_SILENCE = 10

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

function connect(path: string): DatabaseSync {
  const database = new DatabaseSync(path, { timeout: 5000 })
  try {
    database.exec(PRAGMAS + SCHEMA)
    return database
  } catch (error) {
    database.close()
    throw error
  }
}

type Parameters = (SQLInputValue | undefined)[]
export type Statement = [sql: string, ...Parameters]

/** All that it takes to write a session. */
export type Statements = Pick<IndexFile, 'run' | 'all' | 'get' | 'noteDeletion'>

/** The SQLite index. All of it can be made again from the logs, so a damaged one is thrown away. */
export class IndexFile {
  /** Set if the file cannot be used. The index is then a temporary one, until the file can be used again. */
  problem: Problem | undefined
  readonly #path: string
  readonly #statements = new Map<string, StatementSync>()
  #database!: DatabaseSync
  #inode: number | undefined

  /** Each choice of DSH's home has its own, or a command run for another home would empty this one's. */
  constructor({ data, homes }: Places) {
    this.#path = join(data, 'index', `index-v${INDEX_VERSION}-${hash('sha1', homes.join('\n')).slice(0, 8)}.sqlite`)
    this.#open(false)
  }

  /** Where another thread can read it, unless it is a temporary one. */
  get sharedPath(): string | undefined {
    return this.problem ? undefined : this.#path
  }

  /** Whether the file that we have open was deleted or rebuilt by another process, or the one that we lack can now be used. */
  get needsReopening(): boolean {
    if (!this.problem) return statsOf(this.#path)?.ino !== this.#inode
    try {
      privateFolder(dirname(this.#path))
      connect(this.#path).close()
      return true
    } catch {
      return false
    }
  }

  get isWriting(): boolean {
    return this.#database.isTransaction
  }

  /** Opens the file that is there now, or with `discard`, a new one. */
  reopen(discard: boolean): void {
    this.close()
    this.#open(discard)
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

  /** Runs many queries on one state of the file. Each would otherwise lock it anew, which takes longer than a small one. */
  reading<T>(queries: () => T): T {
    if (this.#database.isTransaction) return queries()
    this.#database.exec('BEGIN')
    try {
      return queries()
    } finally {
      if (this.#database.isTransaction) this.#database.exec('COMMIT')
    }
  }

  /** Changes when another process has written. */
  get foreignVersion(): number {
    return this.get<{ data_version: number }>('PRAGMA data_version')!.data_version
  }

  /** Whether the file may still hold text that was deleted. It says so itself, so that a crash does not forget. */
  get needsScrub(): boolean {
    if (this.problem || !this.#database.isOpen) return false
    return this.get<{ user_version: number }>('PRAGMA user_version')!.user_version !== 0
  }

  noteDeletion(): void {
    this.#database.exec('PRAGMA user_version = 1')
  }

  /** Ends a batch of writes and starts the next. */
  checkpoint(): void {
    this.#commit()
    this.#database.exec('BEGIN IMMEDIATE')
  }

  /** Runs `work` as the index's only writer, waiting for any other process to finish. */
  async asOwner(work: () => Promise<void>, signal?: AbortSignal, onWait?: () => void): Promise<void> {
    let lock: DatabaseSync | undefined
    try {
      for (let tries = 1; !this.problem && !(lock = tryLock(`${this.#path}.lock`)); tries++) {
        if (tries === LOCK_TRIES_IN_SILENCE) onWait?.()
        await setTimeout(LOCK_RETRY_MS, undefined, { signal })
      }
      this.#database.exec('BEGIN IMMEDIATE')
      await work()
      this.#commit()
      if (this.needsScrub && (await scrub(this.#path))) this.#database.exec('PRAGMA user_version = 0')
    } catch (error) {
      throw isIndexError(error) && !isDamagedIndex(error) ? new AppError(this.#notSaved(error)) : error
    } finally {
      if (this.#database.isOpen && this.#database.isTransaction) this.#database.exec('ROLLBACK')
      lock?.close()
    }
  }

  #commit(): void {
    if (!this.#database.isTransaction) throw new Damaged('it was replaced in the middle of a write')
    this.#database.exec('COMMIT')
  }

  #open(discard: boolean): void {
    this.problem = undefined
    try {
      removeOlderIndexes(privateFolder(dirname(this.#path)), INDEX_VERSION)
      if (discard) for (const suffix of ['', '-wal', '-shm']) rmSync(this.#path + suffix, { force: true })
      this.#database = connect(this.#path)
      this.#inode = statsOf(this.#path)?.ino
    } catch (error) {
      if (isDamagedIndex(error) && !discard) return this.#open(true)
      this.problem = this.#notSaved(error)
      this.#database = connect('')
    }
  }

  #notSaved(error: unknown): Problem {
    return error instanceof AppError
      ? error.problem
      : problem('not-saved', { name: this.#path, detail: messageOf(error) })
  }

  #statement(sql: string): StatementSync {
    let statement = this.#statements.get(sql)
    if (!statement) this.#statements.set(sql, (statement = this.#database.prepare(sql)))
    return statement
  }
}
