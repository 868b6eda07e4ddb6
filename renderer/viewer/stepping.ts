import type { Found } from '#shared/session.ts'
import { partitionPoint } from '#shared/sorted.ts'

/** A match, by its row and its place in the row. */
export interface Spot {
  rowId: number
  index: number
}

/** The match after or before a spot, going round at the ends. With a step of 0, the first from its row on. */
export function stepFrom(found: Found, from: Spot | undefined, step: -1 | 0 | 1): Spot | undefined {
  if (found.length === 0) return undefined
  const at = partitionPoint(found, ([rowId]) => rowId < (from?.rowId ?? 0))
  const isInRow = from !== undefined && found[at]?.[0] === from.rowId
  const index = isInRow && step !== 0 ? from.index + step : -1
  if (isInRow && index >= 0 && index < found[at]![1]) return { rowId: from.rowId, index }
  const [rowId, count] = found.at((at + (step === 1 && !isInRow ? 0 : step)) % found.length)!
  return { rowId, index: step === -1 ? count - 1 : 0 }
}

/** Which of how many matches a spot is, counted from 1. */
export function tallyOf(found: Found, spot: Spot | undefined): { index: number | undefined; count: number } {
  let index
  let count = 0
  for (const [rowId, matches] of found) {
    if (rowId === spot?.rowId) index = count + Math.min(spot.index + 1, matches)
    count += matches
  }
  return { index, count }
}
