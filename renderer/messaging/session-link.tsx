import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useCall } from '../engine/queries.ts'
import { openSession } from '../window/navigation.ts'

/** A session that is known only by DSH's id. */
export function SessionLink({ sessionId, knownAs }: { sessionId: string; knownAs?: string }): ReactNode {
  const { t } = useTranslation()
  const { key, title = knownAs } = useCall('sessionNamed', [sessionId]).data ?? {}
  if (key === undefined) return <span className="clip">{title ?? sessionId}</span>
  return (
    <button className="link clip" onClick={() => openSession(key)}>
      {title ?? t('untitled')}
    </button>
  )
}
