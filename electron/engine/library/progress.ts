/**
 * How far the index has read each log. A log is its own journal, so the stored model need not keep up with it: whoever
 * opens the model reads the rest from the log. It is written again only when it lags by a share of its size, which makes
 * the writes of a growing session independent of its length. A short log is read as quickly as a model, and has none.
 */
import type { Log, Snapshot } from '../log/log.ts'
import type { Statements } from './index-file.ts'
import { parsed } from './kept-rows.ts'

const MOST_LAG = { share: 1 / 32, bytes: 2 ** 20 }

export interface Progress {
  /** The lines whose texts are in the index. */
  lines: number
  /** How much of the log's text the stored model covers. */
  modelBytes: number
  /** What the file held, as JSON. */
  mark: string
}

export function progressOf(index: Statements, session: number | undefined): Progress | undefined {
  return index.get<Progress>('SELECT lines, modelBytes, mark FROM progress WHERE session = ?', session)
}

export function snapshotOf(index: Statements, session: number | undefined): Snapshot | undefined {
  const sql = 'SELECT mark, model FROM progress LEFT JOIN models USING (session) WHERE session = ?'
  const stored = index.get<{ mark: string; model: Uint8Array | null }>(sql, session)
  return stored && { mark: parsed(stored.mark), model: stored.model ?? undefined }
}

export function saveProgress(index: Statements, session: number, log: Log): void {
  const { textBytes } = log.reading.lines
  let { modelBytes = 0 } = progressOf(index, session) ?? {}
  if (textBytes - modelBytes >= Math.max(MOST_LAG.bytes, modelBytes * MOST_LAG.share)) {
    index.run('INSERT OR REPLACE INTO models VALUES (?, ?)', session, log.snapshot().model)
    modelBytes = textBytes
  }
  const sql = 'INSERT OR REPLACE INTO progress VALUES (?, ?, ?, ?)'
  index.run(sql, session, log.lineCount, modelBytes, JSON.stringify(log.mark))
}

/** Whether there was any. */
export function forgetProgress(index: Statements, session: number): boolean {
  if (!progressOf(index, session)) return false
  for (const table of ['progress', 'models']) index.run(`DELETE FROM ${table} WHERE session = ?`, session)
  return true
}
