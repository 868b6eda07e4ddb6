import { useEffect, useRef, useState, type RefObject } from 'react'

/** Longer than it takes to see that something has moved and to hold back a click. */
const SETTLE_MS = 700
/** No event tells that an element has moved. */
const LOOK_MS = 100

interface Place {
  onScreen: string
  /** Scrolling alone, which is the user's own doing, leaves this as it is. */
  inLayout: string
}

function placeOf(element: Element): Place {
  const { top, right, height } = element.getBoundingClientRect()
  const { scrollTop = 0, scrollHeight = 0 } = element.closest('.scroll') ?? {}
  return {
    onScreen: [top, right, height].join(),
    inLayout: [Math.round(top + scrollTop), right, height, scrollHeight].join(),
  }
}

export interface Steadiness<T> {
  ref: RefObject<T | null>
  isSteady: boolean
  /** Measures afresh, for the moment of a click. */
  isSteadyNow: () => boolean
}

/** Whether an element has kept its place and its `content` for a moment. If not, a click may be meant for another. */
export function useSteady<T extends Element>(content?: unknown): Steadiness<T> {
  const ref = useRef<T>(null)
  const last = useRef<Place & { content: unknown; since: number }>(undefined)
  const [isSteady, setSteady] = useState(false)

  function isSteadyNow(): boolean {
    if (!ref.current) return false
    const [before, place, now] = [last.current, placeOf(ref.current), performance.now()]
    const isSame =
      before && before.content === content && (before.onScreen === place.onScreen || before.inLayout === place.inLayout)
    last.current = { ...place, content, since: isSame ? before.since : now }
    const hasSettled = now - last.current.since >= SETTLE_MS
    setSteady(hasSettled)
    return hasSettled
  }

  useEffect(() => {
    isSteadyNow()
    const timer = setInterval(isSteadyNow, LOOK_MS)
    return () => clearInterval(timer)
  })
  return { ref, isSteady, isSteadyNow }
}
