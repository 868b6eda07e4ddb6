import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import styles from './cells.module.css'

/** What was tried, and under it the line that says what went wrong. */
export function CauseCell({
  tool,
  subject,
  tellingLine,
}: {
  tool: string
  subject: string
  tellingLine: string | undefined
}): ReactNode {
  return (
    <div className={styles.cause}>
      <div className="clip" title={subject}>
        <strong>{tool}</strong> <span className="mono">{subject || tellingLine}</span>
      </div>
      {subject !== '' && subject !== tellingLine && (
        <div className="mono dim clip" title={tellingLine}>
          {tellingLine}
        </div>
      )}
    </div>
  )
}

export function Passes({ passed, count }: { passed: number; count: number }): ReactNode {
  const { t } = useTranslation()
  if (passed === 0) return <span>{t('failures.neverPassed')}</span>
  return (
    <span data-tone={passed === count ? 'ok' : undefined}>
      {passed === count ? t('failures.allPassed') : t('failures.somePassed', { passed, count })}
    </span>
  )
}
