import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { dateAndTime } from '../locales/format.ts'
import { importFiles } from '../window/commands.ts'
import { attempt } from '../window/notices.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './banners.module.css'

/** An import does not follow its file, which matters once that has gone on. */
export function CopyBanner(): ReactNode {
  const { t } = useTranslation()
  const { key } = useViewing()
  const { name, path, copiedAt, original } = useCall('importDetails', [key]).data ?? {}
  if (original !== 'changed' || path === undefined || copiedAt === undefined) return null
  return (
    <div role="status" className={styles.banner}>
      <span title={path}>{t('imports.isCopy', { name, when: dateAndTime(copiedAt) })}</span>
      <button className="link" onClick={() => attempt(importFiles([path]))}>
        {t('imports.update')}
      </button>
    </div>
  )
}
