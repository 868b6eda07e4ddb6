import { useState } from 'react'
import type { Controls, Setup } from '#shared/composing.ts'
import { api } from '../engine/api.ts'
import { refetch, useCall } from '../engine/queries.ts'
import { useHasControls } from './use-link.ts'

/** How a session works. A choice shows at once, so that the next one starts from it, and goes again if it is refused. */
export function useControls(
  key: string,
  sessionId: string,
): { controls: Controls | undefined; choose: (change: Setup) => Promise<void> } {
  const known = useCall('controls', useHasControls() ? [key, sessionId] : undefined).data
  const [changes, setChanges] = useState<Setup[]>([])
  async function choose(change: Setup): Promise<void> {
    setChanges((others) => [...others, change])
    try {
      await api.choose(sessionId, change)
      await refetch('controls')
    } finally {
      setChanges((others) => others.filter((other) => other !== change))
    }
  }
  return {
    controls: known && changes.reduce<Controls>((all, change) => Object.assign(all, change), { ...known }),
    choose,
  }
}
