import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import type { InboxItem } from '#shared/inbox.ts'
import { ActionButton } from '../agents/action-button.tsx'
import { api } from '../engine/api.ts'
import { Button } from '../ui/button.tsx'
import { showReview } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { open } from './item-parts.tsx'
import { markRead } from './reading.ts'
import { ReplyButton } from './reply.tsx'

/** Going to review them counts as reading the items. */
export function ReviewButton({ agent, items }: { agent: AgentRow; items: InboxItem[] }): ReactNode {
  const { t } = useTranslation()
  function review(): void {
    showReview(agent.id)
    attempt(markRead(items))
  }
  return <Button onPress={review}>{t('news.review')}</Button>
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
      {!waitsFor && (changes?.files ?? 0) > 0 && <ReviewButton agent={agent} items={[item]} />}
      <ReplyButton item={item} />
    </>
  )
}
