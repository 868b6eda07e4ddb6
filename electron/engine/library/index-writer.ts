import type { SessionEntry } from '#shared/library.ts'
import { workIdOf } from '#shared/origin.ts'
import type { Row } from '#shared/rows.ts'
import { causeOf } from '../log/failures/cause.ts'
import { checkLog } from '../health/check.ts'
import type { Log } from '../log/log.ts'
import { evidenceOf } from '../views/concerns/evidence.ts'
import { failureRows, isUnderWay, occurrenceOf } from '../views/failures.ts'
import { outputText, ownText, rowsChangedSince } from '../views/texts.ts'
import { addCharges } from './charges.ts'
import { addEvidence, forgetEvidence } from './concerns.ts'
import { fingerprintsOf } from './copies.ts'
import type { IndexFile } from './index-file.ts'
import { spaced, textId, titleId } from './words.ts'

/** Far above what DSH keeps of a tool's output. One insert of more would hold up the thread. */
const INDEXED_CHARS = 2_000_000

/** Injected context and reasoning repeat from session to session, and would bury the hits that people look for. */
function isSearched({ kind }: Row): boolean {
  return kind === 'prompt' || kind === 'answer' || kind === 'report' || kind === 'call' || kind === 'error'
}

/** Writes one session into the index. Every step can be repeated, so a crash between two commits does no harm. */
export class SessionWriter {
  readonly id: number
  readonly #index: IndexFile

  constructor(index: IndexFile, key: string) {
    this.#index = index
    // Not an upsert: before a statement that could be half done, FTS5 writes out all the words that it has gathered.
    const find = (): number | undefined => index.get<{ id: number }>('SELECT id FROM sessions WHERE key = ?', key)?.id
    const known = find()
    if (known === undefined) index.run('INSERT INTO sessions (key) VALUES (?)', key)
    else index.run('UPDATE sessions SET stamp = NULL WHERE id = ?', known)
    this.id = known ?? find()!
  }

  /** Forgets what was read of the session. */
  clear(): void {
    const index = this.#index
    const range = [textId(this.id, 0, 'own'), titleId(this.id)]
    const texts = index.all<{ id: number }>('SELECT id FROM texts WHERE id BETWEEN ? AND ?', ...range)
    if (texts.length > 0 || index.get('SELECT 1 FROM snapshots WHERE session = ?', this.id)) index.noteDeletion()
    for (const { id } of texts) {
      index.run('DELETE FROM texts WHERE id = ?', id)
      index.run('DELETE FROM words WHERE rowid = ?', BigInt(id))
    }
    this.#clearWhole()
    forgetEvidence(index, this.id)
    index.run('DELETE FROM snapshots WHERE session = ?', this.id)
  }

  remove(): void {
    this.clear()
    this.#index.noteDeletion()
    this.#index.run('DELETE FROM sessions WHERE id = ?', this.id)
  }

  /** Adds the texts that came from a position on, pausing after each row. */
  *addTexts(log: Log, from: number): Generator<void> {
    for (const row of rowsChangedSince(log, from).filter(isSearched)) {
      const label = row.kind === 'call' ? row.tool : row.kind
      const { id, position, seq, time } = row
      if (row.kind !== 'call' || position >= from) {
        this.#addText(textId(this.id, id, 'own'), label, ownText(log, row), { position, seq, time })
      }
      if (row.kind === 'call' && row.resultPosition !== undefined) {
        const place = { position: row.resultPosition, seq: row.resultSeq!, time }
        this.#addText(textId(this.id, id, 'output'), label, outputText(log, row), place)
      }
      yield
    }
  }

  /** Stores what depends on the whole session. */
  addWhole(log: Log, entry: SessionEntry): void {
    const index = this.#index
    // A task is looked for by its name too.
    const names = [entry.title, entry.origin.kind === 'task' && entry.origin.name].filter(Boolean).join(' · ')
    this.#addText(titleId(this.id), 'title', names, { ...log.session.titledAt, time: entry.lastAt })
    this.#clearWhole()
    index.run('INSERT INTO fingerprints VALUES (?, ?)', this.id, fingerprintsOf(log.session.rows))
    addCharges(index, this.id, log.session.charges, entry.lastAt)
    const findings = checkLog(log)
    if (findings.length > 0) index.run('INSERT INTO health VALUES (?, ?)', this.id, JSON.stringify(findings))
    for (const row of failureRows(log.session, false)) {
      const { tool, kind, cause } = causeOf(row)
      const {
        rowId,
        turn,
        time = entry.lastAt,
        subject,
        tellingLine,
        detail,
        passedLater,
        afterTestEdit,
      } = occurrenceOf(row)
      const runningIn = isUnderWay(log.session, rowId) ? workIdOf(entry) : undefined
      const lineRow = row.kind === 'call' ? row.work?.lineRowId : undefined
      const facts = [
        tool,
        kind,
        cause,
        turn,
        time,
        subject,
        tellingLine,
        detail,
        Number(passedLater),
        runningIn,
        lineRow,
        Number(afterTestEdit),
      ]
      index.run('INSERT INTO failures VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)', this.id, rowId, ...facts)
    }
    addEvidence(index, this.id, entry, evidenceOf(log))
    index.run('INSERT OR REPLACE INTO snapshots VALUES (?, ?)', this.id, log.snapshot())
  }

  /** Without a stamp, the session is looked at again next time. */
  finish(entry: SessionEntry, stamp: string | undefined): void {
    this.#index.run('UPDATE sessions SET stamp = ?, entry = ? WHERE id = ?', stamp, JSON.stringify(entry), this.id)
  }

  #clearWhole(): void {
    for (const table of ['failures', 'charges', 'fingerprints', 'health'])
      this.#index.run(`DELETE FROM ${table} WHERE session = ?`, this.id)
  }

  #addText(
    id: number,
    label: string,
    text: string,
    at: { position: number; seq: number; time: number | undefined },
  ): void {
    if (text === '') return
    // SQLite's text functions stop at a NUL.
    const body = text.slice(0, INDEXED_CHARS).replaceAll('\0', ' ')
    this.#index.run(
      'INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?, ?, ?)',
      id,
      at.position,
      at.seq,
      at.time,
      label,
      body,
    )
    this.#index.run('INSERT OR REPLACE INTO words (rowid, body) VALUES (?, ?)', BigInt(id), spaced(body))
  }
}
