import type { Row } from '#shared/rows.ts'
import type { Role } from '#shared/search.ts'
import type { Log } from '../log/log.ts'
import { rowsChangedSince, searchedOutput, searchedText } from '../views/texts.ts'
import type { Statements } from './index-file.ts'
import { SketchWriter } from './sketches.ts'
import { firstId, textId, titleId } from './text-ids.ts'

/** Far above what DSH keeps of a tool's output. One insert of more would hold up the thread. */
const INDEXED_CHARS = 2_000_000

interface Place {
  position: number
  seq: number
  time: number | undefined
}

/** Injected context and reasoning repeat from session to session, and would bury the hits that people look for. */
function roleOf({ kind }: Row): Role | undefined {
  return kind === 'prompt' || kind === 'answer' || kind === 'report' || kind === 'call' || kind === 'error'
    ? kind
    : undefined
}

/** Whether the session had any. */
export function forgetTexts(index: Statements, session: number): boolean {
  const range = [firstId(session), titleId(session)]
  if (!index.get('SELECT 1 FROM texts WHERE id BETWEEN ? AND ?', ...range)) return false
  for (const table of ['texts', 'sketches']) index.run(`DELETE FROM ${table} WHERE id BETWEEN ? AND ?`, ...range)
  index.run('DELETE FROM tools WHERE session = ?', session)
  return true
}

/** Makes what is new in one session searchable. */
export class TextWriter {
  readonly #index: Statements
  readonly #session: number
  readonly #sketches: SketchWriter

  constructor(index: Statements, session: number) {
    this.#index = index
    this.#session = session
    this.#sketches = new SketchWriter(index, session)
  }

  /** Adds the texts that came from a position on, pausing after each row. */
  *addRows(log: Log, from: number): Generator<void> {
    const tools = new Set<string>()
    for (const row of rowsChangedSince(log, from)) {
      const role = roleOf(row)
      if (!role) continue
      const label = row.kind === 'call' ? row.tool : role
      if (row.kind === 'call') tools.add(label)
      if (row.kind !== 'call' || row.position >= from)
        this.#add(textId(this.#session, row.id, 'own'), role, label, searchedText(log, row), row)
      if (row.kind === 'call' && row.resultPosition !== undefined) {
        const place = { position: row.resultPosition, seq: row.resultSeq!, time: row.time }
        this.#add(textId(this.#session, row.id, 'output'), 'output', label, searchedOutput(log, row), place)
      }
      yield
    }
    for (const tool of tools) this.#index.run('INSERT OR IGNORE INTO tools VALUES (?, ?)', this.#session, tool)
  }

  /** The last step, which also writes out the sketches. */
  finish(title: string, at: Place): void {
    const id = titleId(this.#session)
    if (!this.#index.get('SELECT 1 FROM texts WHERE id = ? AND body = ?', id, title))
      this.#add(id, 'title', 'title', title, at)
    this.#sketches.write()
  }

  #add(id: number, role: Role, label: string, text: string, { position, seq, time }: Place): void {
    if (text === '') return
    // SQLite's text functions stop at a NUL.
    const body = text.slice(0, INDEXED_CHARS).replaceAll('\0', ' ')
    this.#index.run(
      'INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?, ?, ?, ?)',
      id,
      position,
      seq,
      time,
      role,
      label,
      body,
    )
    this.#sketches.add(id, body)
  }
}
