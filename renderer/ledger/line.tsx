import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { LedgerRow } from '#shared/session.ts'
import styles from './rows.module.css'

interface Props {
  row: LedgerRow
  name: ReactNode
  tone?: string
  /** For what a reader can pass over. */
  quiet?: boolean
  status?: ReactNode
  time?: string
  children: ReactNode
}

/** One step on one line: what did it, to what, with what outcome, in how long. */
export function Line({ row, name, tone, quiet, status, time, children }: Props): ReactNode {
  return (
    <div className={styles.line} data-quiet={quiet}>
      <span className={styles.name} data-tone={tone}>
        {name}
      </span>
      <span className="clip">{children}</span>
      <span className={styles.status}>
        {status}
        <Marks row={row} />
      </span>
      <span>{time}</span>
    </div>
  )
}

export function Marks({ row }: { row: LedgerRow }): ReactNode {
  const { t } = useTranslation()
  return (
    <>
      {'interrupted' in row && row.interrupted && <span>{t('ledger.unfinished')}</span>}
      {row.kind === 'call' && row.pruned && <span>{t('ledger.pruned')}</span>}
      {row.replaced && <span>{t('ledger.replaced')}</span>}
      {row.unverified && <span data-tone="damage">{t('ledger.unverified')}</span>}
    </>
  )
}
