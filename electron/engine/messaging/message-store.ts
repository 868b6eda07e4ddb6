import type { Attached } from '#shared/composing.ts'
import { withoutSent, withRefused } from '#shared/drafts.ts'
import { hasMiscarried, isSettled, type Progress, type Receipt } from '#shared/messaging.ts'
import { BeginningStore } from './beginning-store.ts'
import { ImageStore, type Image } from './image-store.ts'
import { MessageFile } from './message-file.ts'

const LISTED = 50
const RECEIPT = `
  SELECT id, sessionId, fromId, mode, text, sentAt, state, turn, ending, error, dismissedAt,
    nullif((SELECT count(*) FROM images WHERE messageId = messages.id), 0) AS images
  FROM messages`

/** The draft that a message is sent from, with its text as typed. */
export interface SentDraft {
  name: string
  text: string
  images?: Attached[]
}

/** What the user has sent, and what they are writing. */
export class MessageStore {
  readonly images: ImageStore
  readonly beginnings: BeginningStore
  readonly #file: MessageFile

  constructor(dataFolder: string) {
    this.#file = new MessageFile(dataFolder)
    this.images = new ImageStore(this.#file)
    this.beginnings = new BeginningStore(this.#file)
  }

  get path(): string {
    return this.#file.path
  }

  /** `delivered` is the text as DSH gets it. Once this returns, the message is on the disk and out of its draft. */
  add(
    { id, sessionId, fromId, mode, text, sentAt }: Receipt,
    delivered: string,
    draft?: SentDraft,
    folder?: string,
  ): void {
    const sql = `INSERT INTO messages (id, sessionId, fromId, mode, text, delivered, sentAt, state) VALUES (?, ?, ?, ?, ?, ?, ?, 'sent')`
    this.#file.durably(() => {
      this.#file.query(sql, id, sessionId, fromId, mode, text, delivered, sentAt)
      if (folder !== undefined) this.#file.query('INSERT INTO first_messages VALUES (?, ?)', id, folder)
      if (draft) this.#take(draft)
      this.images.move(draft?.images ?? [], { messageId: id })
    })
  }

