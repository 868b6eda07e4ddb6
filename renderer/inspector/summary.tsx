import { Fragment, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { importedAs } from '#shared/origin.ts'
import type { Overview } from '#shared/session.ts'
import { totalTokens } from '#shared/usage.ts'
import { useCall } from '../engine/queries.ts'
import { compact, dateAndTime, duration } from '../locales/format.ts'
import { findingText, wordFor } from '../locales/words.ts'
import { Part } from '../ui/part.tsx'
import { useViewing } from '../window/viewing.ts'
import styles from './summary.module.css'
import { QueuedMessages, TimeByTool, TopTurns, WhereTimeWent } from './time.tsx'

/** What the inspector shows while nothing is selected. */
export function SessionSummary({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { key, jump } = useViewing()
  const { data: summary } = useCall('summary', overview.reading?.cancelled === false ? undefined : [key])
  const { totals, findings } = overview
  const tokens = {
    input: compact(totals.inputTokens),
    cached: compact(totals.cachedTokens),
    output: compact(totals.outputTokens),
  }
  const facts = {
    started: dateAndTime(overview.startedAt),
    model: overview.model,
    sandbox: overview.sandbox,
    policy: overview.approvalPolicy,
    tokens: totalTokens(totals) > 0 && t('summary.tokenParts', tokens),
    log: t('summary.logFacts', { version: overview.version ?? '?', events: overview.events }),
    source: importedAs(overview),
    id: overview.id,
  }

  return (
    <>
      <dl className={`selectable ${styles.facts}`}>
        {Object.entries(facts)
          .filter(([, value]) => value)
          .map(([name, value]) => (
            <Fragment key={name}>
              <dt>{t(`summary.${name as keyof typeof facts}`)}</dt>
              <dd className={name === 'id' ? 'mono' : undefined}>{value}</dd>
            </Fragment>
          ))}
      </dl>
      {findings.length > 0 && (
        <Part label={t('summary.findings')}>
          {findings.map((finding) => (
            <button key={`${finding.kind} ${finding.rowId}`} onClick={() => jump(finding.rowId)}>
              <p data-tone="damage">{findingText(finding).title}</p>
              <p className="dim">{findingText(finding).explanation}</p>
            </button>
          ))}
        </Part>
      )}
      {summary && (
        <>
          <WhereTimeWent time={summary.time} />
          <TopTurns turns={summary.turns} />
          <QueuedMessages queued={summary.queued} />
          <TimeByTool tools={summary.tools} />
        </>
      )}
      {summary && summary.slowest.length > 0 && (
        <Part label={t('summary.slowest')}>
          {summary.slowest.map(({ rowId, tool, subject, durationMs }) => (
            <button key={rowId} className={styles.call} onClick={() => jump(rowId)}>
              <span className="clip">
                {tool} <span className="mono dim">{subject}</span>
              </span>
              <span className="dim">{duration(durationMs)}</span>
            </button>
          ))}
        </Part>
      )}
      {summary && summary.approvals.length > 0 && (
        <Part label={t('summary.approvals')}>
          {summary.approvals.map(({ rowId, subject, decision = 'waiting', reason }) => (
            <button key={rowId} className={styles.call} title={reason} onClick={() => jump(rowId)}>
              <span className="mono clip">{subject}</span>
              <span data-tone={decision === 'allowed-once' ? 'ok' : 'unsure'}>{wordFor('decisions', decision)}</span>
            </button>
          ))}
        </Part>
      )}
    </>
  )
}
