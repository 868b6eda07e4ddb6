import { Pencil } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DRAFTS } from '#shared/drafts.ts'
import { api } from '../engine/api.ts'
import { IconButton } from '../ui/button.tsx'
import { Dialog } from '../ui/dialog.tsx'
import { attempt } from '../window/notices.ts'
import { closeOverlay, showOverlay, type Overlay } from '../window/overlays.ts'
import { openWhenSent } from './open-when-sent.ts'
import { PromptBox } from './prompt-box.tsx'
import { DefaultNote } from './setup-controls.tsx'
import { useDraft } from './use-draft.ts'
import { useHasControls } from './use-link.ts'

/** For a prompt that the user typed, in a session that is neither a subagent nor a side thread. */
export function EditButton({ sessionId, rowId }: { sessionId: string; rowId: number }): ReactNode {
  const { t } = useTranslation()
  const begin = async (): Promise<void> =>
    showOverlay({ kind: 'edit', sessionId, ...(await api.beginEdit(sessionId, rowId)) })
  return useHasControls() && <IconButton icon={Pencil} label={t('edit.title')} onPress={() => attempt(begin())} />
}

export function EditDialog({
  sessionId,
  index,
  isFirst,
  setup: present,
}: Extract<Overlay, { kind: 'edit' }>): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(DRAFTS.edit(sessionId, index))
  // Only what is chosen here is sent. The rest is what the parent has by then.
  const [setup, setSetup] = useState({})
  const shown = { ...present, ...setup }
  function close(): void {
    closeOverlay()
    if (!draft.isSending) attempt(api.endEdit(sessionId, index))
  }
  return (
    <Dialog wide title={t('edit.title')} onClose={close}>
      <PromptBox
        inDialog
        label={t('edit.prompt')}
        action={t(isFirst ? 'newSession.start' : 'edit.branch')}
        hint={
          <>
            {t(isFirst ? 'edit.first' : 'edit.later')} <span data-tone="unsure">{t('edit.files')}</span>{' '}
            <DefaultNote model={shown.model} />
          </>
        }
        draft={draft}
        controls={shown}
        onChoose={(change) => setSetup({ ...setup, ...change })}
        send={(text, name, asText) => openWhenSent(api.branch(sessionId, index, { text, setup, asText }, name), name)}
      />
    </Dialog>
  )
}
