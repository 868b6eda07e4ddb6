import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { toProblem } from '#shared/errors.ts'
import { stepsOf } from '#shared/health.ts'
import { useCall } from '../engine/queries.ts'
import { stepText } from '../locales/words.ts'
import { IconButton } from '../ui/button.tsx'
import { Part } from '../ui/part.tsx'
import styles from './file-pane.module.css'
import { useHealth, type Saved } from './store.ts'

/** The steps belong to the screen and not to the file's row, since the second of them takes that row away. */
export function SavedCopy({ saved }: { saved: Saved }): ReactNode {
  const { t } = useTranslation()
  const { data: plan, error } = useCall('repairPlan', [saved.key])
  if (!error && plan?.changes.length === 0) return null
  const isOutdated = error ? toProblem(error).code === 'REPAIR_DECLINED' : plan && plan.modifiedMs !== saved.modifiedMs
  const dismiss = (): void => useHealth.setState({ saved: undefined })
  return (
    <div className={`scroll selectable ${styles.pane} ${styles.saved}`} tabIndex={0} aria-live="polite">
      <Part
        label={t(isOutdated ? 'health.outdated' : 'health.putInPlace')}
        action={<IconButton icon={X} label={t('health.dismiss')} onPress={dismiss} />}
      >
        {isOutdated ? (
          <p data-tone="unsure">{t('health.outdatedHint', { copy: saved.copy })}</p>
        ) : (
          <ol>
            {stepsOf(saved).map((step) => (
              <li key={step}>{stepText(step, saved)}</li>
            ))}
          </ol>
        )}
      </Part>
    </div>
  )
}
