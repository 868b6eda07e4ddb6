import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { costText } from '#shared/cost.ts'
import type { InboxItem } from '#shared/inbox.ts'
import { limitText, type LimitRecord } from '#shared/spending.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { Refusal } from '../ui/refusal.tsx'
import { showSettings } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import styles from './concern-card.module.css'

/** What had been spent, against what limit. */
export function LimitFacts({ record: { outcome, scope, spent, limit } }: { record: LimitRecord }): ReactNode {
  const { t } = useTranslation()
  const amounts = { spent: costText(spent), limit: limitText(limit) }
  if (outcome !== 'uncounted') return t(`limits.spent.${scope}`, amounts)
  return spent.unpricedRequests > 0 ? t('limits.unpriced') : t('limits.otherCurrency', amounts)
}

function LimitCard({ item: { news, mark } }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  if (news.is !== 'limit') return null
  const { outcome, scope, problem } = news.record
  const headline = t(`limits.outcomes.${outcome}.${scope}`)
  return (
    <article className={styles.card} aria-label={headline}>
      <div className={styles.facts}>
        <p className="selectable">
          <strong data-tone="unsure">{headline}</strong> <LimitFacts record={news.record} />{' '}
          {outcome === 'stopped' && t('limits.goOn')}
        </p>
        {problem && <Refusal problem={problem} />}
      </div>
      <footer>
        <Button onPress={() => showSettings('alerts')}>{t('limits.change')}</Button>
        <Button onPress={() => attempt(api.markRead([mark!], false))}>{t('dismiss')}</Button>
      </footer>
    </article>
  )
}

/** What the Inbox holds about the limits of one session, by its key, or of one task, by its id. */
export function LimitCards({ of }: { of: string }): ReactNode {
  const items = useCall('inbox', []).data?.items ?? []
  return items
    .filter(({ leadsTo }) => leadsTo.key === of || leadsTo.taskId === of)
    .map((item) => <LimitCard key={item.id} item={item} />)
}
