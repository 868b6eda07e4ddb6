import { useId, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DRAFTS } from '#shared/drafts.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/text-field.tsx'
import { attempt } from '../window/notices.ts'
import { closeOverlay } from '../window/overlays.ts'
import styles from './dialogs.module.css'
import { MessageBox } from './message-box.tsx'
import { openWhenSent } from './open-when-sent.ts'
import { useDraft } from './use-draft.ts'

export function NewSessionDialog(): ReactNode {
  const { t } = useTranslation()
  const listId = useId()
  const draft = useDraft(DRAFTS.newSession)
  const draftsFolder = useDraft(DRAFTS.newSessionFolder)
  const projects = useCall('projects', []).data ?? []
  const [chosen, setChosen] = useState<string>()
  const folder = chosen ?? ((draft.text && draftsFolder.text) || (projects[0] ?? ''))
  // The latest project changes whenever another session is used, so the first keystroke settles the folder.
  function choose(path: string): void {
    setChosen(path)
    if (path !== draftsFolder.text) draftsFolder.write(path)
  }
  function write(text: string): void {
    if (folder !== '') choose(folder)
    draft.write(text)
  }
  function start(text: string, name: string): Promise<void> {
    choose(folder)
    return openWhenSent(api.startSession(folder, text, name), name)
  }
  return (
    <Dialog wide title={t('newSession.title')} onClose={closeOverlay}>
      <div className={styles.folder}>
        <TextField label={t('newSession.folder')} list={listId} value={folder} onChange={choose} />
        <Button onPress={() => attempt(api.pickFolder().then((path) => choose(path ?? folder)))}>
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
        draft={{ ...draft, write }}
        send={start}
      />
    </Dialog>
  )
}
