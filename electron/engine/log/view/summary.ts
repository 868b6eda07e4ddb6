import { SEVERITY } from '#shared/outcomes.ts'
import type { Summary } from '#shared/session.ts'
import { elapsedMs, type Session } from '../model/session.ts'

const SLOWEST = 5
const TOOLS = 20
const APPROVALS = 100

function sum(values: (number | undefined)[]): number {
  return values.reduce<number>((total, value) => total + (value ?? 0), 0)
}

/** Where the session's own time went, and what the user was asked. */
export function summaryOf({ rows, requests, lineage }: Session): Summary {
  const own = rows.slice(lineage.ownFrom)
  // A nested call's time is part of its program's.
  const calls = own.filter((row) => row.kind === 'call').filter(({ origin }) => origin === 'model')
  const tools = [...Map.groupBy(calls, ({ tool }) => tool)].map(([tool, group]) => ({
    tool,
    calls: group.length,
    failures: group.filter(({ outcome }) => SEVERITY[outcome] === 'failed').length,
    totalMs: sum(group.map(({ durationMs }) => durationMs)),
  }))
  const timed = calls.flatMap(({ id, tool, subject, durationMs }) =>
    durationMs ? { rowId: id, tool, subject, durationMs } : [],
  )
  const approvals = own.flatMap((row) => {
    if ((row.kind !== 'call' && row.kind !== 'note') || !row.approval) return []
    return { rowId: row.id, subject: row.kind === 'call' ? row.subject : row.text, ...row.approval }
  })
  const ownRequests = requests.spans.filter(({ rowId }) => rowId >= lineage.ownFrom)
  return {
    modelMs: sum(ownRequests.map(({ start, end }) => elapsedMs(start, end))),
    tools: tools.toSorted((a, b) => b.totalMs - a.totalMs).slice(0, TOOLS),
    slowest: timed.toSorted((a, b) => b.durationMs - a.durationMs).slice(0, SLOWEST),
    approvals: approvals.slice(-APPROVALS),
  }
}
