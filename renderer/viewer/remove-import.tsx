import { Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '../engine/api.ts'
import { refresh, useCall } from '../engine/queries.ts'
import { Button, IconButton } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { openSession } from '../window/navigation.ts'
import { attempt } from '../window/notices.ts'
import styles from './remove-import.module.css'

function Confirm({ sessionKey, onClose }: { sessionKey: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const details = useCall('importDetails', [sessionKey]).data
  const { name = t('imports.thisFile'), path, original, sessions } = details ?? {}
  const { total = 1, items = [] } = sessions ?? {}

  function remove(): void {
    openSession(undefined)
    attempt(api.removeImport(sessionKey).finally(() => refresh('overview')))
  }

  return (
    <Dialog title={t('imports.removeTitle')} onClose={onClose}>
      <p className={styles.hint}>{t('imports.removeHint', { name, count: total })}</p>
      <ul className={`scroll ${styles.sessions}`} tabIndex={0} aria-label={t('imports.sessions')}>
        {items.map(({ key, title, kind }) => (
          <li key={key}>
            <span className="clip">{title ?? t('untitled')}</span>
            {kind !== 'session' && <span className="dim">{t(`kinds.${kind}`)}</span>}
          </li>
        ))}
        {details && total > items.length && (
          <li className="dim">{t('imports.more', { count: total - items.length })}</li>
        )}
      </ul>
      {original && original !== 'same' && path !== undefined ? (
        <p className={styles.hint} data-tone="unsure">
          {t(`imports.onlyCopy.${original}`, { path })}
        </p>
      ) : (
        <p className={styles.hint}>{t('imports.untouched')}</p>
      )}
      <div className={styles.actions}>
        <Button onPress={onClose}>{t('cancel')}</Button>
        <Button primary onPress={remove}>
          {t('imports.confirmRemove')}
        </Button>
      </div>
    </Dialog>
  )
}

/** Our copy may be the only one left, so it asks first. */
export function RemoveImport({ sessionKey }: { sessionKey: string }): ReactNode {
  const { t } = useTranslation()
  const [isAsking, setAsking] = useState(false)
  return (
    <>
      <IconButton icon={Trash2} label={t('imports.remove')} onPress={() => setAsking(true)} />
      {isAsking && <Confirm sessionKey={sessionKey} onClose={() => setAsking(false)} />}
    </>
  )
}
