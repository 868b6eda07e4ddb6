import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toldOf, type Told } from '#shared/inbox-words.ts'
import type { InboxItem } from '#shared/inbox.ts'
import type { Catalogue } from '#shared/locales/catalogue.ts'
import { useAgents } from '../agents/store.ts'
import { dateAndTime, when } from '../locales/format.ts'
import { problemLine } from '../locales/words.ts'
import { IconButton } from '../ui/button.tsx'
import { CostText } from '../ui/cost.tsx'
import { openSession, showAgent } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import styles from './inbox.module.css'
import { markRead } from './reading.ts'

/** What cards and finished rows have in common. */

export function useTold({ news }: InboxItem): Told {
  const { i18n } = useTranslation()
  const told = toldOf(news, i18n.getResourceBundle(i18n.language, 'translation') as Catalogue)
  return news.is === 'task' && news.agent.problem ? { ...told, detail: problemLine(news.agent.problem) } : told
}

/** In the morning, last evening's hour matters. */
export function timeText(time: number): string {
  return new Date(time).toDateString() === new Date().toDateString() ? when(time) : dateAndTime(time)
}

export function open({ leadsTo: { key, rowId, taskId }, group }: InboxItem): void {
  if (taskId === undefined) return openSession(key, rowId)
  showAgent(taskId)
  if (group === 'waiting') useAgents.setState({ layout: 'panes', shown: undefined })
}

export function Title({ item, text = item.title }: { item: InboxItem; text?: string }): ReactNode {
  const { t } = useTranslation()
  return (
    (item.leadsTo.key ?? item.leadsTo.taskId) !== undefined && (
      <button className={`clip ${styles.title}`} title={item.project} onClick={() => open(item)}>
        {text ?? t('untitled')}
      </button>
    )
  )
}

export function TimeAndCost({ at, cost }: Pick<InboxItem, 'at' | 'cost'>): ReactNode {
  return (
    <span className={`dim ${styles.figures}`}>
      <time title={dateAndTime(at)}>{at !== undefined && timeText(at)}</time>
      <CostText cost={cost} before={at === undefined ? '' : ' · '} />
    </span>
  )
}

export function MarkRead({ items }: { items: InboxItem[] }): ReactNode {
  const { t } = useTranslation()
  return <IconButton icon={Check} label={t('news.markRead')} onPress={() => attempt(markRead(items))} />
}

export function FailedSubagents({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  return item.failedSubagents?.map(({ key, title, error }) => (
    <p key={key} className={`clip ${styles.subagent}`}>
      <button className="link" onClick={() => openSession(key)}>
        {t('news.subagentFailed', { title: title ?? t('untitled') })}
      </button>{' '}
      <span data-tone="failed">{error}</span>
    </p>
  ))
}
