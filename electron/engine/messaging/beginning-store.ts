import { randomUUID } from 'node:crypto'
import type { Setup } from '#shared/composing.ts'
import type { MessageFile } from './message-file.ts'

/** What a session that we make must be given before its first message. */
export interface Plan extends Setup {
  /** Set for a fork. */
  parentId?: string
  isSideThread?: boolean
  agentPreset?: string
  isPlanning?: boolean
}

/** A session that we have asked DSH for, and that has had no turn yet. */
export interface Beginning {
  id: string
  /** DSH names a fork, so this is unknown until it replies. */
  sessionId?: string
  startedAt: number
  plan: Plan
}

/** Written before DSH is asked, so that a session is never left half made with nothing to say so. */
export class BeginningStore {
  readonly #file: MessageFile

  constructor(file: MessageFile) {
    this.#file = file
  }

  add(plan: Plan, sessionId?: string): string {
    const id = randomUUID()
    const sql = 'INSERT INTO beginnings VALUES (?, ?, ?, ?)'
    this.#file.durably(() => this.#file.query(sql, id, sessionId, Date.now(), JSON.stringify(plan)))
    return id
  }

  name(id: string, sessionId: string): void {
    this.#file.durably(() => this.#file.query('UPDATE beginnings SET sessionId = ? WHERE id = ?', sessionId, id))
  }

  all(): Beginning[] {
    return this.#file
      .query<Omit<Beginning, 'plan'> & { plan: string }>('SELECT * FROM beginnings')
      .map((row) => ({ ...row, plan: JSON.parse(row.plan) as Plan }))
  }

  planOf(sessionId: string): Plan | undefined {
    return this.all().find((beginning) => beginning.sessionId === sessionId)?.plan
  }

  /** A later choice takes the place of an earlier one. */
  amend(sessionId: string, setup: Setup): void {
    const sql = 'UPDATE beginnings SET plan = ? WHERE sessionId = ?'
    this.#file.query(sql, JSON.stringify({ ...this.planOf(sessionId), ...setup }), sessionId)
  }

  /** By its own id, or its session's. */
  forget(id: string): void {
    this.#file.query('DELETE FROM beginnings WHERE id = ?1 OR sessionId = ?1', id)
  }
}
