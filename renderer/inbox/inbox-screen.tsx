import { Inbox } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { AppError } from '#shared/errors.ts'
import { AgentCard } from '../agents/agent-card.tsx'
import { useWaitingAgents } from '../agents/store.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { COMMANDS } from '../frame/commands.ts'
import { attempt } from '../frame/notices.ts'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { AskCard } from './ask-card.tsx'
import styles from './inbox-screen.module.css'

export function InboxScreen(): ReactNode {
  const { t } = useTranslation()
  const items = useCall('inbox', []).data ?? []
  const agents = useWaitingAgents()
  const waiting = items.length + agents.length
  const { data: link } = useCall('link', [])
  return (
    <main className={styles.inbox}>
      <Bar title={t('screens.inbox')}>
        {waiting > 0 && <span className="dim">{t('inbox.waiting', { count: waiting })}</span>}
      </Bar>
      {link?.state === 'down' && link.problem && waiting === 0 && (
        <Broken error={new AppError(link.problem)}>
          <Button onPress={() => attempt(api.reconnect())}>{t('retry')}</Button>
          <Button onPress={COMMANDS.settings}>{t('commands.settings')}</Button>
        </Broken>
      )}
      {link?.state === 'connected' && waiting === 0 && (
        <Empty icon={Inbox} title={t('inbox.none')} hint={t('inbox.noneHint')} />
      )}
      {waiting > 0 && (
        <div className="scroll">
          <div className={styles.cards}>
            {items.map((item) => (
              <AskCard key={item.id} item={item} named />
            ))}
            {agents.map((agent) => (
              <AgentCard key={agent.id} agent={agent} />
            ))}
          </div>
        </div>
      )}
    </main>
  )
}
