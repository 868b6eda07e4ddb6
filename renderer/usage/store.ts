import { create } from 'zustand'
import type { UsageQuery } from '#shared/usage.ts'
import type { Period } from '../ui/periods.ts'

export type Measure = 'tokens' | 'output' | 'cost'

interface UsageView extends Pick<UsageQuery, 'by' | 'project'> {
  period: Period
  measure: Measure
}

export const useUsage = create<UsageView>(() => ({ by: 'day', period: {}, measure: 'tokens' }))
