import { ArrowUpRight, CornerDownRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { taskIdOf } from '#shared/keys.ts'
import { isFailure } from '#shared/outcomes.ts'
import type { CallRow, ErrorRow } from '#shared/rows.ts'
import type { Child, LedgerRow } from '#shared/session.ts'
import { duration } from '../locales/format.ts'
import { outcomeText, outcomeTone, wordFor } from '../locales/words.ts'
import { PresenceWord, usePresence } from '../messaging/presence.tsx'
import { SessionOutcome } from '../messaging/session-outcome.tsx'
import { openChild } from '../window/navigation.ts'
import { useRunning } from '../window/viewing.ts'
import { SessionCostText, TaskCost } from '../ui/cost.tsx'
import { Line } from './line.tsx'
import styles from './rows.module.css'

export function CallLine({ row }: { row: CallRow & LedgerRow }): ReactNode {
  const { t } = useTranslation()
  const { tool, subject, outcome, detail, origin, approval, changes, children, nestedFailures, passedAt } = row
  const running = useRunning(row)
  const name = (
    <>
      {origin === 'nested' && <CornerDownRight className="dim" />}
      <span className="clip" data-logged={tool !== '' || undefined}>
        {tool || t('ledger.unnamed')}
      </span>
    </>
  )
  const status = (
    <>
      {changes && changes.added + changes.removed > 0 && (
        <span className="mono">
          {changes.added > 0 && <span data-tone="ok">+{changes.added}</span>}
          {changes.removed > 0 && <span data-tone="failed"> −{changes.removed}</span>}
        </span>
      )}
      {row.work?.kind === 'job' && <span>{t('ledger.inBackground')}</span>}
      {origin === 'repeat' && <span>{t('ledger.secondResult')}</span>}
      {origin === 'result-only' && outcome !== 'not-started' && <span>{t('ledger.noCall')}</span>}
      {approval && outcome !== 'rejected' && running !== 'waiting' && (
        <span>{wordFor('decisions', approval.decision ?? 'waiting')}</span>
      )}
      {running && (
        <span>
          <PresenceWord presence={running} />
        </span>
      )}
      {outcome !== 'ok' && !running && !(outcome === 'nested-error' && nestedFailures) && (
        <span data-tone={outcomeTone(outcome)}>{outcomeText(outcome, detail)}</span>
      )}
      {nestedFailures && <span data-tone="failed">{t('ledger.nestedFailures', { count: nestedFailures })}</span>}
      {passedAt !== undefined &&
        isFailure(outcome) &&
        !running &&
        (row.afterTestEdit ? (
          <span data-tone="unsure">{t('concerns.afterTestEdit')}</span>
        ) : (
          <span>{t('ledger.passedLater')}</span>
        ))}
    </>
  )
  return (
    <Line
      row={row}
      name={name}
      tone={isFailure(outcome) && !running ? outcomeTone(outcome) : undefined}
      status={status}
      time={duration(row.durationMs)}
    >
      {children ? (
        children.map((child) => (
          <ChildLink key={child.key} child={child} isCallRunning={running !== undefined && row.work !== undefined} />
        ))
      ) : (
        <span className={`mono ${styles.subject}`} data-logged>
          {subject}
        </span>
      )}
    </Line>
  )
}

export function ChildName({ child }: { child: Child }): ReactNode {
  const { t } = useTranslation()
  const title = child.title ?? t('untitled')
  return (
    <button
      className="link"
      aria-label={t('ledger.openChild', { title })}
      onClick={(event) => {
        event.stopPropagation()
        openChild(child.key)
      }}
    >
      <span data-logged>{title}</span>
      <ArrowUpRight />
    </button>
  )
}

function ChildLink({ child, isCallRunning }: { child: Child; isCallRunning: boolean }): ReactNode {
  const { t } = useTranslation()
  const presence = usePresence(child.kind === 'task' ? undefined : child)
  // The call's own status says that it runs.
  const isSaid = isCallRunning && presence === 'running'
  return (
    <span className={styles.child}>
      <ChildName child={child} />
      {child.kind === 'task' ? (
        <span className="dim" data-tone={child.status === 'failed' ? 'failed' : undefined}>
          {t(`agents.statuses.${child.status}`)}
          <TaskCost taskId={taskIdOf(child.key)!} before=" · " />
        </span>
      ) : (
        <span className="dim">
          {t('counts.calls', { count: child.toolCalls })}
          {!isSaid && (
            <>
              {' '}
              · <SessionOutcome entry={child} />
            </>
          )}
          {child.failures > 0 && <span data-tone="failed"> · {t('counts.failures', { count: child.failures })}</span>}
          <SessionCostText sessionKey={child.key} before=" · " />
        </span>
      )}
    </span>
  )
}

export function ErrorLine({ row }: { row: ErrorRow }): ReactNode {
  const { t } = useTranslation()
  const { outcome, retry, maxRetries: max } = row
  const tone = outcomeTone(outcome)
  const status = (
    <span data-tone={tone}>{retry && max ? t('ledger.retryOf', { retry, max }) : outcomeText(outcome)}</span>
  )
  return (
    <Line row={row} name={outcome === 'turn-error' ? 'DSH' : t('ledger.model')} tone={tone} status={status}>
      <span data-logged>
        {row.tellingLine} <span className="mono dim">{row.detail}</span>
      </span>
    </Line>
  )
}
