import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { DRAFTS } from '#shared/drafts.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { Dialog } from '../ui/dialog.tsx'
import { closeOverlay, type Overlay } from '../window/overlays.ts'
import { MessageBox } from './message-box.tsx'
import { openWhenSent } from './open-when-sent.ts'
import { useDraft } from './use-draft.ts'

export function AsideDialog({ sessionId, turn }: Extract<Overlay, { kind: 'aside' }>): ReactNode {
  const { t } = useTranslation()
  const draft = useDraft(DRAFTS.aside(sessionId))
  const refusal = useCall('asideRefusal', turn === undefined ? [sessionId] : undefined).data ?? undefined
  return (
    <Dialog wide title={turn === undefined ? t('aside.title') : t('aside.fromTurn', { turn })} onClose={closeOverlay}>
      <MessageBox
        inDialog
        label={t('aside.question')}
        action={t('aside.ask')}
        hint={t('aside.hint')}
        refusal={refusal}
        draft={draft}
        send={(text, name) => openWhenSent(api.askAside(sessionId, text, turn, name), name)}
      />
    </Dialog>
  )
}
