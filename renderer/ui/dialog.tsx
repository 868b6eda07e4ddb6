import { X } from 'lucide-react'
import type { ReactNode } from 'react'
import { Dialog as AriaDialog, Heading, Modal, ModalOverlay } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import { IconButton } from './button.tsx'
import styles from './dialog.module.css'

interface Props {
  title: string
  /** Wider, and without a heading. */
  bare?: boolean
  wide?: boolean | 'very'
  onClose: () => void
  children: ReactNode
}

export function Dialog({ title, bare, wide, onClose, children }: Props): ReactNode {
  const { t } = useTranslation()
  return (
    <ModalOverlay className={styles.overlay} isOpen isDismissable onOpenChange={onClose}>
      <Modal className={bare ? styles.bare : styles.modal} data-wide={wide}>
        <AriaDialog aria-label={title}>
          {!bare && (
            <header>
              <Heading slot="title">{title}</Heading>
              <IconButton icon={X} label={t('close')} onPress={onClose} />
            </header>
          )}
          {children}
        </AriaDialog>
      </Modal>
    </ModalOverlay>
  )
}
