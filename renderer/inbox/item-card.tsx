import { lazy, Suspense, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Concern } from '#shared/concerns.ts'
import type { InboxItem } from '#shared/inbox.ts'
import paneStyles from '../agents/terminal.module.css'
import { AskCard } from '../messaging/ask-card.tsx'
import { LimitFacts } from '../messaging/limit-card.tsx'
import { UndeliveredCard } from '../messaging/undelivered-card.tsx'
import { CostText } from '../ui/cost.tsx'
import { Refusal } from '../ui/refusal.tsx'
import styles from './inbox.module.css'
import { ItemActions } from './item-actions.tsx'
import { FailedSubagents, MarkRead, TimeAndCost, Title, useTold } from './item-parts.tsx'
import { isPutAwayByReading } from './reading.ts'
import { LeftLine, ReplyBox } from './reply.tsx'
import { useHasLeft } from './writing.ts'

const AgentDialog = lazy(() => import('../agents/agent-dialog.tsx'))

const MOST_PROOFS = 3

/** Something that waits, goes wrong or has ended badly. */
export function ItemCard({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  const { news, cost, subagent, title = t('untitled') } = item
  if (news.is === 'undelivered') return <UndeliveredCard item={news.text} named />
  if (news.is !== 'ask') return <NewsCard item={item} />
  return (
    <AskCard item={{ ...news.ask, since: item.at ?? news.ask.since }} named>
      {subagent && <div className="dim clip">{t('news.ofParent', { title })}</div>}
      <div className={`dim ${styles.figures}`}>
        <CostText cost={cost} />
      </div>
    </AskCard>
  )
}

function NewsCard({ item }: { item: InboxItem }): ReactNode {
  const { headline } = useTold(item)
  return (
    <article className={styles.card} aria-label={item.title ?? headline}>
      {useHasLeft(item) ? <LeftLine item={item} /> : <News item={item} />}
      <ReplyBox item={item} />
    </article>
  )
}

function News({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  const { headline, detail } = useTold(item)
  const { news, kind, subagent } = item
  const isCommand = news.is === 'silence' || ('ask' in news && news.ask.kind === 'approval')
  return (
    <>
      <header className={styles.line}>
        <Title item={item} />
        <p className="selectable">
          <span data-tone={kind === 'failed' ? 'failed' : 'unsure'}>{headline}</span>{' '}
          {subagent && <span className="dim">{t('news.inSubagent', { title: subagent.title ?? t('untitled') })}</span>}
        </p>
        <TimeAndCost {...item} />
      </header>
      {news.is === 'task' && news.agent.waitsFor === 'dialog' && news.agent.pane && (
        <div className={paneStyles.inCard}>
          <Suspense>
            <AgentDialog agent={news.agent} />
          </Suspense>
        </div>
      )}
      <footer>
        <div className={`selectable dim ${styles.facts}`}>
          {detail && <p className={isCommand ? 'mono' : undefined}>{detail}</p>}
          {news.is === 'concern' && <Proofs concern={news.concern} />}
          {news.is === 'ask-elsewhere' && <p>{t('news.elsewhere')}</p>}
          {news.is === 'limit' && (
            <p>
              <LimitFacts record={news.record} /> {news.record.outcome === 'stopped' && t('limits.goOn')}
            </p>
          )}
          {news.is === 'limit' && news.record.problem && <Refusal problem={news.record.problem} />}
          <FailedSubagents item={item} />
        </div>
        <div className={styles.actions}>
          <ItemActions item={item} />
          {isPutAwayByReading(item) && <MarkRead items={[item]} />}
        </div>
      </footer>
    </>
  )
}

function Proofs({ concern }: { concern: Concern }): ReactNode {
  return (
    concern.kind !== 'cache-break' &&
    concern.proofs.slice(0, MOST_PROOFS).map(({ text, line }, index) => (
      <p key={index} className="mono">
        {text} <span data-tone="failed">{line}</span>
      </p>
    ))
  )
}
