import { useCallback, type RefCallback } from 'react'
import { useSlot } from '../window/kept.ts'

/** The ref for an element whose scroll position belongs to the place. */
export function useKeptScroll(name: string): RefCallback<HTMLElement> {
  const slot = useSlot<number>(`${name} scroll`)
  return useCallback(
    (element: HTMLElement) => {
      // What was in the element comes back bit by bit, so the position is held until the user scrolls.
      let held: { wantedPx: number; reachedPx?: number } | undefined
      const hold = (): void => {
        if (!held) return
        element.scrollTop = held.wantedPx
        held.reachedPx = element.scrollTop
      }
      const onScroll = (): void => {
        if (element.scrollTop === held?.reachedPx) return
        held = undefined
        slot.set(element.scrollTop)
      }
      const unwatch = slot.watch((wantedPx = 0) => {
        held = { wantedPx }
        hold()
        if (wantedPx === 0) held = undefined
      })
      const changes = new MutationObserver(hold)
      changes.observe(element, { childList: true, subtree: true })
      const resizes = new ResizeObserver(hold)
      resizes.observe(element)
      element.addEventListener('scroll', onScroll)
      return () => {
        unwatch()
        changes.disconnect()
        resizes.disconnect()
        element.removeEventListener('scroll', onScroll)
      }
    },
    [slot],
  )
}
