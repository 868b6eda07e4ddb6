import type { Overview } from '#shared/session.ts'
import { findingsOf } from '../log/model/findings.ts'
import { kindOf } from '../log/model/lineage.ts'
import { parkedOf } from '../log/model/queues.ts'
import { activeMs } from '../log/view/axis.ts'
import { titleOf } from '../log/view/facts.ts'
import type { Follower } from './follower.ts'
import type { OpenLog } from './open-log.ts'

export function overviewOf({ log, source, parent }: OpenLog, { location, progress }: Follower): Overview {
  const { session } = log
  const { header, settings, activity, turns } = session
  const findings = findingsOf(session)
  return {
    id: header?.id,
    liveId: 'folder' in location ? header?.id : undefined,
    title: 'title' in location ? location.title : titleOf(session),
    kind: kindOf(session),
    parentId: header?.parentId,
    parent,
    path: source.path,
    importedAs: 'source' in location ? location.importedAs : undefined,
    version: header && (header.dialect ?? String(header.version)),
    startedAt: header?.createdAt,
    directory: settings.directory ?? header?.cwd,
    model: settings.model,
    sandbox: settings.sandbox,
    approvalPolicy: settings['approval-policy'],
    totals: session.totals,
    activeMs: activeMs(activity.stretches.slice(activity.ownFrom)),
    events: log.reading.events - Number(header !== undefined),
    ownFrom: session.lineage.ownFrom,
    // What a log lacks cannot be said before its end.
    findings: progress.reading ? findings.filter(({ kind }) => !kind.startsWith('missing-')) : findings,
    parked: parkedOf(session),
    openTurn: turns.open === undefined ? undefined : { rowId: turns.open, calls: session.calls.running.size },
    ...progress,
  }
}
