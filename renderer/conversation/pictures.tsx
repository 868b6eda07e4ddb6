import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { TextRow } from '#shared/rows.ts'
import { useCall } from '../engine/queries.ts'
import { useViewing } from '../window/viewing.ts'
import styles from './conversation.module.css'

interface Image {
  attachmentId: string
  name?: string
}

export function useImagesOf({ id, attachments }: TextRow): Image[] {
  const { key } = useViewing()
  const sections = useCall('detail', attachments ? [key, id] : undefined).data?.sections ?? []
  return sections.flatMap(({ content }) => (content.kind === 'image' ? [content] : []))
}

/** The images of a prompt, small. The inspector has them whole. */
export function Pictures({ images }: { images: Image[] }): ReactNode {
  return (
    <div className={styles.pictures}>
      {images.map(({ attachmentId, name }, index) => (
        <Picture key={index} attachmentId={attachmentId} name={name} />
      ))}
    </div>
  )
}

function Picture({ attachmentId, name }: Image): ReactNode {
  const { t } = useTranslation()
  const url = useCall('image', [useViewing().key, attachmentId]).data
  const alt = name ?? t('inspector.image')
  return url ? <img src={url} alt={alt} title={name} /> : <span className="dim">{alt}</span>
}
