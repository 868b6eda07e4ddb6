import type { Virtualizer } from '@tanstack/react-virtual'
import { useEffectEvent, useLayoutEffect, useRef, useState } from 'react'
import { useSlot } from '../window/kept.ts'

const NEAR_END_PX = 40

/** A row and how far into it, since a row that is out of view has no known height. Or the end of a list that grows. */
type Position = { index: number; offsetPx: number } | 'tail'

interface Options {
  name: string
  virtualizer: Virtualizer<HTMLDivElement, Element>
  /** The index of the first row of the part that shows. */
  base: number
  showPartOf: (index: number) => void
  follows: boolean
  startsAtEnd: boolean
}

/** Keeps a virtual list at its tail while it follows, and brings it back to where it was in this place. */
export function useListPosition({ name, virtualizer, base, showPartOf, follows, startsAtEnd }: Options): {
  onScroll: () => void
  /** Brings a row into view, and keeps it there while the rows around it take their true heights. */
  show: (index: number, align: 'auto' | 'center' | 'start', intoPx?: number) => void
  toEnd: () => void
  /** Keeps what is in view where it is, although the list is about to grow. */
  stay: () => void
  /** Whether there is more below than shows. */
  hasMore: boolean
} {
  const slot = useSlot<Position>(`${name} scroll`)
  const scroll = useRef({ atEnd: startsAtEnd, topPx: 0, heightPx: 0, roomPx: 0, follows: false, stays: false })
  // Rows are loaded and measured bit by bit, so a position that was gone to is held until the user scrolls.
  const held = useRef<Position>(undefined)
  const [hasMore, setHasMore] = useState(false)
  const [, setRestored] = useState<object>()

  function goTo(position: Position | undefined): void {
    held.current = position ?? (startsAtEnd ? 'tail' : { index: 0, offsetPx: 0 })
    scroll.current.atEnd = held.current === 'tail'
    showPartOf(held.current === 'tail' ? Infinity : held.current.index)
    setRestored({})
  }
  const restore = useEffectEvent(goTo)
  useLayoutEffect(() => {
    let isFirst = true
    return slot.watch((position) => {
      if (position !== undefined || !isFirst) restore(position)
      isFirst = false
    })
  }, [slot])

  const heightPx = virtualizer.getTotalSize()
  useLayoutEffect(() => {
    const { scrollElement: element, measurementsCache: rows, options } = virtualizer
    if (!element || options.count === 0) return
    const hasChanged = heightPx !== scroll.current.heightPx || follows !== scroll.current.follows
    const isFollowing = follows && scroll.current.atEnd
    const goesToEnd = held.current === 'tail' || (isFollowing && hasChanged)
    if (isFollowing) held.current = undefined
    if (goesToEnd) element.scrollTo({ top: element.scrollHeight })
    else if (typeof held.current === 'object') {
      const row = rows[Math.max(0, Math.min(held.current.index - base, options.count - 1))]!
      // Until it is measured a tall row counts as a short one, and must not be scrolled past.
      const top = row.start + Math.min(held.current.offsetPx, row.size - 1)
      if (Math.abs(top - element.scrollTop) >= 1) element.scrollTo({ top })
    }
    if (hasChanged && !isFollowing && (!startsAtEnd || scroll.current.stays))
      scroll.current.atEnd = held.current === 'tail' || isNearEnd(element)
    if (hasChanged) scroll.current.stays = false
    if (held.current) scroll.current.topPx = element.scrollTop
    Object.assign(scroll.current, { heightPx, follows })
    if (isFollowing && slot.get() !== 'tail') slot.set('tail')
    noteDistance(element)
  })

  // What stands under the list can grow, and would cover its end.
  const onResize = useEffectEvent((element: Element) => {
    scroll.current.roomPx = element.clientHeight
    if (follows && scroll.current.atEnd) element.scrollTo({ top: element.scrollHeight })
  })
  const { scrollElement } = virtualizer
  useLayoutEffect(() => {
    if (!scrollElement) return undefined
    const observer = new ResizeObserver(() => onResize(scrollElement))
    observer.observe(scrollElement)
    return () => observer.disconnect()
  }, [scrollElement])

  function noteDistance(element: Element): void {
    const isAway = !isNearEnd(element) && !(follows && scroll.current.atEnd)
    if (isAway !== hasMore) setHasMore(isAway)
  }

  function onScroll(): void {
    const element = virtualizer.scrollElement!
    const { atEnd, topPx, roomPx, heightPx: drawnPx } = scroll.current
    const isOurs = element.scrollTop === topPx || virtualizer.getTotalSize() !== drawnPx
    if (held.current && isOurs) return
    held.current = undefined
    // A list also scrolls up when its rows shrink, and may have lost room before it hears of that.
    const hasLeft = element.scrollTop < topPx && element.clientHeight === roomPx
    scroll.current.atEnd = isNearEnd(element) || (atEnd && !hasLeft)
    scroll.current.topPx = element.scrollTop
    const row = virtualizer.getVirtualItemForOffset(element.scrollTop)
    if (follows && scroll.current.atEnd) slot.set('tail')
    else if (row) slot.set({ index: base + row.index, offsetPx: element.scrollTop - row.start })
    noteDistance(element)
  }

  function show(index: number, align: 'auto' | 'center' | 'start', intoPx = 0): void {
    const element = virtualizer.scrollElement!
    const top = virtualizer.getOffsetForIndex(index - base, align)![0] + intoPx
    element.scrollTo({ top })
    held.current = { index, offsetPx: top - virtualizer.measurementsCache[index - base]!.start }
    Object.assign(scroll.current, { atEnd: isNearEnd(element), topPx: element.scrollTop })
    slot.set(follows && scroll.current.atEnd ? 'tail' : held.current)
  }

  function toEnd(): void {
    goTo('tail')
    slot.set('tail')
  }

  function stay(): void {
    const { scrollTop } = virtualizer.scrollElement!
    const row = virtualizer.getVirtualItemForOffset(scrollTop)
    if (!row) return
    held.current = { index: base + row.index, offsetPx: scrollTop - row.start }
    Object.assign(scroll.current, { atEnd: false, stays: true })
    slot.set(held.current)
  }

  return { onScroll, show, toEnd, stay, hasMore }
}

function isNearEnd({ scrollHeight, scrollTop, clientHeight }: Element): boolean {
  return scrollHeight - scrollTop - clientHeight < NEAR_END_PX
}
