import type { Rectangle } from 'electron'
import { fields } from '../engine/json.ts'

export function boundsIn(saved: unknown): Rectangle | undefined {
  const { x, y, width, height } = fields(saved)
  const bounds = { x, y, width, height }
  const isWhole = Object.values(bounds).every((value) => Number.isInteger(value) && Math.abs(Number(value)) < 2 ** 20)
  return isWhole ? (bounds as Rectangle) : undefined
}

/** Moves and shrinks a window as little as it takes to lie within a display, which may not be the one it was left on. */
export function fitInto(bounds: Rectangle, area: Rectangle): Rectangle {
  const width = Math.min(bounds.width, area.width)
  const height = Math.min(bounds.height, area.height)
  return {
    x: Math.max(area.x, Math.min(bounds.x, area.x + area.width - width)),
    y: Math.max(area.y, Math.min(bounds.y, area.y + area.height - height)),
    width,
    height,
  }
}
