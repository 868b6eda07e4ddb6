import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { nameOfGroup, type Named } from '#shared/failure-groups.ts'
import type { Occurrence } from '#shared/library.ts'
import styles from './cells.module.css'

/** What was tried, and under it the line that says what went wrong. A line that only some members have is marked. */
export function CauseCell({ group }: { group: Named & { tool: string } }): ReactNode {
  const { t } = useTranslation()
  const { tool, tellingLine, tellingLineCount } = group
  const name = nameOfGroup(group)
  return (
    <div className={styles.cause}>
      <div className="clip" title={name}>
        <strong>{tool}</strong> <span className="mono">{name}</span>
      </div>
      {tellingLine !== undefined && tellingLine !== name && (
        <div className="mono dim clip" title={tellingLine}>
          {tellingLineCount > 1 ? t('failures.forExample', { line: tellingLine }) : tellingLine}
        </div>
      )}
    </div>
  )
}

/** One member of a group: its own command, and its own line. */
export function MemberLines({ subject, tellingLine }: Pick<Occurrence, 'subject' | 'tellingLine'>): ReactNode {
  return (
    <div className={`mono ${styles.cause}`}>
      <div className="clip" title={subject}>
        {subject}
      </div>
      <div className="dim clip" title={tellingLine}>
        {tellingLine}
      </div>
    </div>
  )
}

export function Passes({ passed, edited, count }: Record<'passed' | 'edited' | 'count', number>): ReactNode {
  const { t } = useTranslation()
  if (passed === 0 && edited > 0)
    return (
      <span data-tone="unsure" title={t('concerns.afterTestEdit')}>
        {t('concerns.testEdited')}
      </span>
    )
  if (passed === 0) return <span>{t('failures.neverPassed')}</span>
  return (
    <span data-tone={passed === count ? 'ok' : undefined}>
      {passed === count ? t('failures.allPassed') : t('failures.somePassed', { passed, count })}
    </span>
  )
}
