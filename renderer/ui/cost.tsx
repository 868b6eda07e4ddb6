import type { TFunction } from 'i18next'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { costText, isPriced, PRICES_DATE, type Cost, type Decimals } from '#shared/cost.ts'
import { useCall } from '../engine/queries.ts'

/** That it is an estimate, by which prices, and what it leaves out. */
export function costNote(cost: Cost, t: TFunction): string {
  const missing = cost.unpricedRequests > 0 && t('usage.missing', { count: cost.unpricedRequests })
  return [missing, t('usage.estimate', { date: PRICES_DATE })].filter(Boolean).join(' ')
}

interface Props {
  cost: Cost | null | undefined
  /** The same for every cell of a column. */
  decimals?: Decimals
  /** What it is the cost of, for the tooltip. */
  note?: string | false
  /** Stands before the amount, if there is one. */
  before?: string
}

/** A cost, or nothing if none of it has a price. */
export function CostText({ cost, decimals, note, before }: Props): ReactNode {
  const { t } = useTranslation()
  if (!isPriced(cost)) return null
  return (
    <span data-cost title={[note, costNote(cost, t)].filter(Boolean).join(' ')}>
      {before}
      {costText(cost, decimals)}
    </span>
  )
}

/** Of the requests in the turn that a row is in. Its subagents show their own. */
export function TurnCost({
  sessionKey,
  rowId,
  before,
}: {
  sessionKey: string
  rowId: number
  before?: string
}): ReactNode {
  return <CostText cost={useCall('turnCost', [sessionKey, rowId]).data} before={before} />
}

export function TaskCost({ taskId, before }: { taskId: string; before?: string }): ReactNode {
  return <CostText cost={useCall('taskCosts', [[taskId]]).data?.[taskId]} before={before} />
}

/** Of a session with its subagents. */
export function SessionCostText({ sessionKey, before }: { sessionKey: string; before?: string }): ReactNode {
  const { t } = useTranslation()
  const { total, subagents } = useCall('sessionCost', [sessionKey]).data ?? {}
  const note = isPriced(subagents) && t('usage.withSubagents', { cost: costText(subagents) })
  return <CostText cost={total} note={note} before={before} />
}
