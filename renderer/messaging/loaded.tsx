import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Presence } from '#shared/messaging.ts'
import { useCall } from '../engine/queries.ts'
import { Dot, isAtWork, presenceOfTask } from './presence.tsx'

/** Jobs and subagents run only while DSH has their session loaded, and then also between its turns. */
export function isLoaded(presence: Presence | undefined): boolean {
  return presence === 'live' || isAtWork(presence)
}

/** Of DSH's sessions and herdr's tasks together, for those that are more than cold. */
export function usePresences(): Record<string, Presence> {
  const { presences } = useCall('link', []).data ?? {}
  const { agents = [] } = useCall('fleet', []).data ?? {}
  const tasks = agents.map((agent) => [agent.id, presenceOfTask(agent)]).filter(([, presence]) => presence)
  return { ...presences, ...(Object.fromEntries(tasks) as Record<string, Presence>) }
}

export function useLoadedSessions(): string[] {
  return Object.entries(usePresences()).flatMap(([id, presence]) => (isLoaded(presence) ? [id] : []))
}

/** Stands for "idle" while a session's turn is over and its work is not. */
export function InBackground(): ReactNode {
  const { t } = useTranslation()
  return <Dot tone="busy">{t('list.inBackground')}</Dot>
}
