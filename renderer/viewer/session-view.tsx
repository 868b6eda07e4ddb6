import { use, useLayoutEffect, useMemo, useRef, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { importOf } from '#shared/keys.ts'
import type { Overview } from '#shared/session.ts'
import { AgendaBar } from '../conversation/agenda.tsx'
import { Conversation } from '../conversation/conversation.tsx'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { useWindow } from '../engine/use-window.ts'
import { Inspector } from '../inspector/inspector.tsx'
import { Ledger } from '../ledger/ledger.tsx'
import { Composer } from '../messaging/composer.tsx'
import { isLoaded } from '../messaging/loaded.tsx'
import { isAtWork, usePresence } from '../messaging/presence.tsx'
import { useHighlight } from '../text/matches.ts'
import { Timeline } from '../timeline/timeline.tsx'
import { Bar } from '../ui/bar.tsx'
import { Button } from '../ui/button.tsx'
import { Toggle } from '../ui/choices.tsx'
import { Broken } from '../ui/empty.tsx'
import { Panes } from '../ui/panes.tsx'
import { Progress } from '../ui/progress.tsx'
import { KeyScope, useKeys, useKeyScope } from '../ui/use-keys.ts'
import { COMMANDS, share } from '../window/commands.ts'
import { KeptScope, useKept } from '../window/kept.ts'
import { attempt } from '../window/notices.ts'
import { FIRST_LOOK, sessionScope, soughtIn } from '../window/place.ts'
import { conversationViewOf, ledgerViewOf, useViewing, ViewedContext } from '../window/viewing.ts'
import { Banners } from './banners.tsx'
import { FailureTable } from './failure-table.tsx'
import { FileList } from './file-list.tsx'
import { FindField } from './find-field.tsx'
import { Header } from './header.tsx'
import { RemoveImport } from './remove-import.tsx'
import styles from './session-view.module.css'
import { useSideParts } from './side-parts.ts'
import { useUnread } from './use-unread.ts'

export function SessionView({ sessionKey: key }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation()
  const scope = use(KeptScope) + sessionScope(key)
  const { data: overview, error } = useCall('overview', [key])

  if (error) {
    return (
      <Broken error={error}>
        <Button onPress={() => attempt(api.resumeReading(key))}>{t('retry')}</Button>
        <Button onPress={COMMANDS['all-sessions']}>{t('commands.all-sessions')}</Button>
        {importOf(key) && <RemoveImport sessionKey={key} />}
      </Broken>
    )
  }
  return (
    <KeptScope value={scope}>
      <KeptTab />
      {overview ? <ViewFrame sessionKey={key} overview={overview} /> : <Opening sessionKey={key} />}
    </KeptScope>
  )
}

/** Back comes to the tab that showed, whatever is chosen elsewhere meanwhile. */
function KeptTab(): ReactNode {
  const { tab, latest, set } = useViewing()
  useLayoutEffect(() => {
    if (latest().tab === undefined) set({ tab })
  })
  return null
}

/** Asks along with the overview for what the view starts from, so that it is drawn once. */
function Opening({ sessionKey: key }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation()
  const look = useViewing()
  useCall('unread', [key])
  const isTalk = look.tab === 'conversation'
  useWindow(isTalk ? 'conversation' : 'ledger', isTalk ? [key, conversationViewOf(look)] : [key, ledgerViewOf(look)])
  return (
    <div className={styles.opening}>
      <Progress label={t('session.opening')}>
        <Button onPress={() => attempt(api.cancelReading(key))}>{t('cancel')}</Button>
      </Progress>
    </div>
  )
}

/** Gives the view's parts what is this view's own: its session, and its keys. */
function ViewFrame({ sessionKey: key, overview }: { sessionKey: string; overview: Overview }): ReactNode {
  const root = useRef<HTMLDivElement>(null)
  useKeyScope(root)
  const said = usePresence(overview)
  // DSH says that a turn is over a moment before its log does.
  const presence = said === 'live' && overview.live ? 'running' : said
  const fromRow = overview.openTurn?.rowId
  const viewed = useMemo(
    () => ({
      key,
      atWork: isAtWork(presence) && fromRow !== undefined ? { presence, fromRow } : undefined,
      isLoaded: isLoaded(presence),
    }),
    [key, presence, fromRow],
  )
  const [look] = useKept('', FIRST_LOOK)
  useHighlight(root, soughtIn(look))
  return (
    <div ref={root} className={styles.session}>
      <ViewedContext value={viewed}>
        <KeyScope value={root}>
          <OpenSession overview={overview} />
        </KeyScope>
      </ViewedContext>
    </div>
  )
}

function OpenSession({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const viewing = useViewing()
  const { tab, find, inherited, set } = viewing
  const { timeline, inspector } = useSideParts()
  const [isFinding, setFinding] = useState(false)
  const firstUnread = useUnread(viewing.key)
  useRowKeys()

  const isTalk = tab === 'conversation'
  const findsOnDemand = isTalk && !isFinding && find === ''
  useKeys(findsOnDemand ? { '/': () => setFinding(true), 'mod+f': () => setFinding(true) } : {})
  return (
    <main className={styles.work}>
      <Header overview={overview} onFind={() => setFinding(true)} />
      <Panes id="session" at="end" sizePx={380} side={inspector.isShown && <Inspector overview={overview} />}>
        <div className={styles.content}>
          <Banners overview={overview} />
          {timeline.isShown && <Timeline />}
          {isTalk && !findsOnDemand && <Bar end={<FindField onLeave={() => setFinding(false)} />} />}
          {(tab === 'all' || tab === 'tools') && (
            <Bar end={<FindField />}>
              <Toggle value={tab === 'tools'} onChange={(isOn) => set({ tab: isOn ? 'tools' : 'all', reveals: true })}>
                {t('session.tabs.tools')}
              </Toggle>
            </Bar>
          )}
          {isTalk && <Conversation key={String(inherited)} overview={overview} firstUnread={firstUnread} />}
          {(tab === 'all' || tab === 'tools') && (
            <Ledger key={JSON.stringify(ledgerViewOf(viewing))} overview={overview} />
          )}
          {tab === 'failures' && <FailureTable />}
          {tab === 'files' && <FileList />}
        </div>
        <div className={styles.dock} data-reading={isTalk || undefined}>
          {isTalk && <AgendaBar overview={overview} />}
          {overview.liveId !== undefined && <Composer sessionId={overview.liveId} overview={overview} />}
        </div>
      </Panes>
    </main>
  )
}

function useRowKeys(): void {
  const { key, latest, select, jump } = useViewing()
  // Each step starts from where the one before it ended, however fast the keys come.
  const steps = useRef(Promise.resolve())
  const step = (direction: 1 | -1, what: 'row' | 'failure') => (): void => {
    const take = async (): Promise<void> => {
      const look = latest()
      const { tab, rowId: from } = look
      const rowId = await (tab === 'conversation' && what === 'row'
        ? api.neighbourInConversation(key, conversationViewOf(look), from, direction)
        : api.neighbour(key, ledgerViewOf(look), from, direction, what))
      if (rowId === undefined) return
      if (tab === 'files' || (tab === 'failures' && what === 'row')) jump(rowId)
      else select(rowId)
    }
    steps.current = steps.current.then(take, take)
    attempt(steps.current)
  }
  useKeys({
    j: step(1, 'row'),
    k: step(-1, 'row'),
    n: step(1, 'failure'),
    p: step(-1, 'failure'),
    c: () => share('row', key, latest().rowId),
    escape: () => select(undefined),
  })
}
