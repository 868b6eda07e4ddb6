import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { stepsOf } from '#shared/health.ts'
import { useCall } from '../engine/queries.ts'
import { IconButton } from '../ui/button.tsx'
import styles from './health.module.css'
import { useHealth, type Saved } from './store.ts'

/** The steps belong to the screen and not to the file's row, since the second of them takes that row away. */
export function SavedCopy({ saved }: { saved: Saved }): ReactNode {
  const { t } = useTranslation()
  const { data: file } = useCall('sessionHealth', [saved.id])
  if (file?.findings.length === 0) return null
  const isOutdated = file && file.modifiedMs !== saved.modifiedMs
  const { copy, original, target } = saved
  return (
    <section className={`scroll selectable ${styles.strip}`} tabIndex={0} aria-live="polite">
      <header>
        <strong>{t(isOutdated ? 'health.outdated' : 'health.putInPlace')}</strong>
        <IconButton icon={X} label={t('health.dismiss')} onPress={() => useHealth.setState({ saved: undefined })} />
      </header>
      {isOutdated ? (
        <p data-tone="unsure">{t('health.outdatedHint', { copy })}</p>
      ) : (
        <ol>
          {stepsOf(saved).map((step) => (
            <li key={step}>{t(`health.steps.${step}`, { copy, original, target })}</li>
          ))}
        </ol>
      )}
    </section>
  )
}
