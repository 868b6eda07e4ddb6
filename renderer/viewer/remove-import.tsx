import { Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '../engine/api.ts'
import { refresh } from '../engine/queries.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { openSession } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import styles from './remove-import.module.css'

/** Our copy may be the only one left, so it asks first. */
export function RemoveImport({ sessionKey, name }: { sessionKey: string; name?: string }): ReactNode {
  const { t } = useTranslation()
  const [isAsking, setAsking] = useState(false)

  function remove(): void {
    openSession(undefined)
    attempt(api.removeImport(sessionKey).finally(() => refresh('overview')))
  }

  return (
    <>
      <IconButton icon={Trash2} label={t('imports.remove')} onPress={() => setAsking(true)} />
      {isAsking && (
        <Dialog title={t('imports.removeTitle')} onClose={() => setAsking(false)}>
          <p className={styles.hint}>{t('imports.removeHint', { name: name ?? t('imports.thisFile') })}</p>
          <div className={styles.actions}>
            <Button onPress={() => setAsking(false)}>{t('cancel')}</Button>
            <Button primary onPress={remove}>
              {t('imports.confirmRemove')}
            </Button>
          </div>
        </Dialog>
      )}
    </>
  )
}
