import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { TodaysCost } from '../usage/todays-cost.tsx'
import { HerdrStatus } from '../agents/status.tsx'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { LinkStatus } from '../messaging/link-status.tsx'
import { Progress } from '../ui/progress.tsx'
import { COMMANDS } from '../window/commands.ts'
import { showSettings } from '../window/navigation.ts'
import { attempt, warn } from '../window/notices.ts'
import styles from './status-line.module.css'

export function StatusLine(): ReactNode {
  const { t } = useTranslation()
  const { data: status } = useCall('status', [])
  const { sessions = 0, waiting, importing, problems = [] } = status ?? {}
  return (
    <footer className={styles.line}>
      <button onClick={() => showSettings('general')}>
        <LinkStatus />
      </button>
      <button onClick={COMMANDS.agents}>
        <HerdrStatus />
      </button>
      {problems.length > 0 && (
        <button data-tone="unsure" onClick={() => problems.forEach(warn)}>
          <TriangleAlert />
          {t('status.problems', { count: problems.length })}
        </button>
      )}
      <span className={styles.gap} />
      {importing && (
        <Progress label={t('status.importing', { name: importing.name })} fraction={importing.fraction}>
          <button className="link" onClick={() => attempt(api.cancelImports())}>
            {t('cancel')}
          </button>
        </Progress>
      )}
      {waiting ? (
        <Progress label={t('status.indexing', { count: waiting })} fraction={sessions / (sessions + waiting)} />
      ) : (
        <span>{waiting === undefined ? t('status.looking') : t('status.indexed', { count: sessions })}</span>
      )}
      <TodaysCost />
      <button onClick={COMMANDS.help}>
        <kbd>?</kbd>
        {t('commands.help')}
      </button>
    </footer>
  )
}
