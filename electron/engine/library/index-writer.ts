import type { SessionEntry } from '#shared/library.ts'
import { workIdOf } from '#shared/origin.ts'
import { causeOf } from '../log/failures/cause.ts'
import { checkLog } from '../health/check.ts'
import type { Log } from '../log/log.ts'
import { evidenceOf } from '../views/concerns/evidence.ts'
import { failureRows, isUnderWay, occurrenceOf } from '../views/failures.ts'
import { addCharges } from './charges.ts'
import { addEvidence, forgetEvidence } from './concerns.ts'
import { fingerprintsOf } from './copies.ts'
import type { IndexFile } from './index-file.ts'
import { forgetTexts, TextWriter } from './text-writer.ts'

/** Writes one session into the index. Every step can be repeated, so a crash between two commits does no harm. */
export class SessionWriter {
  readonly id: number
  readonly #index: IndexFile

  constructor(index: IndexFile, key: string) {
    this.#index = index
    const sql = 'INSERT INTO sessions (key) VALUES (?) ON CONFLICT DO UPDATE SET stamp = NULL RETURNING id'
    this.id = index.get<{ id: number }>(sql, key)!.id
  }

  /** Forgets what was read of the session. */
  clear(): void {
    const index = this.#index
    if (forgetTexts(index, this.id) || index.get('SELECT 1 FROM snapshots WHERE session = ?', this.id))
      index.noteDeletion()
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
  *addTexts(log: Log, from: number, entry: SessionEntry): Generator<void> {
    const texts = new TextWriter(this.#index, this.id)
    yield* texts.addRows(log, from)
    // A task is looked for by its name too.
    const names = [entry.title, entry.origin.kind === 'task' && entry.origin.name].filter(Boolean).join(' · ')
    texts.finish(names, { ...log.session.titledAt, time: undefined })
  }

  /** Stores what depends on the whole session. */
  addWhole(log: Log, entry: SessionEntry): void {
    const index = this.#index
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
}
