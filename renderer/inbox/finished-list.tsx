import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { hasPassedItsCheck } from '#shared/attempts.ts'
import { sumCosts } from '#shared/cost.ts'
import type { InboxItem } from '#shared/inbox.ts'
import { ChangeCounts } from '../agents/status.tsx'
import { useFleet } from '../agents/store.ts'
import { useCall } from '../engine/queries.ts'
import { joined } from '../locales/format.ts'
import styles from './inbox.module.css'
import { FailedSubagents, MarkRead, TimeAndCost, Title, useTold } from './item-parts.tsx'
import { LeftLine, ReplyBox, ReplyButton } from './reply.tsx'
import { ReviewButton } from './task-actions.tsx'
import { useHasLeft } from './writing.ts'

function agentOf({ news }: InboxItem): AgentRow | undefined {
  return news.is === 'task' ? news.agent : undefined
}

/** A line for each, and one for all the attempts at an objective. */
export function FinishedList({ items }: { items: InboxItem[] }): ReactNode {
  const rows = Map.groupBy(items, (item) => agentOf(item)?.attempt?.group ?? item.id)
  return (
    <ul className={styles.finished}>
      {Array.from(rows, ([id, row]) =>
        agentOf(row[0]!)?.attempt ? <Attempts key={id} group={id} items={row} /> : <Row key={id} item={row[0]!} />,
      )}
    </ul>
  )
}

function Row({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  return (
    <li aria-label={item.title ?? t('untitled')}>
      {useHasLeft(item) ? <LeftLine item={item} /> : <News item={item} />}
      <ReplyBox item={item} />
    </li>
  )
}

function News({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  const { detail } = useTold(item)
  const agent = agentOf(item)
  return (
    <>
      <div className={styles.line}>
        <Title item={item} />
        <p className="dim clip" title={detail}>
          {detail}
        </p>
        {agent && (
          <span className={`dim ${styles.figures}`}>
            <ChangeCounts agent={agent} />
          </span>
        )}
        {'isChecked' in item.news && item.news.isChecked && (
          <span className={styles.figures} data-tone="ok" title={t('news.checkedHint')}>
            {t('news.checked')}
          </span>
        )}
        <TimeAndCost {...item} />
        {agent?.changes?.files ? <ReviewButton agent={agent} items={[item]} /> : <ReplyButton item={item} />}
        <MarkRead items={[item]} />
      </div>
      <FailedSubagents item={item} />
    </>
  )
}

function Attempts({ group, items }: { group: string; items: InboxItem[] }): ReactNode {
  const { t } = useTranslation()
  const item = items[0]!
  const latest = agentOf(item)!
  const all = useFleet()?.agents.filter(({ attempt }) => attempt?.group === group) ?? []
  const costs = useCall('taskCosts', [all.map(({ id }) => id)]).data ?? {}
  const passed = all.filter(({ check }) => hasPassedItsCheck(check))
  const unended = all.filter((agent) => agent.group === 'working' || agent.group === 'needs-you').length
  // A name that the user gave ends in the attempt's letter.
  const title = latest.title ?? latest.name.replace(/-[a-z]$/, '')
  return (
    <li aria-label={title}>
      <div className={styles.line}>
        <Title item={item} text={title} />
        <p className="dim clip">
          {joined(
            t('news.attempts', { count: all.length }),
            latest.check && t('news.passed', { count: passed.length }),
            unended > 0 && t('news.unended', { count: unended }),
          )}
        </p>
        <TimeAndCost at={item.at} cost={sumCosts(Object.values(costs))} />
        <ReviewButton agent={passed[0] ?? latest} items={items} />
        <MarkRead items={items} />
      </div>
    </li>
  )
}
