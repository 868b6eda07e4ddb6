import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import type { Problem } from '#shared/errors.ts'
import { ActionButton } from '../agents/action-button.tsx'
import { api } from '../engine/api.ts'
import { Refusal } from '../ui/refusal.tsx'
import { tell } from '../window/notices.ts'
import { closeWhenDone } from '../window/overlays.ts'
import styles from './landing.module.css'

const FOR_THE_AGENT = ['land-conflict', 'hook-failed', 'work-unfinished', 'work-unresolved'] as const

/** Why it did not land. What a hook printed keeps its lines. */
export function Obstacle({ problem }: { problem: Problem }): ReactNode {
  const { t } = useTranslation()
  if (problem.reason !== 'hook-failed') return <Refusal problem={problem} />
  return (
    <>
      <p role="alert" data-tone="failed">
        {t('landing.hookFailed', { name: problem.name })}
      </p>
      <pre className={`mono selectable ${styles.output}`}>{problem.detail}</pre>
    </>
  )
}

/** Hands an obstacle to the agent as a follow-up, if it is one that the agent can remove. */
export function AskAgent({ agent: { id, pane }, problem }: { agent: AgentRow; problem: Problem }): ReactNode {
  const { t } = useTranslation()
  const reason = FOR_THE_AGENT.find((one) => one === problem.reason)
  if (!reason) return null
  if (!pane?.hasAgent) return <span className="dim">{t('landing.resumeFirst')}</span>
  async function ask(): Promise<void> {
    const text = t(`landing.requests.${reason!}`, { name: problem.name, detail: problem.detail })
    await closeWhenDone(api.followUp(id, { text }, false))
    tell(t('landing.asked'))
  }
  return <ActionButton act={ask}>{t('landing.ask')}</ActionButton>
}
