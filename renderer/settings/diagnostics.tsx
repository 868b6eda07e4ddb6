import { CircleAlert, CircleCheck, Copy, RefreshCw, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { problemLine } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import { Broken } from '../ui/empty.tsx'
import { attempt, tell } from '../window/notices.ts'
import styles from './diagnostics.module.css'

const LOOKS = { ok: [CircleCheck, 'ok'], warn: [TriangleAlert, 'unsure'], fail: [CircleAlert, 'failed'] } as const

export function Diagnostics(): ReactNode {
  const { t } = useTranslation()
  const { data: checks = [], error, refetch } = useCall('diagnostics', [])
  if (error) return <Broken error={error} />

  async function copyReport(): Promise<void> {
    await api.copy(await api.problemReport())
    tell(t('diagnostics.copied'))
  }

  return (
    <>
      <ul className={styles.checks}>
        {checks.map(({ id, status, detail, problem }, index) => {
          const [Icon, tone] = LOOKS[status]
          return (
            <li key={index} className="selectable">
              <Icon data-tone={tone} />
              <strong>{t(`diagnostics.checks.${id}`)}</strong>
              <span data-tone={tone}>{t(`diagnostics.statuses.${status}`)}</span>
              {problem ? <p>{problemLine(problem)}</p> : <p className="mono dim">{detail}</p>}
            </li>
          )
        })}
      </ul>
      <div className={styles.actions}>
        <Button icon={RefreshCw} onPress={() => void refetch()}>
          {t('diagnostics.again')}
        </Button>
        <Button icon={Copy} onPress={() => attempt(copyReport())}>
          {t('diagnostics.copy')}
        </Button>
      </div>
    </>
  )
}
