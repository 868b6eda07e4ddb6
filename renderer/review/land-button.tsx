import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isActive, type AgentRow } from '#shared/agents.ts'
import { Button } from '../ui/button.tsx'
import { showOverlay } from '../window/overlays.ts'

/** `snapshot` is the state on screen, which is what lands. Without one there is nothing to land yet. */
export function LandButton({ agent, snapshot }: { agent: AgentRow; snapshot: string | undefined }): ReactNode {
  const { t } = useTranslation()
  const { id, from: branch, machine, worktree, status, waitsFor, landed } = agent
  if (branch === undefined || worktree !== 'present' || machine !== undefined) return null
  const isAtWork = isActive(status) && waitsFor !== 'answer'
  return (
    <Button
      primary={!landed?.isLastRound}
      isDisabled={snapshot === undefined || isAtWork}
      onPress={() => showOverlay({ kind: 'land', id, reviewed: snapshot! })}
    >
      {t('landing.open', { branch })}
    </Button>
  )
}
