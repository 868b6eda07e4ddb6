import type { SortingState } from '@tanstack/react-table'
import type { Cause, FailureFilter } from '#shared/library.ts'
import type { Period } from '../ui/periods.ts'
import { useDates } from '../ui/use-today.ts'
import { screenState } from '../window/kept.ts'
import { showScreen } from '../window/navigation.ts'

interface Failures extends Omit<FailureFilter, 'from' | 'to' | 'atWork'> {
  period: Period
  sorting: SortingState
  selected: Cause | undefined
}

const NO_FILTER = { project: undefined, tool: undefined, kind: undefined, text: '', period: {} }

export const useFailures = screenState<Failures>('failures', {
  ...NO_FILTER,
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
  useFailures.setState({ ...NO_FILTER, selected, imports })
  showScreen('failures')
}
