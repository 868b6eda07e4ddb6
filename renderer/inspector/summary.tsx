import { Fragment, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Overview, Summary } from '#shared/session.ts'
import { totalTokens } from '#shared/usage.ts'
import { useCall } from '../engine/queries.ts'
import { selectRow } from '../frame/navigation.ts'
import { findingText, wordFor } from '../locales/words.ts'
import { useViewing } from '../session/store.ts'
import { compact, dateAndTime, duration } from '../ui/format.ts'
import frame from './inspector.module.css'
import { Part } from './part.tsx'
import styles from './summary.module.css'

/** What the inspector shows while nothing is selected. */
export function SessionSummary({ overview }: { overview: Overview }): ReactNode {
  const { t } = useTranslation()
  const { key, set } = useViewing()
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
    source: overview.importedAs,
    id: overview.id,
  }
  const jump = (rowId: number | undefined) => (): void => {
    set({ tab: 'all' })
    selectRow(rowId)
  }

  return (
    <>
      <header className={frame.header}>
        <h2>{t('summary.title')}</h2>
      </header>
      <div className={`scroll ${frame.body}`} tabIndex={0}>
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
              <button key={`${finding.kind} ${finding.rowId}`} onClick={jump(finding.rowId)}>
                <p data-tone="damage">{findingText(finding).title}</p>
                <p className="dim">{findingText(finding).explanation}</p>
              </button>
            ))}
          </Part>
        )}
        {summary && summary.modelMs + summary.tools.length > 0 && <TimeByTool summary={summary} />}
        {summary && summary.slowest.length > 0 && (
          <Part label={t('summary.slowest')}>
            {summary.slowest.map(({ rowId, tool, subject, durationMs }) => (
              <button key={rowId} className={styles.call} onClick={jump(rowId)}>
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
              <button key={rowId} className={styles.call} title={reason} onClick={jump(rowId)}>
                <span className="mono clip">{subject}</span>
                <span data-tone={decision === 'allowed-once' ? 'ok' : 'unsure'}>{wordFor('decisions', decision)}</span>
              </button>
            ))}
          </Part>
        )}
      </div>
    </>
  )
}

function TimeByTool({ summary: { modelMs, tools } }: { summary: Summary }): ReactNode {
  const { t } = useTranslation()
  const longest = Math.max(1, modelMs, ...tools.map(({ totalMs }) => totalMs))
  const line = (name: string, totalMs: number, colour: string, note: ReactNode): ReactNode => (
    <Fragment key={`${colour} ${name}`}>
      <span className="clip">{name}</span>
      <span
        className={styles.meter}
        style={{ width: `${(100 * totalMs) / longest}%`, background: `var(--${colour})` }}
      />
      <span className="dim">{note}</span>
      <span>{totalMs > 0 && duration(totalMs)}</span>
    </Fragment>
  )
  return (
    <Part label={t('summary.time')}>
      <div className={styles.times}>
        {modelMs > 0 && line(t('ledger.model'), modelMs, 'model', '')}
        {tools.map(({ tool, calls, totalMs }) => line(tool, totalMs, 'tool', t('counts.calls', { count: calls })))}
      </div>
    </Part>
  )
}
