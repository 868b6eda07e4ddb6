import type { SQLInputValue } from 'node:sqlite'

/** SQL says null where the rest of the program says undefined. */

export function nulled(values: (SQLInputValue | undefined)[]): SQLInputValue[] {
  return values.map((value) => value ?? null)
}

export function withoutNulls<T extends object>(row: T): T {
  return Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)) as T
}

export const SQLITE_BUSY = 5
export const SQLITE_CORRUPT = 11
export const SQLITE_NOTADB = 26

export function sqliteCode(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? 0) & 0xff
}
