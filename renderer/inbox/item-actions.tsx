import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { replyTo } from '#shared/concern-words.ts'
import type { Concern } from '#shared/concerns.ts'
import type { InboxItem } from '#shared/inbox.ts'
import { ActionButton } from '../agents/action-button.tsx'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { useConcernWords } from '../messaging/concern-card.tsx'
import { RetryButton } from '../messaging/retry-button.tsx'
import { Button } from '../ui/button.tsx'
import { showScreen, showSettings } from '../window/navigation.ts'
import { markRead } from './reading.ts'
import { ReplyButton } from './reply.tsx'
import { TaskActions } from './task-actions.tsx'

/** What follows from an item, with the likeliest last. */
export function ItemActions({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  const { news, sessionId, turn, group } = item
  switch (news.is) {
    case 'task':
      return <TaskActions item={item} agent={news.agent} />
    case 'concern':
      return <ConcernActions item={item} concern={news.concern} />
    case 'silence':
      return (
        <>
          <ActionButton act={() => markRead([item])}>{t('concerns.fine')}</ActionButton>
          <ReplyButton item={item} label={t('news.steer')} />
          <Stop item={item} />
        </>
      )
    case 'failed':
    case 'cut-off':
    case 'lost-ask':
      return (
        <>
          <ReplyButton item={item} />
          {sessionId !== undefined && turn !== undefined && <RetryButton sessionId={sessionId} turn={turn} />}
        </>
      )
    case 'lost-work':
      return <ReplyButton item={item} />
    case 'refused':
      return <Button onPress={() => showScreen('health')}>{t('news.repair')}</Button>
    case 'limit':
      return (
        <>
          {group === 'going-wrong' && <ActionButton act={() => markRead([item])}>{t('dismiss')}</ActionButton>}
          <Button onPress={() => showSettings('alerts')}>{t('limits.change')}</Button>
          {group === 'going-wrong' ? <Stop item={item} /> : <ReplyButton item={item} />}
        </>
      )
    default:
      return null
  }
}

function ConcernActions({ item, concern }: { item: InboxItem; concern: Concern }): ReactNode {
  const { t } = useTranslation()
  const words = useConcernWords()
  const text = replyTo(concern, words)
  if (item.group !== 'going-wrong') return <ReplyButton item={item} label={words.reply} text={text} />
  return (
    <>
      <ActionButton act={() => api.dismissConcern(concern.id, true)}>{words.fine}</ActionButton>
      {!item.subagent && <ReplyButton item={item} label={t('news.steer')} text={text} />}
      <Stop item={item} />
    </>
  )
}

function Stop({ item: { taskId, sessionId, subagent } }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  const presences = useCall('link', []).data?.presences ?? {}
  if (taskId !== undefined) return <ActionButton act={() => api.interruptTask(taskId)}>{t('news.stop')}</ActionButton>
  if (sessionId === undefined || presences[subagent?.id ?? sessionId] !== 'running') return null
  return subagent?.id ? (
    <ActionButton act={() => api.stopWork(sessionId, subagent.id!)}>{t('news.stopSubagent')}</ActionButton>
  ) : (
    <ActionButton act={() => api.cancelTurn(sessionId)}>{t('news.stop')}</ActionButton>
  )
}
