import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Presence } from '#shared/messaging.ts'
import { useCall } from '../engine/queries.ts'
import { Dot, isAtWork, presenceOfTask } from './presence.tsx'

/** Jobs and subagents run only while DSH has their session loaded, and then also between its turns. */
export function isLoaded(presence: Presence | undefined): boolean {
  return presence === 'live' || isAtWork(presence)
}

export function useLoadedSessions(): string[] {
  const { presences = {} } = useCall('link', []).data ?? {}
  const { agents = [] } = useCall('fleet', []).data ?? {}
  const tasks = agents.filter((agent) => isLoaded(presenceOfTask(agent))).map(({ id }) => id)
  return [...Object.keys(presences).filter((id) => isLoaded(presences[id])), ...tasks]
}

/** Stands for "idle" while a session's turn is over and its work is not. */
export function InBackground(): ReactNode {
  const { t } = useTranslation()
  return <Dot tone="busy">{t('list.inBackground')}</Dot>
}
