import { Inbox } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { AppError } from '#shared/errors.ts'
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
  const { data: link } = useCall('link', [])
  return (
    <main className={styles.inbox}>
      <Bar title={t('screens.inbox')}>
        {items.length > 0 && <span className="dim">{t('inbox.waiting', { count: items.length })}</span>}
      </Bar>
      {link?.state === 'down' && link.problem && (
        <Broken error={new AppError(link.problem)}>
          <Button onPress={() => attempt(api.reconnect())}>{t('retry')}</Button>
          <Button onPress={COMMANDS.settings}>{t('commands.settings')}</Button>
        </Broken>
      )}
      {link?.state === 'connected' && items.length === 0 && (
        <Empty icon={Inbox} title={t('inbox.none')} hint={t('inbox.noneHint')} />
      )}
      {items.length > 0 && (
        <div className="scroll">
          <div className={styles.cards}>
            {items.map((item) => (
              <AskCard key={item.id} item={item} named />
            ))}
          </div>
        </div>
      )}
    </main>
  )
}
