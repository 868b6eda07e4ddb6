import type { Cost } from '#shared/cost.ts'
import type { PriceSettings } from '#shared/prices.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { Session } from '../log/model/session.ts'
import { turnOf } from '../log/model/turns.ts'
import { costOf } from '../prices/prices.ts'

/** Of all its own requests, without its subagents'. */
export function ownCost({ charges }: Session, settings: PriceSettings): Promise<Cost> {
  return costOf(charges, settings)
}

/** Of the turn that a row is in. A compaction between two turns belongs to the earlier. */
export function turnCost(session: Session, rowId: number, settings: PriceSettings): Promise<Cost> {
  const { charges } = session
  const turnRowId = turnOf(session, rowId)?.id ?? -1
  const upTo = (id: number): number => partitionPoint(charges, (charge) => charge.turnRowId <= id)
  return costOf(charges.slice(upTo(turnRowId - 1), upTo(turnRowId)), settings)
}
