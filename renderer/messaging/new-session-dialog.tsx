import { useId, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Setup } from '#shared/composing.ts'
import { DRAFTS } from '#shared/drafts.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Button } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { TextField } from '../ui/text-field.tsx'
import { attempt } from '../window/notices.ts'
import { closeOverlay } from '../window/overlays.ts'
import styles from './dialogs.module.css'
import { openWhenSent } from './open-when-sent.ts'
import { PromptBox } from './prompt-box.tsx'
import { DefaultNote } from './setup-controls.tsx'
import { useDraft } from './use-draft.ts'
import { useHasControls } from './use-link.ts'

export function NewSessionDialog(): ReactNode {
  const { t } = useTranslation()
  const listId = useId()
  const draft = useDraft(DRAFTS.newSession)
  const draftsFolder = useDraft(DRAFTS.newSessionFolder)
  const projects = useCall('projects', []).data ?? []
  const [chosen, setChosen] = useState<string>()
  const folder = chosen ?? ((draft.text && draftsFolder.text) || (projects[0] ?? ''))
  const draftsSetup = useDraft(DRAFTS.newSessionSetup)
  const [chosenSetup, setChosenSetup] = useState<Setup>()
  const setup = chosenSetup ?? (JSON.parse((draft.text && draftsSetup.text) || '{}') as Setup)
  const hasControls = useHasControls()
  // The latest project changes whenever another session is used, so the first keystroke settles the folder.
  function choose(path: string): void {
    setChosen(path)
    if (path !== draftsFolder.text) draftsFolder.write(path)
  }
  // The same goes for these, so that what was chosen for an earlier session is not taken over.
  function chooseSetup(change: Setup): void {
    const whole = { ...setup, ...change }
    setChosenSetup(whole)
    if (JSON.stringify(whole) !== draftsSetup.text) draftsSetup.write(JSON.stringify(whole))
  }
  function write(text: string): void {
    if (folder !== '') choose(folder)
    chooseSetup({})
    draft.write(text)
  }
  function start(text: string, name: string, asText: boolean): Promise<void> {
    choose(folder)
    chooseSetup({})
    return openWhenSent(api.startSession(folder, { text, setup, asText }, name), name)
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
      <PromptBox
        inDialog
        label={t('newSession.first')}
        action={t('newSession.start')}
        hint={hasControls ? <DefaultNote model={setup.model} /> : t('newSession.hint')}
        controls={setup}
        onChoose={chooseSetup}
        draft={{ ...draft, write }}
        send={start}
      />
    </Dialog>
  )
}
