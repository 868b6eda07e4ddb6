import type { ReactNode } from 'react'
import { useCall } from '../engine/queries.ts'
import { openSession } from '../frame/navigation.ts'

/** A session that is known only by DSH's id. */
export function SessionLink({ sessionId }: { sessionId: string }): ReactNode {
  const { key, title = sessionId } = useCall('sessionNamed', [sessionId]).data ?? {}
  if (key === undefined) return <span className="clip">{title}</span>
  return (
    <button className="link clip" onClick={() => openSession(key)}>
      {title}
    </button>
  )
}
