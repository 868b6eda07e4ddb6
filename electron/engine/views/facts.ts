import { FINDINGS } from '#shared/findings.ts'
import type { SessionFacts } from '#shared/library.ts'
import { COMMAND_FAILURES, countOf, withSeverity } from '#shared/outcomes.ts'
import type { CallRow, Row, TextRow } from '#shared/rows.ts'
import { totalTokens } from '#shared/usage.ts'
import { onBranch } from '../log/model/branches.ts'
import { findingsOf } from '../log/model/findings.ts'
import { descentOf, descriptorOf } from '../log/model/lineage.ts'
import type { Session } from '../log/model/session.ts'
import { awaitedChildren } from '../log/model/stopped-children.ts'
import { lastTurnOf, ownTurns } from './last-turn.ts'

/** A subagent's label is what its parent calls it. A forked one's title is only a copy of the parent's. */
export function titleOf(session: Session): string | undefined {
  return descriptorOf(session)?.label || session.title || session.firstPrompt
}

/** The tool itself reported an error. A program that only passes on the error of a call inside it has not. */
export function isFailedTool(row: Row): row is CallRow {
  return (
    row.kind === 'call' && (row.outcome === 'tool-error' || (row.isError === true && row.outcome !== 'nested-error'))
  )
}

/** A command that failed, inside a successful result or after it, where one call has one result. A search without a match counts. */
export function isProcessFailure(row: Row): row is CallRow {
  if (row.kind !== 'call' || (row.origin !== 'model' && row.origin !== 'nested') || row.ambiguous) return false
  return row.outcome === 'no-match' || COMMAND_FAILURES.includes(row.outcome)
}

function isLostWork(row: Row): boolean {
  return (
    row.kind === 'call' && row.outcome === 'unknown' && row.work !== undefined && row.work.endPosition === undefined
  )
}

/** The rows whose outcome is anything but fine, in order. */
export function troubledRows(session: Session, from = session.lineage.ownFrom): Row[] {
  const rowIds = [...session.troubled].filter((rowId) => rowId >= from).toSorted((a, b) => a - b)
  return rowIds.map((rowId) => session.rows[rowId]!)
}

/** A prompt counts from when it was sent, however long it waits in a queue. */
function promptedAt({ rows, queues }: Session): number | undefined {
  const read = rows.findLast((row): row is TextRow => row.kind === 'prompt' && row.from === undefined)
  const sent = queues.sent.values().reduce((latest, { sentAt = 0 }) => Math.max(latest, sentAt), 0)
  return Math.max(sent, read?.sentAt ?? read?.time ?? 0) || undefined
}

/** `recordedParentId` stands in where the log names no parent. */
export function factsOf(session: Session, recordedParentId?: string): SessionFacts {
  const { header, totals, lineage, activity } = session
  const troubled = troubledRows(session)
  const isActive = onBranch(session)
  const turns = ownTurns(session)
  const last = turns.at(-1)
  const error = last?.ending === 'error' ? troubled.filter(isActive).findLast((row) => row.kind === 'error') : undefined
  const findings = findingsOf(session).map(({ kind }) => FINDINGS[kind])
  const lastEventAt = activity.stretches.reduce((latest, { end }) => Math.max(latest, end), header?.createdAt ?? 0)
  return {
    id: header?.id,
    title: titleOf(session),
    ...descentOf(session, recordedParentId),
    project: header?.cwd,
    startedAt: header?.createdAt ?? activity.stretches[0]?.start,
    lastAt: lastEventAt || undefined,
    promptedAt: promptedAt(session),
    turns: totals.turns,
    toolCalls: totals.calls,
    failedTools: troubled.filter(isFailedTool).length,
    processFailures: troubled.filter(isProcessFailure).length,
    failures: countOf(totals.outcomes, withSeverity('failed')),
    inBackground: totals.outcomes.background ?? 0,
    awaited: awaitedChildren(session),
    memberLabels: [...session.background.memberLabels],
    tokens: totalTokens(totals),
    ending: last && (last.ending ?? 'open'),
    error: error?.tellingLine,
    lastTurn: last && lastTurnOf(session, last),
    interrupted:
      troubled.some(isLostWork) ||
      turns.some((turn) => turn.ending === 'interrupted' || (turn !== last && !turn.ending && !turn.branch)),
    findings: [...new Set(findings.map(({ code }) => code))],
    damaged: findings.some(({ level }) => level === 'damage'),
    ownFrom: lineage.ownFrom,
  }
}
