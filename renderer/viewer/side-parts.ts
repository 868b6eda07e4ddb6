import { useCall } from '../engine/queries.ts'
import { followMedia } from '../window/media.ts'
import { useRemembered } from '../window/remembered.ts'
import { useViewing } from '../window/viewing.ts'

const useIsLow = followMedia('(height < 640px)')
const useIsNarrow = followMedia('(width < 1000px)')

export interface SidePart {
  isShown: boolean
  toggle: () => void
}

/** They start folded beside the conversation and in a small window, and each of these cases has a choice of its own. */
export function useSideParts(): { timeline: SidePart; inspector: SidePart & { pin: () => void } } {
  const { key, tab, rowId, inspects, set } = useViewing()
  const [isLow, isNarrow, isTalk] = [useIsLow(), useIsNarrow(), tab === 'conversation']
  const beside = isTalk ? 'conversation' : 'steps'
  const [hasTimeline, setTimeline] = useRemembered(`timeline, ${beside}${isLow ? ', small' : ''}`, !isTalk && !isLow)
  const [isPinned, setPinned] = useRemembered(`inspector, ${beside}${isNarrow ? ', small' : ''}`, !isTalk && !isNarrow)
  // A message shows whole in the conversation. Anything else that is selected needs the inspector.
  const kind = useCall('detail', isTalk && rowId !== undefined ? [key, rowId] : undefined).data?.row.kind
  const isStep = kind === 'call' || kind === 'thinking' || kind === 'context' || kind === 'error' || kind === 'note'
  const isNeeded = rowId !== undefined && (!isTalk || isStep || inspects === rowId)
  const isShown = isPinned || isNeeded
  return {
    timeline: { isShown: hasTimeline, toggle: () => setTimeline(!hasTimeline) },
    inspector: {
      isShown,
      pin: () => setPinned(true),
      toggle() {
        setPinned(!isShown)
        if (isNeeded) set({ rowId: undefined })
      },
    },
  }
}
