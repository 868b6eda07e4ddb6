/**
 * How far the index has read each log. A log is its own journal, so the stored model need not keep up with it: whoever
 * opens the model reads the rest from the log. Only when it lags by a share of its size are its pages compared, and those
 * that differ written. A short log is read as quickly as a model, and has none.
 */
import { DatabaseSync } from 'node:sqlite'
import type { Log, Snapshot } from '../log/log.ts'
import { nulled } from '../sql.ts'
import type { IndexFile, Statements } from './index-file.ts'
import { keepRows, parsed } from './kept-rows.ts'

const MOST_LAG = { share: 1 / 32, bytes: 2 ** 20 }

export interface Progress {
  /** The lines whose texts are in the index. */
  lines: number
  /** How much of the log's text the stored model covers. */
  modelBytes: number
  /** What the file held, as JSON. */
  mark: string
}

export function progressOf(index: Pick<Statements, 'get'>, session: number | undefined): Progress | undefined {
  return index.get<Progress>('SELECT lines, modelBytes, mark FROM progress WHERE session = ?', session)
}

export function snapshotOf(index: Pick<Statements, 'get'>, session: number): Snapshot | undefined {
  const progress = progressOf(index, session)
  const sql = 'SELECT page FROM models WHERE session = ? AND place = ?'
  const get = (place: number): Uint8Array | undefined => index.get<{ page: Uint8Array }>(sql, session, place)?.page
  return progress && { mark: parsed(progress.mark), pages: { get } }
}

/** Where another thread finds a session's model. */
export interface ModelPlace {
  indexPath: string
  session: number
}

export function modelPlaceOf(index: IndexFile, session: number | undefined): ModelPlace | undefined {
  const indexPath = index.sharedPath
  return indexPath && progressOf(index, session)?.modelBytes ? { indexPath, session: session! } : undefined
}

/** Its pages all come from one state of the index, whatever is written there before they are closed. */
export function snapshotAt(place: ModelPlace | undefined): Snapshot | undefined {
  if (!place) return undefined
  const database = new DatabaseSync(place.indexPath, { readOnly: true, open: false })
  const close = (): void => database[Symbol.dispose]()
  try {
    database.open()
    database.exec('BEGIN')
    const get: Statements['get'] = (sql, ...values) => database.prepare(sql).get(...nulled(values)) as never
    const { mark, pages } = snapshotOf({ get }, place.session)!
    return { mark, pages: { ...pages, close } }
  } catch {
    // The session, or the index, has gone since. The log is read instead.
    close()
    return undefined
  }
}

export function saveProgress(index: Statements, session: number, log: Log): void {
  const { textBytes } = log.reading.lines
  let { modelBytes = 0 } = progressOf(index, session) ?? {}
  if (textBytes - modelBytes >= Math.max(MOST_LAG.bytes, modelBytes * MOST_LAG.share)) {
    keepRows(index, 'models', session, [...log.snapshot().pages])
    modelBytes = textBytes
  }
  const sql = 'INSERT OR REPLACE INTO progress VALUES (?, ?, ?, ?)'
  index.run(sql, session, log.lineCount, modelBytes, JSON.stringify(log.mark))
}

/** For one that could not be loaded. The next `saveProgress` then compares all its pages. */
export function distrustModel(index: Statements, session: number): void {
  index.run('UPDATE progress SET modelBytes = 0 WHERE session = ?', session)
}

/** Whether there was any. */
export function forgetProgress(index: Statements, session: number): boolean {
  if (!progressOf(index, session)) return false
  index.run('DELETE FROM progress WHERE session = ?', session)
  return true
}
