import { join } from 'node:path'
import { DatabaseSync, type SQLInputValue } from 'node:sqlite'
import { AppError, fail, messageOf } from '#shared/errors.ts'
import { withoutSent, withRefused } from '#shared/drafts.ts'
import { hasMiscarried, isSettled, type Progress, type Receipt } from '#shared/messaging.ts'
import { privateFolder } from '../places.ts'
import { nulled, withoutNulls } from '../sql.ts'

const MESSAGES_FORMAT = 1
const LISTED = 50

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
`
const RECEIPT =
  'SELECT id, sessionId, fromId, mode, text, sentAt, state, turn, ending, error, dismissedAt FROM messages'

/** The draft that a message is sent from, and its text as typed. */
export interface SentDraft {
  name: string
  text: string
}

/** What the user has sent, and what they are writing. None of it can be rebuilt, so a fault here is never wiped away. */
export class MessageStore {
  readonly path: string
  readonly #folder: string
  #database: DatabaseSync | undefined

  constructor(dataFolder: string) {
    this.#folder = dataFolder
    this.path = join(dataFolder, 'messages', 'messages.sqlite')
  }

  /** `delivered` is the text as DSH gets it. Once this returns, the message is on the disk and out of its draft. */
  add(
    { id, sessionId, fromId, mode, text, sentAt }: Receipt,
    delivered: string,
    draft?: SentDraft,
    folder?: string,
  ): void {
    const sql = `INSERT INTO messages (id, sessionId, fromId, mode, text, delivered, sentAt, state) VALUES (?, ?, ?, ?, ?, ?, ?, 'sent')`
    this.#durably(() => {
      this.#query(sql, id, sessionId, fromId, mode, text, delivered, sentAt)
      if (folder !== undefined) this.#query('INSERT INTO first_messages VALUES (?, ?)', id, folder)
      if (draft) this.saveDraft(draft.name, withoutSent(this.draft(draft.name), draft.text))
    })
  }

  /** Undoes `add`, for a message that DSH refused or the user takes back. Without a draft to go to, its text is gone. */
  withdraw(id: string, draft?: SentDraft): void {
    this.#durably(() => {
      this.#query('DELETE FROM messages WHERE id = ?', id)
      this.#query('DELETE FROM first_messages WHERE id = ?', id)
      if (draft) this.#giveBack(draft)
    })
  }

  /** The same for a draft. */
  withdrawDraft(name: string, into?: SentDraft): void {
    this.#durably(() => {
      this.saveDraft(name, '')
      if (into) this.#giveBack(into)
    })
  }

  /** Takes an unconfirmed message for sending again. Of two processes that try at once, one gets its text. */
  claim(id: string): string | undefined {
    const sql = `UPDATE messages SET state = 'sent', sentAt = ?, dismissedAt = NULL WHERE id = ? AND state = 'unconfirmed' RETURNING delivered`
    return this.#durably(() => this.#query<{ delivered: string }>(sql, Date.now(), id))[0]?.delivered
  }

  dismiss(id: string): void {
    this.#query('UPDATE messages SET dismissedAt = ? WHERE id = ?', Date.now(), id)
  }

  /** Evidence that came first is not overruled. */
  doubt(id: string): void {
    this.#query(`UPDATE messages SET state = 'unconfirmed' WHERE id = ? AND state = 'sent'`, id)
  }

  advance(id: string, progress: Progress): void {
    const { state, turn, ending, error } = progress
    const sql =
      'UPDATE messages SET state = ?, turn = ?, ending = ?, error = ?, settled = ? WHERE id = ? AND NOT settled'
    this.#query(sql, state, turn, ending, error, Number(isSettled(progress)), id)
  }

  get(id: string): Receipt | undefined {
    return this.#query<Receipt>(`${RECEIPT} WHERE id = ?`, id)[0]
  }

  /** The latest messages to and from a session, and all older ones that are open, or went wrong and are not dismissed. */
  of(sessionId: string): Receipt[] {
    const latest = `SELECT id FROM messages WHERE sessionId = ?1 OR fromId = ?1 ORDER BY rowid DESC LIMIT ${LISTED}`
    const sql = `${RECEIPT} WHERE (sessionId = ?1 OR fromId = ?1) AND (state != 'answered' OR id IN (${latest})) ORDER BY rowid`
    return this.#query<Receipt>(sql, sessionId).filter(
      (receipt, index, { length }) =>
        index >= length - LISTED || !isSettled(receipt) || (hasMiscarried(receipt) && !receipt.dismissedAt),
    )
  }

  countSent(fromId: string, sessionId: string, since: number): number {
    const sql = 'SELECT count(*) AS count FROM messages WHERE fromId = ? AND sessionId = ? AND sentAt >= ?'
    return this.#query<{ count: number }>(sql, fromId, sessionId, since)[0]!.count
  }

  unsettled(): Receipt[] {
    return this.#query(`${RECEIPT} WHERE NOT settled`)
  }

  /** The messages that no model is known to have been given, without those that were removed on purpose. */
  unread(): Receipt[] {
    const where = `NOT settled AND state != 'read' UNION ALL ${RECEIPT} WHERE state = 'failed' AND turn IS NULL`
    return this.#query(`${RECEIPT} WHERE ${where} ORDER BY sentAt`)
  }

  /** Where the session that a message was to begin works. */
  folderOf(id: string): string | undefined {
    return this.#query<{ folder: string }>('SELECT folder FROM first_messages WHERE id = ?', id)[0]?.folder
  }

  /** Whether we have put words of our own, with this opening, before a message to a session. */
  hasWrapped(sessionId: string, opening: string): boolean {
    const sql = 'SELECT 1 FROM messages WHERE sessionId = ? AND delivered != text AND instr(delivered, ?) = 1 LIMIT 1'
    return this.#query(sql, sessionId, opening).length > 0
  }

  drafts(): SentDraft[] {
    return this.#query('SELECT name, text FROM drafts')
  }

  draft(name: string): string {
    return this.#query<{ text: string }>('SELECT text FROM drafts WHERE name = ?', name)[0]?.text ?? ''
  }

  saveDraft(name: string, text: string): void {
    if (text === '') this.#query('DELETE FROM drafts WHERE name = ?', name)
    else this.#query('INSERT OR REPLACE INTO drafts VALUES (?, ?)', name, text)
  }

  close(): void {
    this.#database?.close()
    this.#database = undefined
  }

  #giveBack({ name, text }: SentDraft): void {
    this.saveDraft(name, withRefused(this.draft(name), text))
  }

  /** One transaction. Other writes outlive a crash of the app, and these a power cut too. */
  #durably<T>(write: () => T): T {
    this.#query('PRAGMA synchronous = FULL')
    try {
      this.#query('BEGIN IMMEDIATE')
      const result = write()
      this.#query('COMMIT')
      return result
    } finally {
      if (this.#database?.isTransaction) this.#query('ROLLBACK')
      this.#query('PRAGMA synchronous = NORMAL')
    }
  }

  #query<T extends object>(sql: string, ...values: (SQLInputValue | undefined)[]): T[] {
    try {
      const rows = (this.#database ??= this.#open()).prepare(sql).all(...nulled(values))
      return (rows as T[]).map(withoutNulls)
    } catch (error) {
      if (error instanceof AppError) throw error
      fail('store-unusable', { name: this.path, detail: messageOf(error) })
    }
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