  /** The same for a message that is copied from a log. */
  addLogged(receipt: Receipt, images: Image[]): void {
    this.#file.durably(() => {
      this.add(receipt, receipt.text)
      this.images.add({ messageId: receipt.id }, images)
    })
  }

  /** The same for a parked message that is about to be taken out of its queue and sent again. It may be one of ours. */
  addRequeued(receipt: Receipt, images: Image[]): void {
    const { id, text: delivered } = receipt
    const { text = delivered, fromId } = this.get(id) ?? {}
    this.#file.durably(() => {
      this.withdraw(id)
      this.add({ ...receipt, text, fromId }, delivered)
      this.images.add({ messageId: id }, images)
      this.#file.query('INSERT INTO requeued_messages VALUES (?)', id)
    })
  }

  /** Whether a log that shows it removed shows only our own doing. */
  isRequeued(id: string): boolean {
    return this.#file.query('SELECT 1 FROM requeued_messages WHERE id = ?', id).length > 0
  }

  forgetRequeued(id: string): void {
    this.#file.query('DELETE FROM requeued_messages WHERE id = ?', id)
  }

  /** Undoes `add`, for a message that DSH refused or the user takes back. Without a draft to go to, its text is gone. */
  withdraw(id: string, draft?: SentDraft): void {
    this.#file.durably(() => {
      this.#file.query('DELETE FROM messages WHERE id = ?', id)
      this.#file.query('DELETE FROM first_messages WHERE id = ?', id)
      this.forgetRequeued(id)
      this.#giveBack(this.images.of({ messageId: id }), draft)
    })
  }

  /** The same for a draft. */
  withdrawDraft(name: string, into?: SentDraft): void {
    this.#file.durably(() => {
      this.saveDraft(name, '')
      this.#giveBack(this.images.of({ draft: name }), into)
    })
  }

  /** Takes a text out of its draft as `add` does, and into another. */
  moveToDraft(from: SentDraft, name: string): void {
    this.#file.durably(() => {
      this.#take(from)
      this.#giveBack(from.images ?? [], { name, text: from.text })
    })
  }

  /** Fills a draft, unless it holds something. */
  beginDraft(name: string, text: string, images: Image[]): void {
    this.#file.durably(() => {
      if (this.draft(name) !== '' || this.images.of({ draft: name }).length > 0) return
      this.saveDraft(name, text)
      this.images.add({ draft: name }, images)
    })
  }

  /** Takes an unconfirmed message for sending again. Of two processes that try at once, one gets its text. */
  claim(id: string): string | undefined {
    const sql = `UPDATE messages SET state = 'sent', sentAt = ?, dismissedAt = NULL WHERE id = ? AND state = 'unconfirmed' RETURNING delivered`
    return this.#file.durably(() => this.#file.query<{ delivered: string }>(sql, Date.now(), id))[0]?.delivered
  }

  dismiss(id: string): void {
    this.#file.query('UPDATE messages SET dismissedAt = ? WHERE id = ?', Date.now(), id)
  }

  /** Evidence that came first is not overruled. */
  doubt(id: string): void {
    this.#file.query(`UPDATE messages SET state = 'unconfirmed' WHERE id = ? AND state = 'sent'`, id)
  }

  advance(id: string, progress: Progress): void {
    const { state, turn, ending, error } = progress
    const sql =
      'UPDATE messages SET state = ?, turn = ?, ending = ?, error = ?, settled = ? WHERE id = ? AND NOT settled'
    this.#file.query(sql, state, turn, ending, error, Number(isSettled(progress)), id)
    if (!isSettled(progress)) return
    this.forgetRequeued(id)
    // One that was never read can still be put back in its box.
    if (state !== 'failed' || turn !== undefined) this.images.release(this.images.of({ messageId: id }))
  }

  get(id: string): Receipt | undefined {
    return this.#file.query<Receipt>(`${RECEIPT} WHERE id = ?`, id)[0]
  }

  /** The latest messages to and from a session, and all older ones that are open, or went wrong and are not dismissed. */
  of(sessionId: string): Receipt[] {
    const latest = `SELECT id FROM messages WHERE sessionId = ?1 OR fromId = ?1 ORDER BY rowid DESC LIMIT ${LISTED}`
    const sql = `${RECEIPT} WHERE (sessionId = ?1 OR fromId = ?1) AND (state != 'answered' OR id IN (${latest})) ORDER BY rowid`
    return this.#file
      .query<Receipt>(sql, sessionId)
      .filter(
        (receipt, index, { length }) =>
          index >= length - LISTED || !isSettled(receipt) || (hasMiscarried(receipt) && !receipt.dismissedAt),
      )
  }

  countSent(fromId: string, sessionId: string, since: number): number {
    const sql = 'SELECT count(*) AS count FROM messages WHERE fromId = ? AND sessionId = ? AND sentAt >= ?'
    return this.#file.query<{ count: number }>(sql, fromId, sessionId, since)[0]!.count
  }

  unsettled(): Receipt[] {
    return this.#file.query(`${RECEIPT} WHERE NOT settled`)
  }

  /** The messages that no model is known to have been given, without those that were removed on purpose. */
  unread(): Receipt[] {
    const where = `NOT settled AND state != 'read' UNION ALL ${RECEIPT} WHERE state = 'failed' AND turn IS NULL`
    return this.#file.query(`${RECEIPT} WHERE ${where} ORDER BY sentAt`)
  }

  /** Where the session that a message was to begin works. */
  folderOf(id: string): string | undefined {
    return this.#file.query<{ folder: string }>('SELECT folder FROM first_messages WHERE id = ?', id)[0]?.folder
  }

  /** Whether we have put words of our own, with this opening, before a message to a session. */
  hasWrapped(sessionId: string, opening: string): boolean {
    const sql = 'SELECT 1 FROM messages WHERE sessionId = ? AND delivered != text AND instr(delivered, ?) = 1 LIMIT 1'
    return this.#file.query(sql, sessionId, opening).length > 0
  }

  drafts(): SentDraft[] {
    const imagesOnly = `SELECT DISTINCT draft, '' FROM images WHERE draft IS NOT NULL AND draft NOT IN (SELECT name FROM drafts)`
    return this.#file.query(`SELECT name, text FROM drafts UNION ALL ${imagesOnly}`)
  }

  draft(name: string): string {
    return this.#file.query<{ text: string }>('SELECT text FROM drafts WHERE name = ?', name)[0]?.text ?? ''
  }

  saveDraft(name: string, text: string): void {
    if (text === '') this.#file.query('DELETE FROM drafts WHERE name = ?', name)
    else this.#file.query('INSERT OR REPLACE INTO drafts VALUES (?, ?)', name, text)
  }

  close(): void {
    this.#file.close()
  }

  #take({ name, text }: SentDraft): void {
    this.saveDraft(name, withoutSent(this.draft(name), text))
  }

  #giveBack(images: Attached[], into: SentDraft | undefined): void {
    if (!into) return this.images.remove(images)
    this.saveDraft(into.name, withRefused(this.draft(into.name), into.text))
    this.images.move(images, { draft: into.name })
  }
}
