import type { ReactNode } from 'react'
import { ToggleButton, ToggleButtonGroup } from 'react-aria-components'
import { useTranslation } from 'react-i18next'
import type { AgentRow } from '#shared/agents.ts'
import { letterOf } from '#shared/attempts.ts'
import { joined } from '../locales/format.ts'
import styles from './attempts.module.css'
import { CheckWord, Measures, useWarnings } from './evidence-words.tsx'
import { useEvidence } from './evidence.ts'
import { AgentStatus, errorText } from './status.tsx'
import { useFleet } from './store.ts'

/** The task and those that were started with it, in the order of their letters. */
export function useAttempts(agent: AgentRow): AgentRow[] {
  const agents = useFleet()?.agents ?? []
  if (!agent.attempt) return [agent]
  const members = agents.filter(({ attempt }) => attempt?.group === agent.attempt!.group)
  return members.toSorted((a, b) => a.attempt!.index - b.attempt!.index)
}

/** A task beside its other attempts, if it has any, each with its evidence. They wrap where there is no room. */
export function Attempts({ agent, onPick }: { agent: AgentRow; onPick: (id: string) => void }): ReactNode {
  const { t } = useTranslation()
  return (
    <ToggleButtonGroup
      className={styles.attempts}
      aria-label={t('attempts.title')}
      disallowEmptySelection
      selectedKeys={[agent.id]}
      onSelectionChange={([id]) => onPick(id as string)}
    >
      {useAttempts(agent).map((attempt) => (
        <Card key={attempt.id} agent={attempt} />
      ))}
    </ToggleButtonGroup>
  )
}

function Card({ agent }: { agent: AgentRow }): ReactNode {
  const { id, attempt, kind, model, status, group, summary } = agent
  const evidence = useEvidence(agent)
  const warnings = useWarnings(agent, evidence)
  const { check, checkState } = evidence
  const who = joined(kind, model)
  const failure = checkState === 'failed' || checkState === 'not-run' ? check?.line : undefined
  const notes = [
    ...[errorText(agent), failure].flatMap((text) => (text ? { text, tone: 'failed' } : [])),
    ...warnings.map((text) => ({ text, tone: 'unsure' })),
  ]
  const [first = { text: group === 'working' ? undefined : summary, tone: 'benign' }] = notes
  return (
    <ToggleButton id={id} className={styles.card}>
      <span className={styles.head}>
        <span className="clip" title={who}>
          {attempt && <b>{letterOf(attempt)} </b>}
          {who}
        </span>
        {(status !== 'completed' || !check || agent.landed?.isLastRound) && <AgentStatus agent={agent} />}
        {checkState !== 'not-yet' && <CheckWord evidence={evidence} />}
      </span>
      <Measures agent={agent} evidence={evidence} />
      <span className={styles.head} title={notes.map(({ text }) => text).join('\n') || first.text}>
        <span className={`clip ${failure && first.text === failure ? 'mono' : ''}`} data-tone={first.tone}>
          {first.text}
        </span>
        {notes.length > 1 && <span data-tone="unsure">+{notes.length - 1}</span>}
      </span>
    </ToggleButton>
  )
}
