import { ChevronDown, ChevronRight } from 'lucide-react'
import type { CSSProperties, ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { ListItem, SessionEntry } from '#shared/library.ts'
import { importedAs } from '#shared/origin.ts'
import { dateAndTime, joined, when } from '../locales/format.ts'
import { originText, problemText } from '../locales/words.ts'
import { usePresence } from '../messaging/presence.tsx'
import { SessionOutcome } from '../messaging/session-outcome.tsx'
import { CostText } from '../ui/cost.tsx'
import styles from '../ui/list-row.module.css'

const MAX_INDENT = 5

export function nameOf({ title, problem, origin, id }: SessionEntry): string | undefined {
  return title ?? (problem && (origin.kind === 'loose' ? origin.name : (importedAs({ origin }) ?? id)))
}

export function ListRow({ item }: { item: ListItem }): ReactNode {
  const { t } = useTranslation()
  if (item.kind === 'project') {
    const { group } = item
    const name = group
      ? t(group === 'imports' ? 'list.imports' : `keeping.groups.${group}`)
      : (item.name ?? t('list.noProject'))
    return (
      <div className={`caption ${styles.project}`} title={item.project}>
        <span className="clip">{name}</span>
        {item.open ? <ChevronDown /> : <ChevronRight />}
        <span>{item.sessions}</span>
      </div>
    )
  }

  const indent = { '--depth': Math.min(item.depth, MAX_INDENT) } as CSSProperties
  if (item.kind === 'subagents') {
    return (
      <div className={styles.fold} style={indent}>
        {item.open ? <ChevronDown /> : <ChevronRight />}
        {t('counts.subagents', { count: item.sessions })}
        <Concerns count={item.concerns} />
        <Failures count={item.failures} />
      </div>
    )
  }

  const { entry, orphan } = item
  const { kind, turns, problem, error, interrupted, ending, lastAt } = entry
  const name = nameOf(entry) ?? t('untitled')
  const isKindPlain = kind === 'session' || (kind === 'subagent' && !orphan)
  const facts = joined(
    !isKindPlain && t(`kinds.${kind}`),
    entry.origin.kind === 'backup' && originText(entry.origin),
    orphan && t('list.orphan'),
    error ?? item.projectName ?? (turns > 0 ? t('counts.turns', { count: turns }) : t('list.noTurns')),
  )
  return (
    <div className={styles.session} style={indent}>
      <span className="clip" title={name}>
        {item.isUnread && <Unread entry={entry} />}
        {name}
      </span>
      <span className={styles.state}>
        <SessionOutcome entry={entry} quiet />
        <CostText cost={item.cost} decimals={2} />
      </span>
      <span className="dim clip">
        <Concerns count={entry.concerns} isFirst />
        {problem ? problemText(problem).message : facts}
        {!error && <Failures count={entry.failures} />}
        {interrupted && ending !== 'interrupted' && (
          <>
            {' · '}
            <span data-tone="unsure">{t('list.wasInterrupted')}</span>
          </>
        )}
        {!problem &&
          item.depth === 0 &&
          (entry.origin.kind === 'import' || entry.origin.kind === 'loose') &&
          ` · ${entry.origin.name}`}
        {'agent' in entry.origin && ` · ${originText(entry.origin)}`}
      </span>
      <time className="dim" title={dateAndTime(lastAt)}>
        {when(lastAt)}
      </time>
    </div>
  )
}

/** A turn that still runs has nothing to read yet. */
function Unread({ entry }: { entry: SessionEntry }): ReactNode {
  const { t } = useTranslation()
  const presence = usePresence(entry)
  if (presence === 'running' || presence === 'waiting') return null
  return <span role="img" aria-label={t('news.unread')} className={styles.unread} />
}

function Concerns({ count = 0, isFirst }: { count: number | undefined; isFirst?: boolean }): ReactNode {
  const { t } = useTranslation()
  return (
    count > 0 && (
      <span>
        {!isFirst && ' · '}
        <span data-tone="unsure">{t('concerns.count', { count })}</span>
        {isFirst && ' · '}
      </span>
    )
  )
}

function Failures({ count }: { count: number }): ReactNode {
  const { t } = useTranslation()
  return (
    count > 0 && (
      <span>
        {' · '}
        <span data-tone="failed">{t('counts.failures', { count })}</span>
      </span>
    )
  )
}
