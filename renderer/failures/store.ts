import type { SortingState } from '@tanstack/react-table'
import type { ConcernKind } from '#shared/concerns.ts'
import type { Cause, FailureFilter } from '#shared/library.ts'
import type { Period } from '../ui/periods.ts'
import { useDates } from '../ui/use-today.ts'
import { screenState } from '../window/kept.ts'
import { showScreen } from '../window/navigation.ts'

interface Failures extends Omit<FailureFilter, 'from' | 'to' | 'atWork'> {
  subject: 'failures' | 'concerns'
  concernKind: ConcernKind | undefined
  /** Also the concerns that are dismissed or settled. */
  withAll: boolean
  concernId: string | undefined
  concernSorting: SortingState
  period: Period
  sorting: SortingState
  selected: Cause | undefined
}

const NO_FILTER = { project: undefined, tool: undefined, kind: undefined, concernKind: undefined, text: '', period: {} }

export const useFailures = screenState<Failures>('failures', {
  ...NO_FILTER,
  subject: 'failures',
  withAll: false,
  concernId: undefined,
  concernSorting: [{ id: 'time', desc: true }],
  imports: false,
  sorting: [{ id: 'count', desc: true }],
  selected: undefined,
})

export function useFilter({ project, tool, kind, text, imports, period }: Failures, atWork: string[]): FailureFilter {
  return { project, tool, kind, text, imports, atWork, ...useDates(period) }
}

export function clearFilters(): void {
  useFailures.setState(NO_FILTER)
}

/** Goes from one failure to all that share its cause. */
export function showCause(selected: Cause, imports: boolean): void {
  useFailures.setState({ ...NO_FILTER, subject: 'failures', selected, imports })
  showScreen('failures')
}
