import {
  ArrowLeft,
  ArrowRight,
  ChartGantt,
  Download,
  FolderSearch,
  MessagesSquare,
  PanelRight,
  Search,
  Share,
} from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { can, type Origin } from '#shared/origin.ts'
import { COMMAND_FAILURES, countOf, withSeverity, type Outcome } from '#shared/outcomes.ts'
import type { Overview } from '#shared/session.ts'
import { promptTokens, totalTokens } from '#shared/usage.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { compact, duration, joined, lastPart, percent } from '../locales/format.ts'
import { originText, outcomeTone } from '../locales/words.ts'
import { useKeepingActions } from '../messaging/keeping.tsx'
import { InBackground } from '../messaging/loaded.tsx'
import { isAtWork, PresenceWord, usePresence } from '../messaging/presence.tsx'
import { IconButton } from '../ui/button.tsx'
import { Segments } from '../ui/choices.tsx'
import { MoreMenu, type MenuAction } from '../ui/menu.tsx'
import { useKeys } from '../ui/use-keys.ts'
import { COMMANDS, share } from '../window/commands.ts'
import { openSessionAt, showAgent, useNavigation } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { showOverlay } from '../window/overlays.ts'
import { useReadsSteps, useViewing } from '../window/viewing.ts'
import { CostButton } from './cost-button.tsx'
import { ConcernCount } from './concern-count.tsx'
import styles from './header.module.css'
import { RemoveImport } from './remove-import.tsx'
import { useSideParts } from './side-parts.ts'

/** The kinds of failure that are counted apart. */
const TALLIES = {
  toolErrors: ['tool-error'],
  failedCommands: [...COMMAND_FAILURES, 'hidden-failure'],
  failedSubagents: ['subagent-failed'],
  modelErrors: ['model-error', 'turn-error'],
  retries: ['retry'],
  unanswered: ['no-result', 'background', 'unknown', 'not-started'],
} satisfies Record<string, Outcome[]>

/** A task that is no longer listed is only named. */
function TaskLink({ origin }: { origin: Origin & { kind: 'task' } }): ReactNode {
  const { t } = useTranslation()
  const isListed = useCall('fleet', []).data?.agents.some(({ id }) => id === origin.taskId)
  if (!isListed) return <span className="clip">{originText(origin)}</span>
  return (
    <button className="link clip" title={t('session.showTask')} onClick={() => showAgent(origin.taskId)}>
      {originText(origin)}
    </button>
  )
}

function Tabs({ overview: { totals } }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { tab, set } = useViewing()
  const [, setReadsSteps] = useReadsSteps()
  const failures = countOf(totals.outcomes, withSeverity('failed'))
  return (
    <Segments
      label={t('session.tabs.label')}
      value={tab === 'tools' ? 'all' : tab}
      options={(['conversation', 'all', 'failures', 'files'] as const).map((name) => [
        name,
        `${t(`session.tabs.${name}`)}${name === 'failures' && failures > 0 ? ` ${failures}` : ''}`,
      ])}
      onChange={(next) => {
        set({ tab: next, reveals: true })
        if (next === 'conversation' || next === 'all') setReadsSteps(next === 'all')
      }}
    />
  )
}

