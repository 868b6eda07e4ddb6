import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './conversation.module.css'

/** The images of a prompt, small. The inspector has them whole. */
export function Pictures({ rowId }: { rowId: number }): ReactNode {
  const sections = useCall('detail', [useViewing().key, rowId]).data?.sections ?? []
  const images = sections.flatMap(({ content }) => (content.kind === 'image' ? [content] : []))
  return (
    <div className={styles.pictures}>
      {images.map(({ attachmentId, name }, index) => (
        <Picture key={index} attachmentId={attachmentId} name={name} />
      ))}
    </div>
  )
}

function Picture({ attachmentId, name }: { attachmentId: string; name: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const url = useCall('image', [useViewing().key, attachmentId]).data
  return url && <img src={url} alt={name ?? t('inspector.image')} title={name} />
}
