import { useId, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { attempt } from '../frame/notices.ts'
import { closeOverlay } from '../frame/overlays.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/text-field.tsx'
import styles from './dialogs.module.css'
import { MessageBox } from './message-box.tsx'
import { openWhenSent } from './open-when-sent.ts'
import { useDraft } from './use-draft.ts'

export function NewSessionDialog(): ReactNode {
  const { t } = useTranslation()
  const listId = useId()
  const draft = useDraft('new session')
  const projects = useCall('projects', []).data ?? []
  const [chosen, setChosen] = useState<string>()
  const folder = chosen ?? projects[0] ?? ''
  return (
    <Dialog wide title={t('newSession.title')} onClose={closeOverlay}>
      <div className={styles.folder}>
        <TextField label={t('newSession.folder')} list={listId} value={folder} onChange={setChosen} />
        <Button onPress={() => attempt(api.pickFolder().then((path) => setChosen(path ?? chosen)))}>
          {t('settings.browse')}
        </Button>
        <datalist id={listId}>
          {projects.map((path) => (
            <option key={path} value={path} />
          ))}
        </datalist>
      </div>
      <MessageBox
        inDialog
        label={t('newSession.first')}
        action={t('newSession.start')}
        hint={t('newSession.hint')}
        draft={draft}
        send={(text, name) => openWhenSent(api.startSession(folder, text, name))}
      />
    </Dialog>
  )
}
