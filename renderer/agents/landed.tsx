import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { shortId, type Landed } from '#shared/landing.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { problemText } from '../locales/words.ts'
import { Button } from '../ui/button.tsx'
import { tell } from '../window/notices.ts'
import { closeWhenDone, showOverlay } from '../window/overlays.ts'
import { ActionButton } from './action-button.tsx'

export function LandedText({ landed: { branch, commit } }: { landed: Landed }): ReactNode {
  const { t } = useTranslation()
  return t('landing.landed', { branch, commit: shortId(commit) })
}

export function UndoButton({ id }: { id: string }): ReactNode {
  const { t } = useTranslation()
  async function undo(): Promise<void> {
    const { branch } = await closeWhenDone(api.undoLanding(id))
    tell(t('landing.undone', { branch }))
  }
  return <ActionButton act={undo}>{t('landing.undo')}</ActionButton>
}

/** That a task's work was landed, or that landing it was cut short, with what can be done about it. */
export function LandingNote({ agent, className }: { agent: AgentRow; className: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { id, landed, isLandingCutShort, isBranchRemoved } = agent
  const { data: whyNot } = useCall('whyNoUndo', landed ? [id] : undefined)
  if (isLandingCutShort)
    return (
      <div className={className}>
        <p data-tone="unsure">{t('landing.cutShort')}</p>
        <ActionButton act={() => api.mendLanding(id).then(() => tell(t('landing.mended')))}>
          {t('landing.mend')}
        </ActionButton>
      </div>
    )
  if (!landed) return null
  return (
    <div className={className}>
      <p className="selectable">
        <LandedText landed={landed} /> {whyNot && <span className="dim">{problemText(whyNot).message}</span>}
      </p>
      {whyNot === null && <UndoButton key={id} id={id} />}
      {!isBranchRemoved && (
        <Button onPress={() => showOverlay({ kind: 'clean-up', id })}>{t('landing.cleanUp.open')}</Button>
      )}
    </div>
  )
}
