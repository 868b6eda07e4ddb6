/** What is worked out from a whole session is mostly what it was before the session grew. Only the rest is written. */
import type { SQLInputValue } from 'node:sqlite'
import { parseJson } from '../json.ts'
import { Damaged, type Statements } from './index-file.ts'

type Value = SQLInputValue | undefined
/** A row without its session. */
export type KeptRow = [key: number, ...Value[]]

/** The tables whose key is a session and a number, and the name of that number. */
const KEYS = {
  failures: 'row',
  charges: 'place',
  concerns: 'place',
  claims: 'place',
  facts: 'place',
  fingerprints: 'place',
  health: 'place',
  models: 'place',
} as const
export type KeptTable = keyof typeof KEYS
export const KEPT_TABLES = Object.keys(KEYS) as KeptTable[]

const ITEMS_PER_ROW = 16

function isSame(stored: unknown, value: Value): boolean {
  if (!ArrayBuffer.isView(value)) return stored === (value ?? null)
  return Buffer.from(value.buffer, value.byteOffset, value.byteLength).equals(stored as Uint8Array)
}

/** Makes these a session's rows in a table. */
export function keepRows(index: Statements, table: KeptTable, session: number, rows: KeptRow[]): void {
  const stored = index.all<object>(`SELECT * FROM ${table} WHERE session = ?`, session)
  const left = new Map(stored.map((row) => Object.values(row).slice(1)).map((row) => [row[0] as number, row]))
  for (const row of rows) {
    const before = left.get(row[0])
    left.delete(row[0])
    if (before && row.every((value, at) => isSame(before[at], value))) continue
    index.run(`INSERT OR REPLACE INTO ${table} VALUES (?${', ?'.repeat(row.length)})`, session, ...row)
  }
  for (const key of left.keys())
    index.run(`DELETE FROM ${table} WHERE session = ? AND ${KEYS[table]} = ?`, session, key)
}

export function inParts<T>(length: number, size: number, part: (start: number, end: number) => T): [number, T][] {
  return Array.from({ length: Math.ceil(length / size) }, (_, at) => [at, part(at * size, (at + 1) * size)])
}

/** Keeps a list that changes mostly at its end. */
export function keepList(index: Statements, table: 'claims' | 'facts', session: number, items: unknown[]): void {
  const rows = inParts(items.length, ITEMS_PER_ROW, (start, end) => JSON.stringify(items.slice(start, end)))
  keepRows(index, table, session, rows)
}

export function keptList<T>(index: Statements, table: 'claims' | 'facts', session: number | undefined): T[] {
  const rows = index.all<{ items: string }>(`SELECT items FROM ${table} WHERE session = ? ORDER BY place`, session)
  return rows.flatMap(({ items }) => parsed<T[]>(items))
}

export function parsed<T>(stored: string): T {
  const value = parseJson(stored)
  if (value === undefined) throw new Damaged('it holds something that is not JSON')
  return value as T
}
