import { useEffect, useEffectEvent } from 'react'
import type { Problem } from '#shared/errors.ts'
import { useCall } from '../engine/queries.ts'

/** Whether a DSH is connected that has commands, choices and images. */
export function useHasControls(): boolean {
  const { protocol, problem } = useCall('link', []).data ?? {}
  return protocol === 'slash' && !problem
}

/** Takes away a refusal that only said what was wrong with the link, once that is over. */
export function useUntilLinkIsBack(refusal: Problem | undefined, forget: () => void): void {
  const isUp = useCall('link', []).data?.problem === undefined
  const onBack = useEffectEvent(() => {
    // That DSH may or may not have done something stays true.
    if (refusal?.reason.startsWith('dsh-') && refusal.reason !== 'dsh-no-reply') forget()
  })
  useEffect(() => {
    if (isUp) onBack()
  }, [isUp])
}
