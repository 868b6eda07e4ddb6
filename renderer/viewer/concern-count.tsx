import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isStanding } from '#shared/concerns.ts'
import { useCall } from '../engine/queries.ts'
import { useViewing } from '../window/viewing.ts'

/** How many concerns stand. Each press goes to the next. */
export function ConcernCount({ className }: { className?: string }): ReactNode {
  const { t } = useTranslation()
  const { key, rowId = -1, jump } = useViewing()
  const standing = useCall('concerns', [key]).data?.concerns.filter(isStanding) ?? []
  const next = standing.find((concern) => concern.rowId > rowId) ?? standing[0]
  return (
    next && (
      <button className={`link ${className}`} title={t('concerns.next')} onClick={() => jump(next.rowId)}>
        <span data-tone="unsure">{t('concerns.count', { count: standing.length })}</span>
      </button>
    )
  )
}
