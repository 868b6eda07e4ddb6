import type { PlacedFinding } from '#shared/findings.ts'
import type { SessionFacts, SessionKind } from '#shared/library.ts'
import type { CutRow } from '#shared/rows.ts'
import type { Descriptor } from '../events/event.ts'
import { formatOf } from '../formats/formats.ts'
import { inheritQueues } from './queues.ts'
import { addRow, newTotals, previewOf, type Place, type Session } from './session.ts'

/** What a session took from its parent, and what it says about itself. */
export interface Lineage {
  /** The first row of the session's own. The row before it is the cut. */
  ownFrom: number
  /** The first `seq` of the session's own, once the end of an inherited part has been read. */
  cutSeq: number | undefined
  /** Where inherited events are told by their age: the last of them while no cut follows it, and whether they have ended. */
  older?: { last: Place | undefined; hasEnded: boolean }
  /** The latest descriptor. Whether it is the session's own depends on the cut. */
  descriptor: (Descriptor & { seq: number }) | undefined
}

export const SIDE_PREFIX = 'Side: '

/** Ends the inherited history. In a fork of a fork this happens more than once, and the last time counts. */
export function cut(session: Session, at: Place, cutSeq: number): void {
  const { lineage, rows, totals, activity } = session
  const earlier = rows[lineage.ownFrom - 1] as CutRow | undefined
  const turns = totals.turns + (earlier?.turns ?? 0)
  addRow<CutRow>(session, at, { kind: 'cut', turns, calls: totals.calls + (earlier?.calls ?? 0) })
  lineage.ownFrom = rows.length
  lineage.cutSeq = cutSeq
  activity.ownFrom = activity.stretches.length
  session.totals = newTotals()
  session.charges = []
  inheritQueues(session)
}

export function noteDescriptor({ lineage }: Session, at: Place, descriptor: Descriptor): void {
  lineage.descriptor = { ...descriptor, label: descriptor.label && previewOf(descriptor.label), seq: at.seq }
}

/** A descriptor just before the cut is misplaced, but still this session's. One further back is an ancestor's. */
export function descriptorOf({ header, lineage }: Session): Lineage['descriptor'] {
  const { descriptor, cutSeq = 0 } = lineage
  if (!descriptor || descriptor.seq >= cutSeq) return descriptor
  return descriptor.seq === cutSeq - 1 && header?.origin === 'subagent' ? descriptor : undefined
}

/** From DSH 0.2.2 a fork's log names no parent, so one that is known otherwise stands in. */
export function descentOf(session: Session, knownParentId?: string): Pick<SessionFacts, 'kind' | 'parentId'> {
  const parentId = session.header?.parentId ?? knownParentId
  return { kind: kindOf(session, parentId), parentId }
}

function kindOf(session: Session, parentId: string | undefined): SessionKind {
  const origin = session.header?.origin
  if (origin === 'side' || descriptorOf(session)?.provider === 'sidechat') return 'side-thread'
  if (origin === 'subagent') return 'subagent'
  if (parentId === undefined && session.lineage.cutSeq === undefined) return 'session'
  // DSH's API cannot make a true side thread, so ours is a fork that says so in a title of its own.
  const hasOwnTitle = session.titledAt.seq >= (session.lineage.cutSeq ?? 0)
  return hasOwnTitle && session.title?.startsWith(SIDE_PREFIX) ? 'side-thread' : 'fork'
}

/** These depend on what the whole log lacks, so they are asked for and never stored. */
export function lineageFindings(session: Session): PlacedFinding[] {
  const { header, lineage, requests } = session
  const rowId = lineage.ownFrom > 0 ? lineage.ownFrom - 1 : undefined
  if (header?.inherited === 'marked' && lineage.cutSeq === undefined) return [{ kind: 'missing-cut', times: 1, rowId }]
  // Only DSH has descriptors.
  if (header?.origin !== 'subagent' || !formatOf(session).allows.check) return []
  const descriptor = descriptorOf(session)
  if (descriptor)
    return descriptor.seq < (lineage.cutSeq ?? 0) ? [{ kind: 'misplaced-descriptor', times: 1, rowId }] : []
  // A child that is still starting up has no descriptor yet.
  const hasStarted = (requests.spans.at(-1)?.rowId ?? -1) >= lineage.ownFrom
  return hasStarted ? [{ kind: 'missing-descriptor', times: 1, rowId }] : []
}
