import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { DRAFTS } from '#shared/drafts.ts'
import type { InboxItem } from '#shared/inbox.ts'
import { taskKey } from '#shared/keys.ts'
import { useFleet } from '../agents/store.ts'
import { TaskBox } from '../agents/task-messages.tsx'
import { useCall } from '../engine/queries.ts'
import { focusComposer } from '../messaging/composer-focus.ts'
import { SessionBox } from '../messaging/composer.tsx'
import { addToDraft } from '../messaging/use-draft.ts'
import { Button } from '../ui/button.tsx'
import { useKept } from '../window/kept.ts'
import { attempt } from '../window/notices.ts'
import styles from './inbox.module.css'
import { Title } from './item-parts.tsx'
import { useStayWhileWriting } from './writing.ts'

/** An item can open the message box of its session or task. It is the same box, with the same draft. */

type Recipient = { key: string; draftName: string } & ({ agent: AgentRow } | { sessionId: string })

/** Undefined if nobody can be written to. */
function useRecipient({ taskId, sessionId }: InboxItem): Recipient | undefined {
  const agent = useFleet()?.agents.find(({ id }) => id === taskId)
  const key = useCall('sessionNamed', sessionId === undefined ? undefined : [sessionId]).data?.key
  if (agent?.pane?.hasAgent && agent.hasFolder)
    return { agent, key: taskKey(agent.id), draftName: DRAFTS.task(agent.id) }
  return sessionId && key ? { sessionId, key, draftName: DRAFTS.session(sessionId) } : undefined
}

function useIsReplying({ id }: InboxItem): [boolean, (isReplying: boolean) => void] {
  return useKept(`reply ${id}`, false)
}

/** `text` is put in the box, after whatever that holds. */
export function ReplyButton({ item, label, text }: { item: InboxItem; label?: string; text?: string }): ReactNode {
  const { t } = useTranslation()
  const to = useRecipient(item)
  const [isReplying, setReplying] = useIsReplying(item)
  if (!to) return null
  async function begin({ key, draftName }: Recipient): Promise<void> {
    if (text !== undefined) await addToDraft(draftName, text)
    setReplying(true)
    focusComposer(key)
  }
  return (
    <Button aria-expanded={isReplying} onPress={() => (isReplying ? setReplying(false) : attempt(begin(to)))}>
      {label ?? t('news.reply')}
    </Button>
  )
}

/** Takes the place of all that an item said, once it has left. */
export function LeftLine({ item }: { item: InboxItem }): ReactNode {
  const { t } = useTranslation()
  return (
    <div className={styles.line}>
      <Title item={item} />
      <p className="dim">{t('news.hasLeft')}</p>
      <ReplyButton item={item} label={t('news.closeBox')} />
    </div>
  )
}

export function ReplyBox({ item }: { item: InboxItem }): ReactNode {
  const to = useRecipient(item)
  return useIsReplying(item)[0] && to && <OpenBox item={item} to={to} />
}

function OpenBox({ item, to }: { item: InboxItem; to: Recipient }): ReactNode {
  const parked = useCall('overview', 'sessionId' in to ? [to.key] : undefined).data?.parked ?? []
  useStayWhileWriting(item, to.draftName)
  if ('agent' in to) return <TaskBox agent={to.agent} />
  const mode = item.group === 'going-wrong' ? 'steer' : undefined
  return <SessionBox sessionKey={to.key} sessionId={to.sessionId} parked={parked} firstMode={mode} />
}
