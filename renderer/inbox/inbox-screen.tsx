import { Inbox } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { costText } from '#shared/cost.ts'
import { AppError, type Problem } from '#shared/errors.ts'
import { INBOX_GROUPS, type InboxItem } from '#shared/inbox.ts'
import { ActionButton } from '../agents/action-button.tsx'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { problemLine } from '../locales/words.ts'
import { UndeliveredCard } from '../messaging/undelivered-card.tsx'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { costNote } from '../ui/cost.tsx'
import { Broken, Empty } from '../ui/empty.tsx'
import { Fold } from '../ui/fold.tsx'
import { useKeptScroll } from '../ui/use-kept-scroll.ts'
import { showSettings } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { FinishedList } from './finished-list.tsx'
import styles from './inbox.module.css'
import { ItemCard } from './item-card.tsx'
import { timeText } from './item-parts.tsx'
import { isPutAwayByReading, markRead } from './reading.ts'
import { useWithStaying } from './writing.ts'

export function InboxScreen(): ReactNode {
  const { t } = useTranslation()
  const { data: inbox, error } = useCall('inbox', [])
  const { items = [], more = 0, isComplete = false } = inbox ?? {}
  const dismissed = useCall('undelivered', []).data?.filter(({ isDismissed }) => isDismissed) ?? []
  const { data: link } = useCall('link', [])
  const problem = link?.state === 'down' ? link.problem : undefined
  const scroll = useKeptScroll('cards')
  const unread = items.filter(isPutAwayByReading)
  const groups = Map.groupBy(useWithStaying(items), ({ group }) => group)
  const isEmpty = groups.size === 0

  return (
    <main className={styles.inbox}>
      <Bar
        title={t('screens.inbox')}
        end={
          unread.length > 0 && (
            <ActionButton act={() => markRead(unread, more > 0)}>{t('news.markAllRead')}</ActionButton>
          )
        }
      >
        <ActivityLine items={items} />
      </Bar>
      {error && <Broken error={error} />}
      {isEmpty && !error && problem && (
        <Broken error={new AppError(problem)}>
          <Reconnect />
        </Broken>
      )}
      {isEmpty && isComplete && !problem && <Empty icon={Inbox} title={t('inbox.none')} hint={t('inbox.noneHint')} />}
      {(!isEmpty || dismissed.length > 0) && (
        <div ref={scroll} className="scroll">
          <div className={styles.groups}>
            {!isEmpty && problem && <NoDsh problem={problem} />}
            {!problem && groups.size === 1 && groups.has('finished') && <p className="dim">{t('inbox.none')}</p>}
            {INBOX_GROUPS.filter((group) => groups.has(group)).map((group) => (
              <section key={group} className={styles.cards} aria-label={t(`news.groups.${group}`)}>
                <h2 className="caption">{t(`news.groups.${group}`)}</h2>
                {group === 'finished' ? (
                  <FinishedList items={groups.get(group)!} />
                ) : (
                  groups.get(group)!.map((item) => <ItemCard key={item.id} item={item} />)
                )}
              </section>
            ))}
            {more > 0 && <p className="dim">{t('news.more', { count: more })}</p>}
            {dismissed.length > 0 && (
              <Fold name="dismissed" line={t('undelivered.dismissed', { count: dismissed.length })}>
                <div className={styles.cards}>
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

function Reconnect(): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      <Button onPress={() => attempt(api.reconnect())}>{t('retry')}</Button>
      <Button onPress={() => showSettings('general')}>{t('commands.settings')}</Button>
    </>
  )
}

function NoDsh({ problem }: { problem: Problem }): ReactNode {
  const { t } = useTranslation()
  return (
    <div className={styles.line}>
      <p className="dim" title={problemLine(problem)}>
        {t('news.noDsh')}
      </p>
      <Reconnect />
    </div>
  )
}

/** What has run since the oldest item began. */
function ActivityLine({ items }: { items: InboxItem[] }): ReactNode {
  const { t } = useTranslation()
  const from = Math.min(...items.flatMap(({ since }) => since ?? []))
  const { data } = useCall('activitySince', from === Infinity ? undefined : [from])
  if (!data || data.sessions + data.agents === 0) return null
  const [sessions, agents] = [t('news.sessions', { count: data.sessions }), t('news.agents', { count: data.agents })]
  const ran = data.agents === 0 ? sessions : data.sessions === 0 ? agents : t('news.both', { sessions, agents })
  const cost = costText(data.cost)
  return (
    <span className="dim clip" title={cost && costNote(data.cost, t)}>
      {t(cost ? 'news.activityFor' : 'news.activity', { time: timeText(from), ran, cost })}
    </span>
  )
}
