import { FileDown } from 'lucide-react'
import { useEffect, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { bridge } from '../engine/api.ts'
import { hasImages } from '../messaging/images.tsx'
import { importFiles } from '../window/commands.ts'
import { attempt, tell } from '../window/notices.ts'
import styles from './drop-zone.module.css'

/** Takes files and folders that are dropped anywhere on the window, but for images, which go to the message box. */
export function DropZone(): ReactNode {
  const { t } = useTranslation()
  const [isOver, setOver] = useState(false)

  useEffect(() => {
    const listening = new AbortController()
    const on = (type: 'dragenter' | 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return
        event.preventDefault()
        if (hasImages(event.dataTransfer) && (event.target as Element).closest('[data-takes-images]'))
          return setOver(false)
        handle(event)
      }
      window.addEventListener(type, listener, { signal: listening.signal, capture: true })
    }
    // Over an image's way to a message box, this would hide the box.
    for (const type of ['dragenter', 'dragover'] as const)
      on(type, ({ dataTransfer }) => setOver(!hasImages(dataTransfer!)))
    on('dragleave', ({ relatedTarget }) => relatedTarget === null && setOver(false))
    // A drag that ends over a row which has just gone tells the window nothing. During one, the pointer is not reported.
    window.addEventListener('pointermove', () => setOver(false), { signal: listening.signal })
    on('drop', ({ dataTransfer }) => {
      setOver(false)
      // An image is never a log, so one that has missed the box is still meant for it. A dialog's box comes last.
      const box = [...document.querySelectorAll('[data-takes-images]')].findLast((other) => other.checkVisibility())
      const { files } = dataTransfer!
      if (box && hasImages(dataTransfer!) && [...files].every(({ type }) => type.startsWith('image/')))
        return void box.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }))
      const paths = Array.from(files, (file) => bridge.pathOf(file))
      // What is dragged out of a mail or an archive may not be a file on disk.
      if (paths.includes('')) tell(t('imports.notOnDisk'))
      attempt(importFiles(paths.filter(Boolean)))
    })
    return () => listening.abort()
  }, [t])

  return (
    isOver && (
      <div className={styles.zone}>
        <FileDown />
        <strong>{t('imports.drop')}</strong>
        <span className="dim">{t('imports.dropHint')}</span>
      </div>
    )
  )
}
