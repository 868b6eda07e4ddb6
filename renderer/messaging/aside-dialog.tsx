import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '../engine/api.ts'
import { closeOverlay, type Overlay } from '../frame/overlays.ts'
import { Dialog } from '../ui/dialog.tsx'
import { MessageBox } from './message-box.tsx'
import { openWhenSent } from './open-when-sent.ts'
import { useDraft } from './use-draft.ts'

export function AsideDialog({ sessionId, turn }: Extract<Overlay, { kind: 'aside' }>): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(`aside ${sessionId}`)
  return (
    <Dialog wide title={turn ? t('aside.fromTurn', { turn: turn.number }) : t('aside.title')} onClose={closeOverlay}>
      <MessageBox
        inDialog
        label={t('aside.question')}
        action={t('aside.ask')}
        hint={t('aside.hint')}
        draft={draft}
        send={(text, name) => openWhenSent(api.askAside(sessionId, text, turn?.endSeq, name))}
      />
    </Dialog>
  )
}
