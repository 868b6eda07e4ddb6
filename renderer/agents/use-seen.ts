import { useEffect } from 'react'
import type { AgentRow } from '#shared/agents.ts'
import { api } from '../engine/api.ts'
import { attempt } from '../window/notices.ts'

/** Takes a finished task for seen while it shows. A window in the background has shown nobody anything. */
export function useSeen({ id, unseen }: AgentRow): void {
  useEffect(() => {
    const see = (): void => {
      if (unseen && document.hasFocus()) attempt(api.markSeen(id))
    }
    see()
    window.addEventListener('focus', see)
    return () => window.removeEventListener('focus', see)
  }, [id, unseen])
}
