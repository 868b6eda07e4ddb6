import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { dateAndTime } from '../locales/format.ts'
import { importFiles } from '../window/commands.ts'
import { attempt } from '../window/notices.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './banners.module.css'

/** An import does not follow its file or its subagents', which matters once one has gone on. */
export function CopyBanner(): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const outdated = useCall('importDetails', [key]).data?.outdated
  if (!outdated) return null
  const { name, copiedAt, paths } = outdated
  return (
    <div role="status" className={styles.banner}>
      <span title={paths.join('\n')}>{t('imports.isCopy', { name, when: dateAndTime(copiedAt) })}</span>
      <button className="link" onClick={() => attempt(importFiles(paths))}>
        {t('imports.update')}
      </button>
    </div>
  )
}
