import { useMemo } from 'react'
import type { ListQuery, SessionFilter, State, TableQuery } from '#shared/library.ts'
import type { Period } from '../ui/periods.ts'
import { useDates } from '../ui/use-today.ts'
import { screenState } from '../window/kept.ts'

interface Sessions extends Pick<TableQuery, 'sortBy' | 'descending'> {
  states: State[]
  ending: string | undefined
  period: Period
  folds: ListQuery['folds']
}

const NO_FILTER = { states: [], ending: undefined, period: {} }

export const useSessions = screenState<Sessions>('sessions', {
  ...NO_FILTER,
  folds: {},
  sortBy: 'lastAt',
  descending: true,
})

export function useSessionFilter(): { filter: SessionFilter; isFiltering: boolean } {
  const { states, ending, period } = useSessions()
  const dates = useDates(period)
  const filter = useMemo(() => ({ states, ending, ...dates }), [states, ending, dates])
  return { filter, isFiltering: states.length > 0 || ending !== undefined || period.name !== undefined }
}

export function clearFilters(): void {
  useSessions.setState(NO_FILTER)
}

export function setFold(id: string, isOpen: boolean): void {
  useSessions.setState({ folds: { ...useSessions.getState().folds, [id]: isOpen } })
}

/** Lets the folds of subagents that the user closed open again around the selected session. */
export function releaseSubagents(): void {
  const all = Object.entries(useSessions.getState().folds)
  const kept = all.filter(([id, isOpen]) => isOpen || !id.startsWith('subagents '))
  if (kept.length < all.length) useSessions.setState({ folds: Object.fromEntries(kept) })
}
