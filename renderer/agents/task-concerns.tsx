import { useEffect, useState, type ReactNode } from 'react'
import type { AgentRow } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { useCall } from '../engine/queries.ts'
import { TurnConcerns } from '../messaging/turn-concerns.tsx'
import styles from './task.module.css'

/** The doubts about a task's work, from its transcript. */
export function TaskConcerns({ agent: { id, status, kind, name, machine } }: { agent: AgentRow }): ReactNode {
  const [key, setKey] = useState<string>()
  // Asking for the key also fetches what a transcript on another machine has gained.
  useEffect(() => {
    let isWanted = true
    // The Transcript tab says why one cannot be read.
    api.transcriptKey(id).then(
      (found) => isWanted && setKey(found),
      () => {},
    )
    return () => void (isWanted = false)
  }, [id, status])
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
