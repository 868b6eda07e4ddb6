import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { costText, isPriced } from '#shared/cost.ts'
import { useCall } from '../engine/queries.ts'
import { useSummaryTab } from '../inspector/inspector.tsx'
import { costNote } from '../ui/cost.tsx'
import { useViewing } from '../window/viewing.ts'
import { useSideParts } from './side-parts.ts'

/** What the session cost with its subagents. It leads to what that was paid for. */
export function CostButton(): ReactNode {
  const { t } = useTranslation()
  const { key, set } = useViewing()
  const { inspector } = useSideParts()
  const [, setTab] = useSummaryTab()
  const cost = useCall('sessionCost', [key]).data?.total
  if (!isPriced(cost)) return null
  const show = (): void => {
    set({ rowId: undefined })
    setTab('cost')
    inspector.pin()
  }
  return (
    <button data-cost title={costNote(cost, t)} onClick={show}>
      {costText(cost)}
    </button>
  )
}
