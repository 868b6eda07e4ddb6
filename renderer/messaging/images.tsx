import { ImagePlus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, FileTrigger } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { IMAGE_LIMITS, IMAGE_TYPES, MB, type Attached } from '#shared/composing.ts'
import { fail } from '#shared/errors.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { attempt } from '../window/notices.ts'
import styles from './prompt-box.module.css'
import type { Draft } from './use-draft.ts'

/** By their drafts: the images that are being stored, and whether all of them were. */
const attaching = new Map<string, Promise<boolean>>()

export function hasImages({ items }: DataTransfer): boolean {
  return [...items].some(({ kind, type }) => kind === 'file' && type.startsWith('image/'))
}

/** One at a time, so that they keep their order. One that is refused does not stop the others. */
export function attach(draft: Draft, files: File[]): void {
  const store = async (isWhole: boolean): Promise<boolean> => {
    for (const file of files) {
      try {
        if (file.size > IMAGE_LIMITS.eachMb * MB) fail('image-too-large', { name: file.name, max: IMAGE_LIMITS.eachMb })
        await api.attach(draft.name, file.name, await file.bytes())
      } catch (error) {
        draft.refuse(error)
        isWhole = false
      }
    }
    if (attaching.get(draft.name) === stored) attaching.delete(draft.name)
    return isWhole
  }
  draft.forgetRefusal()
  const stored = (attaching.get(draft.name) ?? Promise.resolve(true)).then(store)
  attaching.set(draft.name, stored)
}

/** Enter straight after a paste must wait for this. Undefined if nothing is being stored. */
export function whenAttached({ name }: Draft): Promise<boolean> | undefined {
  return attaching.get(name)
}

export function PickImages({ draft }: { draft: Draft }): ReactNode {
  const { t } = useTranslation()
  return (
    <span title={t('images.limits', IMAGE_LIMITS)}>
      <FileTrigger
        allowsMultiple
        acceptedFileTypes={IMAGE_TYPES}
        onSelect={(files) => attach(draft, [...(files ?? [])])}
      >
        <Button className={styles.tool} aria-label={t('images.add')}>
          <ImagePlus />
          <span className={styles.roomy}>{t('images.image')}</span>
        </Button>
      </FileTrigger>
    </span>
  )
}

export function Thumbnails({ draft }: { draft: Draft }): ReactNode {
  const { t } = useTranslation()
  const images = useCall('draftImages', [draft.name]).data ?? []
  if (images.length === 0) return null
  return (
    <ul className={styles.images} aria-label={t('images.label')}>
      {images.map((image) => (
        <Thumbnail
          key={image.id}
          image={image}
          onRemove={() => attempt(api.detach(draft.name, image.id).then(draft.forgetRefusal))}
        />
      ))}
    </ul>
  )
}

function Thumbnail({ image: { id, name }, onRemove }: { image: Attached; onRemove: () => void }): ReactNode {
  const { t } = useTranslation()
  const url = useCall('draftImage', [id]).data
  return (
    <li title={name}>
      {url && <img src={url} alt={name} decoding="async" />}
      <Button aria-label={t('images.remove', { name })} onPress={onRemove}>
        <X />
      </Button>
    </li>
  )
}
