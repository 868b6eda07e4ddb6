import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { FINDINGS } from '#shared/findings.ts'
import type { Overview } from '#shared/session.ts'
import { isRefused } from '#shared/verdict.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { showHealthOf } from '../health/store.ts'
import { joined, percent } from '../locales/format.ts'
import { findingText } from '../locales/words.ts'
import { LimitCards } from '../messaging/limit-card.tsx'
import { Progress } from '../ui/progress.tsx'
import { attempt } from '../window/notices.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './banners.module.css'
import { CopyBanner } from './copy-banner.tsx'
import { useSideParts } from './side-parts.ts'

const SHOWN = 2

/** What a reader must know before trusting the rest: that the log is not all read, or not all sound. */
export function Banners({ overview: { reading, findings, allows, origin } }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { key, jump, select } = useViewing()
  const { inspector } = useSideParts()
  // DSH refuses much that is no trouble to read, such as an old log that it cannot convert.
  const refusal = useCall('sessionHealth', allows.repair ? [key] : undefined).data?.findings.find(isRefused)
  const done = percent(reading?.fraction ?? 1, 1)
  return (
    <>
      <div className={styles.limits}>
        <LimitCards of={key} />
      </div>
      {origin.kind === 'import' && <CopyBanner />}
      {reading && (
        <div className={styles.banner}>
          {reading.cancelled ? (
            <>
              <span>{t('session.cancelled', { percent: done })}</span>
              <button className="link" onClick={() => attempt(api.resumeReading(key))}>
                {t('session.resume')}
              </button>
            </>
          ) : (
            <Progress label={t('session.reading', { percent: done })} fraction={reading.fraction}>
              <button className="link" onClick={() => attempt(api.cancelReading(key))}>
                {t('cancel')}
              </button>
            </Progress>
          )}
        </div>
      )}
      {(findings.length > 0 || refusal) && (
        <div className={styles.warning}>
          <TriangleAlert data-tone="damage" />
          {refusal && findings.length === 0 && (
            <span className="clip">{joined(t('health.refusedBanner'), findingText(refusal).title)}</span>
          )}
          {findings.slice(0, SHOWN).map((finding) => (
            <button key={`${finding.kind} ${finding.rowId}`} className="clip" onClick={() => jump(finding.rowId)}>
              {findingText(finding).title} <span className="mono dim">{FINDINGS[finding.kind].code}</span>
            </button>
          ))}
          {findings.length > SHOWN && (
            <button
              className="link"
              onClick={() => {
                select(undefined)
                inspector.pin()
              }}
            >
              {t('session.moreFindings', { count: findings.length - SHOWN })}
            </button>
          )}
          {allows.repair && (refusal || findings.some(({ kind }) => kind !== 'long-line')) && (
            <button className={`link ${styles.repair}`} onClick={() => showHealthOf(key)}>
              {t('health.fromSession')}
            </button>
          )}
        </div>
      )}
    </>
  )
}
