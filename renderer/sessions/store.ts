import { useMemo } from 'react'
import { create } from 'zustand'
import type { SessionFilter, State, TableQuery } from '#shared/library.ts'
import type { Period } from '../ui/dates.tsx'

interface Sessions extends Pick<TableQuery, 'sortBy' | 'descending'> {
  states: State[]
  ending: string | undefined
  period: Period
  toggled: string[]
}

const NO_FILTER = { states: [], ending: undefined, period: {} }

export const useSessions = create<Sessions>(() => ({ ...NO_FILTER, toggled: [], sortBy: 'lastAt', descending: true }))

export function useSessionFilter(): { filter: SessionFilter; isFiltering: boolean } {
  const { states, ending, period } = useSessions()
  const filter = useMemo(() => ({ states, ending, from: period.from, to: period.to }), [states, ending, period])
  return { filter, isFiltering: states.length > 0 || ending !== undefined || period.name !== undefined }
}

export function clearFilters(): void {
  useSessions.setState(NO_FILTER)
}

export function toggleFold(id: string): void {
  useSessions.setState(({ toggled }) => ({
    toggled: toggled.includes(id) ? toggled.filter((other) => other !== id) : [...toggled, id],
  }))
}