export function Header({ overview, onFind }: { overview: Overview; onFind: () => void }): ReactNode {
  const { t } = useTranslation()
  const { key, tab, isLoaded } = useViewing()
  const { timeline, inspector } = useSideParts()
  const presence = usePresence(overview)
  const canGoBack = useNavigation(({ earlier }) => earlier.length > 0)
  const canGoForward = useNavigation(({ later }) => later.length > 0)
  const { liveId, title, directory, kind, parent, origin, live, totals } = overview
  const inBackground = isLoaded ? (totals.outcomes.background ?? 0) : 0
  const keeping = useKeepingActions({ ...overview, inBackground })
  useKeys(Object.fromEntries(keeping.map(({ shortcut, run }) => [shortcut!.toLowerCase(), run])))
  const actions: (MenuAction | false)[] = [
    ...keeping,
    tab === 'conversation' && { icon: Search, label: t('session.find'), shortcut: '/', run: onFind },
    liveId !== undefined && {
      icon: MessagesSquare,
      label: t('aside.title'),
      run: () => showOverlay({ kind: 'aside', sessionId: liveId }),
    },
    { icon: Share, label: t('commands.share-session'), run: () => share('session', key) },
    { icon: Download, label: t('commands.save-report'), run: () => share('report', key) },
    can(overview, 'reveal') && { icon: FolderSearch, label: t('session.reveal'), run: () => attempt(api.reveal(key)) },
  ]
  return (
    <header className={styles.header}>
      <div className={styles.top}>
        <div className={styles.travel}>
          <IconButton icon={ArrowLeft} label={t('commands.back')} isDisabled={!canGoBack} onPress={COMMANDS.back} />
          <IconButton
            icon={ArrowRight}
            label={t('commands.forward')}
            isDisabled={!canGoForward}
            onPress={COMMANDS.forward}
          />
        </div>
        <div className={styles.title}>
          <h1 className="clip selectable" title={title}>
            {title ?? t('untitled')}
          </h1>
          {directory && (
            <span className={`mono dim clip selectable ${styles.folder}`} title={directory}>
              {lastPart(directory)}
            </span>
          )}
          <CostButton />
          <ConcernCount className={styles.tag} />
          {origin.kind !== 'task' && originText(origin) && <span className={styles.tag}>{originText(origin)}</span>}
          {(isAtWork(presence) || inBackground > 0) && (
            <span className={styles.tag}>
              {isAtWork(presence) ? <PresenceWord presence={presence} /> : <InBackground />}
            </span>
          )}
          {live && !presence && (
            <span className={styles.tag} data-tone="busy">
              {t('session.live')}
            </span>
          )}
        </div>
        <div className={styles.actions}>
          <Tabs overview={overview} />
          <IconButton
            icon={ChartGantt}
            label={t('session.timeline')}
            aria-expanded={timeline.isShown}
            onPress={timeline.toggle}
          />
          <IconButton
            icon={PanelRight}
            label={t('inspector.label')}
            aria-expanded={inspector.isShown}
            onPress={inspector.toggle}
          />
          {origin.kind === 'import' && <RemoveImport sessionKey={key} />}
          <MoreMenu label={t('session.more')} actions={actions.filter((action) => action !== false)} />
        </div>
      </div>
      <div className={styles.facts}>
        {kind !== 'session' && (
          <span className="clip">
            {parent
              ? t('session.of', { kind: t(`kinds.${kind}`) })
              : joined(t(`kinds.${kind}`), overview.parentId !== undefined && t('list.orphan'))}{' '}
            {parent && (
              <button
                className="link"
                onClick={() => attempt(openSessionAt(parent.key, api.startingRow(parent.key, key)))}
              >
                {parent.title ?? t('untitled')}
              </button>
            )}
          </span>
        )}
        {origin.kind === 'task' && <TaskLink origin={origin} />}
        {tab !== 'conversation' && <Figures overview={overview} />}
      </div>
    </header>
  )
}

function Figures({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { isLoaded, set } = useViewing()
  const { model, sandbox, totals, activeMs } = overview
  const inBackground = isLoaded ? (totals.outcomes.background ?? 0) : 0
  const running = isLoaded ? inBackground + (overview.openTurn?.calls ?? 0) : 0
  const tokens = t('counts.tokens', { value: compact(totalTokens(totals)) })
  return (
    <>
      {model && <span className="clip">{model}</span>}
      {sandbox && (
        <span className="clip" title={t('summary.sandbox')}>
          {sandbox}
        </span>
      )}
      <span>{t('counts.turns', { count: totals.turns })}</span>
      <span>{t('counts.calls', { count: totals.calls })}</span>
      {inBackground > 0 && <span data-tone="busy">{t('session.inBackground', { count: inBackground })}</span>}
      {Object.entries<Outcome[]>(TALLIES).map(([name, outcomes]) => {
        const count = countOf(totals.outcomes, outcomes) - (name === 'unanswered' ? running : 0)
        return (
          count > 0 && (
            <button key={name} data-tone={outcomeTone(outcomes[0]!)} onClick={() => set({ tab: 'failures' })}>
              {t(`session.${name as keyof typeof TALLIES}`, { count })}
            </button>
          )
        )
      })}
      {totalTokens(totals) > 0 && (
        <span>
          {totals.cachedTokens > 0
            ? t('session.cached', { tokens, percent: percent(totals.cachedTokens, promptTokens(totals)) })
            : tokens}
        </span>
      )}
      {totals.turns > 0 && activeMs > 0 && <span>{t('session.active', { duration: duration(activeMs) })}</span>}
    </>
  )
}
