import { useMemo, useSyncExternalStore } from 'react'
import type { Dates } from '#shared/library.ts'
import { localDay } from '#shared/usage.ts'
import { datesOf, type Period } from './periods.ts'

/** A timer set for midnight would be late after the computer has slept, or changed its time zone. */
const CHECK_MS = 5000

function subscribe(check: () => void): () => void {
  const timer = setInterval(check, CHECK_MS)
  return () => clearInterval(timer)
}

/** The local day, such as `2026-01-31`, kept current. */
export function useToday(): string {
  return useSyncExternalStore(subscribe, () => localDay(Date.now()))
}

export function useDates(period: Period): Dates {
  const today = useToday()
  return useMemo(() => datesOf(period, today), [period, today])
}
