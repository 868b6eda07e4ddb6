import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import styles from './dialogs.module.css'
import { permissionOption } from './setup-controls.tsx'

/** Asks before a session is allowed more. Cancel has the keyboard, so that a second Enter allows nothing. */
export function useWidening(): { dialog: ReactNode; ask: (permission: string, allow: () => void) => void } {
  const { t } = useTranslation()
  const [asked, setAsked] = useState<{ permission: string; allow: () => void }>()
  const close = (): void => setAsked(undefined)
  const option = asked && permissionOption(t, asked.permission)
  const dialog = option && (
    <Dialog title={t('setup.widen', { name: option.name })} onClose={close}>
      <p>{option.description ?? t('setup.ownPreset')}</p>
      <footer className={styles.buttons}>
        <Button autoFocus onPress={close}>
          {t('setup.keep')}
        </Button>
        <Button
          primary
          onPress={() => {
            close()
            asked.allow()
          }}
        >
          {t('setup.allow')}
        </Button>
      </footer>
    </Dialog>
  )
  return { dialog, ask: (permission, allow) => setAsked({ permission, allow }) }
}
