import type { ReactNode } from 'react'
import type { AgentRow } from '#shared/agents.ts'
import { useCall } from '../engine/queries.ts'
import { TurnConcerns } from '../messaging/turn-concerns.tsx'
import { useTranscriptKey } from './evidence.ts'
import styles from './task.module.css'

/** The doubts about a task's work, from its transcript. */
export function TaskConcerns({ agent }: { agent: AgentRow }): ReactNode {
  const { id, kind, name, machine } = agent
  const key = useTranscriptKey(agent)
  const { concerns = [], borneOut = [] } = useCall('concerns', key === undefined ? undefined : [key]).data ?? {}
  // A tick of an earlier round says nothing of this result.
  const shown = new Set<object>([
    ...concerns.filter(({ isSettled }) => !isSettled),
    ...borneOut.filter(({ inLastTurn }) => inLastTurn),
  ])
  if (key === undefined || shown.size === 0) return null
  const origin = { kind: 'task', agent: kind ?? '', taskId: id, name, machine, isCurrent: true } as const
  return (
    <div className={styles.none}>
      <TurnConcerns session={{ key, id: undefined, kind: 'session', origin }} where={(anchor) => shown.has(anchor)} />
    </div>
  )
}
