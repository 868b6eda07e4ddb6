import { useEffect, useEffectEvent, useRef, useState, type ComponentProps, type RefObject } from 'react'
import type { Bar } from '#shared/session.ts'
import { useKeys } from '../ui/use-keys.ts'
import { centred, LABEL_PX, zoomed, type Geometry, type Range } from './geometry.ts'

const DRAG_PX = 4
const KEY_ZOOM = 1.6
const KEY_PAN = 0.2
const WHEEL_ZOOM_PER_PX = 0.003

interface Options {
  canvas: RefObject<HTMLCanvasElement | null>
  geometry: Geometry
  onRange: (range: Range) => void
  onPick: (bar: Bar) => void
  onOpen: (bar: Bar) => void
}

/** The pointer, the wheel and the keys that move the timeline. */
export function useGestures({ canvas, geometry, onRange, onPick, onOpen }: Options): {
  handlers: ComponentProps<'canvas'>
  hover: { bar: Bar; x: number; y: number } | undefined
} {
  const { range, timeline, plotWidth, minimapY } = geometry
  const span = range[1] - range[0]
  const drag = useRef<{ x: number; range: Range; onMinimap: boolean; moved: boolean }>(undefined)
  const [pointer, setPointer] = useState<{ x: number; y: number }>()
  const shifted = ([from, to]: Range, by: number): Range => [from + by, to + by]
  const toMinimap = (x: number): void => onRange(centred(range, ((x - LABEL_PX) / plotWidth) * timeline.length))

  const selectedAt = timeline.selected?.from
  const focus =
    selectedAt !== undefined && selectedAt >= range[0] && selectedAt <= range[1] ? selectedAt : range[0] + span / 2
  useKeys({
    w: () => onRange(zoomed(range, focus, 1 / KEY_ZOOM)),
    s: () => onRange(zoomed(range, focus, KEY_ZOOM)),
    a: () => onRange(shifted(range, -span * KEY_PAN)),
    d: () => onRange(shifted(range, span * KEY_PAN)),
    f: () => onRange([0, timeline.length]),
  })

  // React's wheel listeners are passive, and could not keep Ctrl+wheel from zooming the page.
  const onWheel = useEffectEvent((event: WheelEvent) => {
    event.preventDefault()
    const { ctrlKey, metaKey, deltaX, deltaY, offsetX } = event
    if (ctrlKey || metaKey)
      onRange(zoomed(range, geometry.at(Math.max(LABEL_PX, offsetX)), Math.exp(deltaY * WHEEL_ZOOM_PER_PX)))
    else onRange(shifted(range, ((deltaX || deltaY) / plotWidth) * span))
  })
  useEffect(() => {
    const element = canvas.current!
    element.addEventListener('wheel', onWheel, { passive: false })
    return () => element.removeEventListener('wheel', onWheel)
  }, [canvas])

  const handlers: ComponentProps<'canvas'> = {
    onPointerDown({ nativeEvent: { offsetX: x, offsetY: y }, currentTarget, pointerId, button }) {
      if (button !== 0) return
      currentTarget.setPointerCapture(pointerId)
      drag.current = { x, range, onMinimap: y >= minimapY, moved: false }
      if (y >= minimapY) toMinimap(x)
    },
    onPointerMove({ nativeEvent: { offsetX: x, offsetY: y } }) {
      const started = drag.current
      setPointer(started ? undefined : { x, y })
      if (!started || (!started.moved && Math.abs(x - started.x) < DRAG_PX)) return
      started.moved = true
      if (started.onMinimap) toMinimap(x)
      else onRange(shifted(started.range, ((started.x - x) / plotWidth) * span))
    },
    onPointerUp({ nativeEvent: { offsetX, offsetY } }) {
      const bar = drag.current?.moved === false ? geometry.barAt(offsetX, offsetY) : undefined
      drag.current = undefined
      if (bar) onPick(bar)
    },
    onPointerCancel() {
      drag.current = undefined
    },
    onPointerLeave: () => setPointer(undefined),
    onDoubleClick({ nativeEvent: { offsetX, offsetY } }) {
      const bar = geometry.barAt(offsetX, offsetY)
      if (bar) onOpen(bar)
    },
  }
  const bar = pointer && geometry.barAt(pointer.x, pointer.y)
  return { handlers, hover: bar && { bar, ...pointer } }
}
