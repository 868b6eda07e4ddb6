import type { Row } from '#shared/rows.ts'
import { partitionPoint } from '#shared/sorted.ts'
import type { LogEvent } from '../events/event.ts'
import { dropRequest } from './requests.ts'
import type { Place, Session } from './session.ts'

/** A run of lines in which each event follows the one before. */
interface Run {
  position: number
  firstSeq: number
  /** The run that it goes on from, and the `seq` below which that run's events are part of its past. */
  parent: number | undefined
  sharedBelow: number
}

/**
 * A log is not always one line of events. A second writer goes on from where it last read, and a user goes back to an
 * earlier message. Either starts a new run. A branch is a run with all that it goes on from, and the last one is active.
 */
export interface Branches {
  runs: Run[]
  /** The latest run that was left just before each `seq`. */
  leftAt: Map<number, number>
  /** The runs after which none starts as low, so that they are in order of `firstSeq`. */
  rising: number[]
  /** In a tree: the latest record, and the `seq` that follows each of the others. */
  leaf: string | undefined
  nodeEnds: Map<string, number>
}

export function newBranches(): Branches {
  const first = { position: 0, firstSeq: -Infinity, parent: undefined, sharedBelow: 0 }
  return { runs: [first], leftAt: new Map(), rising: [0], leaf: undefined, nodeEnds: new Map() }
}

/** Starts a run that knows only of events below a `seq`. */
export function branchOff(session: Session, at: Place, sharedBelow: number): void {
  const { runs, leftAt, rising } = session.branches
  const countBelow = (seq: number): number => partitionPoint(rising, (run) => runs[run]!.firstSeq < seq)
  dropRequest(session)
  const parent = leftAt.get(sharedBelow) ?? rising[countBelow(sharedBelow) - 1]
  leftAt.set(session.sequence.next ?? 0, runs.length - 1)
  rising.length = countBelow(at.seq)
  rising.push(runs.push({ position: at.position, firstSeq: at.seq, parent, sharedBelow }) - 1)
}

/** A record whose parent is not the last one goes back to an earlier place, and leaves its turn. */
export function followTree(session: Session, at: Place, { id, parentId }: NonNullable<LogEvent['node']>): void {
  const { branches, sequence, turns } = session
  const { leaf, nodeEnds } = branches
  branches.leaf = id
  if (leaf === undefined) return
  nodeEnds.set(leaf, at.seq)
  const end = parentId === null ? 0 : nodeEnds.get(parentId)
  // A parent that is missing after damage was most likely in it.
  if (parentId === leaf || (end === undefined && sequence.afterDamage)) return
  branchOff(session, at, end ?? 0)
  turns.open = undefined
}

type Test = (event: Pick<Place, 'position' | 'seq'>) => boolean

/** A test holds for as long as the branch's last run does, and is asked for once for each row that is shown. */
const latestTests = new WeakMap<Branches, { last: Run; test: Test }>()

/** Tells whether an event is on the active branch, or on the one that was active at a position. */
export function onBranch({ branches }: Session, activeAt = Infinity): Test {
  const { runs } = branches
  const runAt = (position: number): number => partitionPoint(runs, (run) => run.position <= position) - 1
  const last = runs[runAt(activeAt)]!
  const latest = latestTests.get(branches)
  if (latest?.last === last) return latest.test
  const knownBelow = new Map([[runAt(activeAt), Infinity]])
  for (let run = last; run.parent !== undefined; run = runs[run.parent]!) knownBelow.set(run.parent, run.sharedBelow)
  const test: Test = ({ position, seq }) => seq < (knownBelow.get(runAt(position)) ?? -Infinity)
  latestTests.set(branches, { last, test })
  return test
}

/** A finding is about the file, whichever branch it stands in. */
export function isLeftBehind(session: Session, row: Row): boolean {
  return row.kind !== 'finding' && !onBranch(session)(row)
}
