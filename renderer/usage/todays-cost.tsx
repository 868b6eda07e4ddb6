import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { costText, isPriced } from '#shared/cost.ts'
import { useCall } from '../engine/queries.ts'
import { costNote } from '../ui/cost.tsx'
import type { Period } from '../ui/periods.ts'
import { useDates } from '../ui/use-today.ts'
import { COMMANDS } from '../window/commands.ts'
import { useUsage } from './store.ts'

const TODAY: Period = { name: 'today' }

function showSessions(): void {
  COMMANDS.usage()
  useUsage.setState({ by: 'session', period: TODAY, project: undefined })
}

/** For the status line. It leads to the sessions that make it up. */
export function TodaysCost(): ReactNode {
  const { t } = useTranslation()
  const { data: cost } = useCall('costBetween', [useDates(TODAY)])
  return (
    isPriced(cost) && (
      <button title={costNote(cost, t)} onClick={showSessions}>
        {t('usage.today', { cost: costText(cost) })}
      </button>
    )
  )
}
