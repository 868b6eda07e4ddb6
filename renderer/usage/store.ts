import type { UsageQuery } from '#shared/usage.ts'
import type { Period } from '../ui/periods.ts'
import { screenState } from '../window/kept.ts'

export type Measure = 'tokens' | 'output' | 'cost'

interface UsageView extends Pick<UsageQuery, 'by' | 'project'> {
  period: Period
  measure: Measure
  /** Which of several currencies the chart shows. */
  currency?: string
}

export const useUsage = screenState<UsageView>('usage', { by: 'day', period: {}, measure: 'tokens' })
