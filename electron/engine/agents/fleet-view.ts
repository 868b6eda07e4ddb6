import { isActive, type AgentRow, type FleetView, type TaskStatus } from '#shared/agents.ts'
import { problem, type Problem } from '#shared/errors.ts'
import type { Agent, Snapshot } from './herdr/records.ts'
import type { Outlook } from './reconcile.ts'
import { seatsOf, type Seat } from './site.ts'
import type { Task } from './task.ts'

const FOREIGN_STATUSES: Record<Agent['agent_status'], TaskStatus> = {
  idle: 'idle',
  done: 'idle',
  working: 'working',
  blocked: 'blocked',
  unknown: 'running',
}

export function foreignId(machine: string | undefined, { terminal_id: terminalId }: Agent): string {
  return `${machine ?? ''}/${terminalId}`
}

function waitsFor({ status, unconfirmed, settledSeq, round }: Task, seat: Seat | undefined): AgentRow['waitsFor'] {
  if (status !== 'blocked') return undefined
  if (seat?.agent?.agent_status === 'blocked') return 'dialog'
  if (unconfirmed) return 'unconfirmed'
  return settledSeq === undefined && round ? 'dialog' : 'answer'
}

function taskRow(task: Task, seat: Seat | undefined): AgentRow {
  const { kind, status } = task
  const isAtWork = isActive(status) || status === 'queued'
  return {
    id: task.taskId,
    name: task.name,
    kind,
    status,
    role: task.role,
    model: task.model,
    machine: task.machine,
    createdAt: task.createdAt,
    summary: task.summary,
    error: task.error,
    group: status === 'blocked' ? 'needs-you' : isAtWork ? 'working' : status === 'closed' ? 'closed' : 'finished',
    waitsFor: waitsFor(task, seat),
    folder: task.cwd,
    branch: task.worktree?.branch,
    baseline: task.baseline?.head,
    pane: seat && { id: seat.pane.pane_id, claim: seat.claim, hasAgent: seat.agent !== undefined },
    canResume: kind === 'pi' && task.sessionPath !== undefined && !seat?.agent && !isAtWork,
    changes: task.changed,
    unseen: task.unseen === true && status !== 'blocked',
  }
}

function foreignRow(machine: string | undefined, agent: Agent): AgentRow {
  const { name, agent: kind = '', pane_id: paneId, cwd } = agent
  return {
    id: foreignId(machine, agent),
    group: 'foreign',
    name: name ?? (kind || paneId),
    kind,
    status: FOREIGN_STATUSES[agent.agent_status],
    folder: cwd,
    machine,
    pane: { id: paneId, claim: 'foreign', hasAgent: true },
    canResume: false,
    unseen: false,
  }
}

/** The record joined with what herdr says. Without herdr, it is the record alone. */
export function fleetView(tasks: Task[], outlook: Outlook, maxSlots: number, others: Problem[]): FleetView {
  const seats = new Map<string, Seat>()
  const foreign: AgentRow[] = []
  const problems = [...others]
  for (const [machine, seen] of outlook) {
    if ('code' in seen) {
      if (machine !== undefined)
        problems.push(
          seen.code.startsWith('HERDR_') ? problem('machine-down', { name: machine, detail: seen.message }) : seen,
        )
      continue
    }
    problems.push(...seen.problems)
    const found = seatsOf(
      tasks.filter((task) => task.machine === machine),
      seen,
    )
    const taken = new Set(found.values().map(({ pane }) => pane.terminal_id))
    for (const [taskId, seat] of found) seats.set(taskId, seat)
    foreign.push(
      ...seen.agents.filter((agent) => !taken.has(agent.terminal_id)).map((agent) => foreignRow(machine, agent)),
    )
  }
  const local: Snapshot | Problem | undefined = outlook.get(undefined)
  const count = (test: (status: string) => boolean): number => tasks.filter(({ status }) => test(status)).length
  return {
    herdr: local && ('code' in local ? { problem: local } : { version: local.version }),
    problems: [...new Map(problems.map((one) => [one.message, one])).values()],
    agents: [...tasks.map((task) => taskRow(task, seats.get(task.taskId))), ...foreign],
    slots: { used: count(isActive), max: maxSlots, queued: count((status) => status === 'queued') },
  }
}
