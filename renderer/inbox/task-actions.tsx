import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import type { InboxItem } from '#shared/inbox.ts'
import { ActionButton } from '../agents/action-button.tsx'
import { api } from '../engine/api.ts'
import { Button } from '../ui/button.tsx'
import { showReview } from '../window/navigation.ts'
import { open } from './item-parts.tsx'
import { ReplyButton } from './reply.tsx'

export function ReviewButton({ agent }: { agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  return <Button onPress={() => showReview(agent.id)}>{t('news.review')}</Button>
}

/** For a task that is blocked, or whose round has ended badly. */
export function TaskActions({ item, agent }: { item: InboxItem; agent: AgentRow }): ReactNode {
  const { t } = useTranslation()
  const { id, waitsFor, canStartAgain, canResume, changes } = agent
  // Only its pane shows whether it is safe to go on.
  if (waitsFor && waitsFor !== 'answer')
    return (
      <Button primary onPress={() => open(item)}>
        {t('agents.show')}
      </Button>
    )
  return (
    <>
      {canStartAgain && <ActionButton act={() => api.startAgain(id)}>{t('agents.next.startAgain')}</ActionButton>}
      {canResume && <ActionButton act={() => api.resumeTask(id)}>{t('agents.next.resume')}</ActionButton>}
      {!waitsFor && (changes?.files ?? 0) > 0 && <ReviewButton agent={agent} />}
      <ReplyButton item={item} />
    </>
  )
}
