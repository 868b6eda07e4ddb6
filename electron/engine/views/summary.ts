import type { QueuedMessage } from '#shared/explain.ts'
import { SEVERITY } from '#shared/outcomes.ts'
import type { Summary } from '#shared/session.ts'
import type { Session } from '../log/model/session.ts'
import { timeOf } from './time.ts'

const SLOWEST = 5
const TOOLS = 20
const APPROVALS = 100
const QUEUED = 100

function sum(values: (number | undefined)[]): number {
  return values.reduce<number>((total, value) => total + (value ?? 0), 0)
}

function ranked<By extends string, T extends Record<By, number>>(all: T[], by: By): T[] {
  return all
    .filter((one) => one[by] > 0)
    .toSorted((a, b) => b[by] - a[by])
    .slice(0, SLOWEST)
}

/** A message that the running turn has just taken is about to be read. */
function queuedOf({ queues, turns }: Session): QueuedMessage[] {
  return Array.from(queues.sent.values(), ({ hadToWait: _hadToWait, ...sent }) =>
    sent.state === 'taken' && sent.rowId === turns.open ? { ...sent, state: 'waiting' } : sent,
  )
}

/** Where the session's own time went, and what the user was asked. */
export function summaryOf(session: Session): Summary {
  const own = session.rows.slice(session.lineage.ownFrom)
  // A nested call's time is part of its program's.
  const calls = own.filter((row) => row.kind === 'call').filter(({ origin }) => origin === 'model')
  const tools = [...Map.groupBy(calls, ({ tool }) => tool)].map(([tool, group]) => ({
    tool,
    calls: group.length,
    failures: group.filter(({ outcome }) => SEVERITY[outcome] === 'failed').length,
    totalMs: sum(group.map(({ durationMs }) => durationMs)),
  }))
  const timed = calls.map(({ id, tool, subject, durationMs = 0 }) => ({ rowId: id, tool, subject, durationMs }))
  const approvals = own
    .filter((row) => row.kind === 'call' || row.kind === 'note')
    .filter(({ approval }) => approval)
    .map((row) => ({ rowId: row.id, subject: row.kind === 'call' ? row.subject : row.text, ...row.approval! }))
  const { split, turns } = timeOf(session)
  const queued = queuedOf(session)
  return {
    time: split,
    turns: { byTime: ranked(turns, 'durationMs'), byTokens: ranked(turns, 'tokens') },
    // Those that never ran are what the user is looking for, so none is left out for being old.
    queued: queued.filter(({ state }, index) => state !== 'read' || index >= queued.length - QUEUED).slice(-2 * QUEUED),
    tools: tools.toSorted((a, b) => b.totalMs - a.totalMs).slice(0, TOOLS),
    slowest: ranked(timed, 'durationMs'),
    approvals: approvals.slice(-APPROVALS),
  }
}
