import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import type { Presence } from '#shared/messaging.ts'
import { can, type Origin } from '#shared/origin.ts'
import { useCall } from '../engine/queries.ts'
import styles from './presence.module.css'

const TONES: Record<Presence, string> = {
  running: 'busy',
  waiting: 'unsure',
  live: 'ok',
  cold: 'benign',
  idle: 'benign',
}

/** What the running DSH says of a session. A copy has its original's id, and is never taken for it. */
export function usePresence(session: { id: string | undefined; origin: Origin } | undefined): Presence | undefined {
  const id = session && can(session, 'message') ? session.id : undefined
  const { data: link } = useCall('link', [])
  if (!link || link.problem || id === undefined) return undefined
  return Object.hasOwn(link.presences, id) ? link.presences[id] : link.others
}

export function isAtWork(presence: Presence | undefined): presence is 'running' | 'waiting' {
  return presence === 'running' || presence === 'waiting'
}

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
