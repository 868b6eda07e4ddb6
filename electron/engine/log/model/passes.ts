import { hash } from 'node:crypto'
import type { AttemptRow } from '#shared/rows.ts'
import type { Session } from './session.ts'

const INLINE_CHARS = 200

/** What makes two calls the same attempt. */
export function attemptKey(tool: string, what: string): string {
  return `${tool} ${what.length > INLINE_CHARS ? hash('sha1', what, 'base64') : what}`
}

export function awaitPass({ calls }: Session, key: string, rowId: number): void {
  const waiting = calls.unpassed.get(key)
  if (waiting) waiting.push(rowId)
  else calls.unpassed.set(key, [rowId])
}

/** Marks the earlier failures of the same attempt. One that was started later, in parallel, keeps waiting. */
export function markPassed({ calls, rows }: Session, key: string, passedAt: number): void {
  const waiting = calls.unpassed.get(key)
  if (!waiting) return
  const later = waiting.filter((rowId) => rowId > passedAt)
  for (const rowId of waiting) if (rowId < passedAt) (rows[rowId] as AttemptRow).passedAt = passedAt
  if (later.length > 0) calls.unpassed.set(key, later)
  else calls.unpassed.delete(key)
}
