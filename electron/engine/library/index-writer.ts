import type { SessionEntry } from '#shared/library.ts'
import { workIdOf } from '#shared/origin.ts'
import { checkLog } from '../health/check.ts'
import { causeOf } from '../log/failures/cause.ts'
import type { Log } from '../log/log.ts'
import type { Session } from '../log/model/session.ts'
import { evidenceOf } from '../views/concerns/evidence.ts'
import { failureRows, isUnderWay, occurrenceOf } from '../views/failures.ts'
import { keepCharges } from './charges.ts'
import { fingerprintsOf } from './copies.ts'
import type { Depth, Stamps } from './entry.ts'
import type { Statements } from './index-file.ts'
import { keepEvidence } from './judging.ts'
import { inParts, keepRows, KEPT_TABLES, type KeptRow } from './kept-rows.ts'
import { forgetProgress, saveProgress } from './progress.ts'
import { forgetTexts, TextWriter } from './text-writer.ts'

const FINGERPRINTS_PER_ROW = 256

function failuresOf(session: Session, entry: SessionEntry): KeptRow[] {
  return failureRows(session, false).map((row) => {
    const { tool, kind, cause } = causeOf(row)
    const { rowId, turn, time = entry.lastAt, subject, tellingLine, detail, ...later } = occurrenceOf(row)
    const runningIn = isUnderWay(session, rowId) ? workIdOf(entry) : undefined
    const lineRow = row.kind === 'call' ? row.work?.lineRowId : undefined
    const since = [Number(later.passedLater), runningIn, lineRow, Number(later.afterTestEdit)]
    return [rowId, tool, kind, cause, turn, time, subject, tellingLine, detail, ...since]
  })
}

/** Writes one session into the index. Every step can be repeated, so a crash between two commits does no harm. */
export class SessionWriter {
  readonly id: number
  readonly #index: Statements

  constructor(index: Statements, id: number) {
    this.#index = index
    this.id = id
  }

  /** Forgets what was read of the session. */
  clear(): void {
    const index = this.#index
    if ([forgetTexts(index, this.id), forgetProgress(index, this.id)].includes(true)) index.noteDeletion()
    for (const table of [...KEPT_TABLES, 'evidence']) index.run(`DELETE FROM ${table} WHERE session = ?`, this.id)
    index.run('UPDATE sessions SET stamp = NULL, totalsStamp = NULL WHERE id = ?', this.id)
  }

  remove(): void {
    this.clear()
    this.#index.noteDeletion()
    this.#index.run('DELETE FROM sessions WHERE id = ?', this.id)
  }

  /** Stores a log that has been read, whose texts before a position are there already. It pauses after each row's. */
  *write(log: Log, entry: SessionEntry, depth: Depth, from: number): Generator<void> {
    const [index, { session }] = [this.#index, log]
    const prints = fingerprintsOf(session.rows)
    const parts = inParts(prints.length, FINGERPRINTS_PER_ROW, (start, end) => prints.subarray(start, end))
    keepRows(index, 'fingerprints', this.id, parts)
    keepCharges(index, this.id, session.charges, entry.lastAt)
    if (depth === 'totals') return

    const texts = new TextWriter(index, this.id)
    yield* texts.addRows(log, from)
    // A task is looked for by its name too.
    const names = [entry.title, entry.origin.kind === 'task' && entry.origin.name].filter(Boolean).join(' · ')
    texts.finish(names, { ...session.titledAt, time: undefined })
    const findings = checkLog(log)
    keepRows(index, 'health', this.id, findings.length > 0 ? [[0, JSON.stringify(findings)]] : [])
    keepRows(index, 'failures', this.id, failuresOf(session, entry))
    keepEvidence(index, this.id, entry, evidenceOf(log))
    saveProgress(index, this.id, log)
  }

  /** Without a stamp, the session is looked at again next time. */
  list(entry: SessionEntry, { whole, totals }: Stamps): void {
    this.#index.run(
      'INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?)',
      this.id,
      whole,
      totals,
      JSON.stringify(entry),
    )
  }
}
