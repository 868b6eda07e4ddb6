import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { isActive, type AgentRow } from '#shared/agents.ts'
import type { Presence } from '#shared/messaging.ts'
import { workIdOf, type Origin } from '#shared/origin.ts'
import { useCall } from '../engine/queries.ts'
import styles from './presence.module.css'

const TONES: Record<Presence, string> = {
  running: 'busy',
  waiting: 'unsure',
  live: 'ok',
  cold: 'benign',
  idle: 'benign',
}

/** With herdr out of reach there is no pane, and nothing shows that the agent still works. */
export function presenceOfTask({ status, pane }: AgentRow): Presence | undefined {
  if (!pane?.hasAgent || !isActive(status)) return undefined
  return status === 'blocked' ? 'waiting' : 'running'
}

/** What the running DSH says of a session, or herdr of a task's. */
export function usePresence(session: { id: string | undefined; origin: Origin } | undefined): Presence | undefined {
  const id = session && workIdOf(session)
  const isTask = session?.origin.kind === 'task'
  const { data: link } = useCall('link', [])
  const task = useCall('fleet', isTask ? [] : undefined).data?.agents.find((agent) => agent.id === id)
  if (isTask) return task && presenceOfTask(task)
  if (!link || link.problem || id === undefined) return undefined
  return Object.hasOwn(link.presences, id) ? link.presences[id] : link.others
}

export { isAtWork } from '#shared/messaging.ts'

export function Dot({ tone, hollow, children }: { tone: string; hollow?: boolean; children: ReactNode }): ReactNode {
  return (
    <span className={styles.dot} data-tone={tone} data-hollow={hollow || undefined}>
      {children}
    </span>
  )
}

export function PresenceWord({ presence }: { presence: Presence }): ReactNode {
  const { t } = useTranslation()
  return (
    <Dot tone={TONES[presence]} hollow={TONES[presence] === 'benign'}>
      {t(`presences.${presence}`)}
    </Dot>
  )
}
