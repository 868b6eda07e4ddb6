import { can, titleGivenBy } from '#shared/origin.ts'
import type { Overview } from '#shared/session.ts'
import { fileHolding } from '../log/databases.ts'
import { findingsOf } from '../log/model/findings.ts'
import { descentOf } from '../log/model/lineage.ts'
import { parkedOf } from '../log/model/queues.ts'
import { activeMs } from '../views/axis.ts'
import { titleOf } from '../views/facts.ts'
import type { Follower } from './follower.ts'
import type { OpenLog } from './open-log.ts'

/** A workflow member's label is not in its own log. */
export function shownTitle({ log: { session }, parent, listed }: OpenLog): string | undefined {
  return (
    parent?.memberLabels?.find(([id]) => id === session.header?.id)?.[1] ??
    titleGivenBy(listed?.origin) ??
    titleOf(session)
  )
}

export function overviewOf(open: OpenLog, follower: Follower): Overview {
  const { log, source, listed, parent } = open
  const { location, progress } = follower
  const { session } = log
  const { header, settings, activity, turns } = session
  const findings = findingsOf(session)
  const { origin } = listed ?? location
  return {
    id: header?.id,
    liveId: can({ origin }, 'message') ? header?.id : undefined,
    title: shownTitle(open),
    ...descentOf(session, listed?.parentId),
    parent,
    path: fileHolding(source.path),
    origin,
    version: header && log.format.label(header),
    allows: log.format.allows,
    startedAt: header?.createdAt,
    directory: settings.directory ?? header?.cwd,
    model: settings.model,
    sandbox: settings.sandbox,
    approvalPolicy: settings['approval-policy'],
    totals: session.totals,
    activeMs: log.isLoaded ? open.derive('active', () => activeMs(activity.stretches.slice(activity.ownFrom))) : 0,
    events: log.reading.events - Number(header !== undefined),
    ownFrom: session.lineage.ownFrom,
    // What a log lacks cannot be said before its end.
    findings: progress.reading ? findings.filter(({ kind }) => !kind.startsWith('missing-')) : findings,
    parked: parkedOf(session),
    openTurn: turns.open === undefined ? undefined : { rowId: turns.open, calls: session.calls.running.size },
    ...progress,
  }
}
