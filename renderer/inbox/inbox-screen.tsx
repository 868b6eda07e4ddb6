import { Inbox } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { AppError } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { AskCard } from '../messaging/ask-card.tsx'
import { UndeliveredCard } from '../messaging/undelivered-card.tsx'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Fold } from '../ui/fold.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { showSettings } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { AgentCard } from './agent-card.tsx'
import styles from './inbox-screen.module.css'
import { useInbox } from './use-inbox.ts'

export function InboxScreen(): ReactNode {
  const { t } = useTranslation()
  const { asks, agents, undelivered, dismissed, count: waiting } = useInbox()
  const { data: link } = useCall('link', [])
  const scroll = useKeptScroll('cards')
  return (
    <main className={styles.inbox}>
      <Bar title={t('screens.inbox')}>
        {waiting > 0 && <span className="dim">{t('inbox.waiting', { count: waiting })}</span>}
      </Bar>
      {link?.state === 'down' && link.problem && waiting === 0 && (
        <Broken error={new AppError(link.problem)}>
          <Button onPress={() => attempt(api.reconnect())}>{t('retry')}</Button>
          <Button onPress={() => showSettings('general')}>{t('commands.settings')}</Button>
        </Broken>
      )}
      {link?.state === 'connected' && waiting === 0 && (
        <Empty icon={Inbox} title={t('inbox.none')} hint={t('inbox.noneHint')} />
      )}
      {waiting + dismissed.length > 0 && (
        <div ref={scroll} className="scroll">
          <div className={styles.cards}>
            {asks.map((item) => (
              <AskCard key={item.id} item={item} named />
            ))}
            {agents.map((agent) => (
              <AgentCard key={agent.id} agent={agent} />
            ))}
            {undelivered.map((item) => (
              <UndeliveredCard key={item.id} item={item} named />
            ))}
            {dismissed.length > 0 && (
              <Fold name="dismissed" line={t('undelivered.dismissed', { count: dismissed.length })}>
                <div className={styles.dismissed}>
                  {dismissed.map((item) => (
                    <UndeliveredCard key={item.id} item={item} named />
                  ))}
                </div>
              </Fold>
            )}
          </div>
        </div>
      )}
    </main>
  )
}
