import { ArrowLeft, ArrowRight, Download, FolderSearch, MessagesSquare, Share } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { can, type Origin } from '#shared/origin.ts'
import { COMMAND_FAILURES, countOf, type Outcome } from '#shared/outcomes.ts'
import type { Overview } from '#shared/session.ts'
import { promptTokens, totalTokens } from '#shared/usage.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { compact, duration, joined, percent } from '../locales/format.ts'
import { originText, outcomeTone } from '../locales/words.ts'
import { InBackground } from '../messaging/loaded.tsx'
import { PresenceWord, usePresence } from '../messaging/presence.tsx'
import { IconButton } from '../ui/button.tsx'
import { SessionCostText } from '../ui/cost.tsx'
import { COMMANDS, share } from '../window/commands.ts'
import { openSessionAt, showAgent, useNavigation } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import { showOverlay } from '../window/overlays.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './header.module.css'
import { RemoveImport } from './remove-import.tsx'
import { SidePartLink, useSideParts } from './side-parts.tsx'

/** The kinds of failure that are counted apart. */
const TALLIES = {
  toolErrors: ['tool-error'],
  failedCommands: COMMAND_FAILURES,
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

export function Header({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { key, rowId, isLoaded, set } = useViewing()
  const { timeline, summary } = useSideParts()
  const presence = usePresence(overview)
  const canGoBack = useNavigation(({ earlier }) => earlier.length > 0)
  const canGoForward = useNavigation(({ later }) => later.length > 0)
  const { liveId, title, directory, kind, parent, origin, live, model, sandbox, totals, activeMs } = overview
  const inBackground = isLoaded ? (totals.outcomes.background ?? 0) : 0
  const running = isLoaded ? inBackground + (overview.openTurn?.calls ?? 0) : 0
  const tokens = t('counts.tokens', { value: compact(totalTokens(totals)) })
  return (
    <header className={styles.header}>
      <div className={styles.title}>
        <h1 className="clip selectable" title={title}>
          {title ?? t('untitled')}
        </h1>
        <span className="mono dim clip selectable" title={directory}>
          {directory}
        </span>
        {origin.kind !== 'task' && originText(origin) && <span className={styles.tag}>{originText(origin)}</span>}
        {presence && (
          <span className={styles.tag}>
            {presence === 'live' && inBackground > 0 ? <InBackground /> : <PresenceWord presence={presence} />}
          </span>
        )}
        {live && !presence && (
          <span className={styles.tag} data-tone="busy">
            {t('session.live')}
          </span>
        )}
        <div className={styles.actions}>
          <IconButton icon={ArrowLeft} label={t('commands.back')} isDisabled={!canGoBack} onPress={COMMANDS.back} />
          <IconButton
            icon={ArrowRight}
            label={t('commands.forward')}
            isDisabled={!canGoForward}
            onPress={COMMANDS.forward}
          />
          {liveId !== undefined && (
            <IconButton
              icon={MessagesSquare}
              label={t('aside.title')}
              onPress={() => showOverlay({ kind: 'aside', sessionId: liveId })}
            />
          )}
          {can(overview, 'reveal') && (
            <IconButton icon={FolderSearch} label={t('session.reveal')} onPress={() => attempt(api.reveal(key))} />
          )}
          {origin.kind === 'import' && <RemoveImport sessionKey={key} name={origin.name} />}
          <IconButton icon={Share} label={t('commands.share-session')} onPress={() => share('session', key)} />
          <IconButton icon={Download} label={t('commands.save-report')} onPress={() => share('report', key)} />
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
        <SessionCostText sessionKey={key} />
        {totals.turns > 0 && activeMs > 0 && <span>{t('session.active', { duration: duration(activeMs) })}</span>}
        <SidePartLink part={timeline}>{t('session.timeline')}</SidePartLink>
        {rowId === undefined && <SidePartLink part={summary}>{t('summary.title')}</SidePartLink>}
      </div>
    </header>
  )
}
