import type { AgentRow, FleetView, TaskStatus } from '#shared/agents.ts'
import { problem, type Problem } from '#shared/errors.ts'
import type { Agent, Snapshot } from './herdr/records.ts'
import { kindOf, KINDS } from './kinds/kinds.ts'
import type { HerdrByMachine } from './reconcile.ts'
import { panesOf, type TaskPane } from './task-pane.ts'
import { holdsSlot, isUnderWay, statusOf, type Task } from './task.ts'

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

function waitsFor(task: Task, pane: TaskPane | undefined): AgentRow['waitsFor'] {
  const { phase } = task.state
  if (statusOf(task) !== 'blocked') return undefined
  if (pane?.agent?.agent_status === 'blocked' || phase === 'unsent') return 'dialog'
  if (phase === 'unconfirmed') return 'unconfirmed'
  // dsh-herdr marks no rounds, and has one word for a dialog and a question.
  return phase === 'dialog' && task.round ? 'dialog' : 'answer'
}

function taskRow(task: Task, pane: TaskPane | undefined): AgentRow {
  const { kind, ending } = task
  const status = statusOf(task)
  const isAtWork = isUnderWay(task)
  return {
    id: task.taskId,
    name: task.name,
    kind,
    status,
    role: task.role,
    model: task.model,
    machine: task.machine,
    createdAt: task.createdAt,
    summary: ending?.summary,
    error: ending?.error,
    group: status === 'blocked' ? 'needs-you' : isAtWork ? 'working' : status === 'closed' ? 'closed' : 'finished',
    waitsFor: waitsFor(task, pane),
    folder: task.cwd,
    branch: task.worktree?.branch,
    baseline: task.baseline?.head,
    pane: pane && { id: pane.pane_id, claim: pane.claim, hasAgent: pane.agent !== undefined },
    canResume: kindOf(kind).resumeArguments !== undefined && task.session !== undefined && !pane?.agent && !isAtWork,
    changes: task.changed,
    unseen: ending?.unseen === true && status !== 'blocked',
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
export function fleetView(tasks: Task[], byMachine: HerdrByMachine, maxSlots: number, others: Problem[]): FleetView {
  const panes = new Map<string, TaskPane>()
  const foreign: AgentRow[] = []
  const problems = [...others]
  for (const [machine, seen] of byMachine) {
    if ('code' in seen) {
      if (machine !== undefined)
        problems.push(
          seen.code.startsWith('HERDR_') ? problem('machine-down', { name: machine, detail: seen.message }) : seen,
        )
      continue
    }
    problems.push(...seen.problems)
    const found = panesOf(
      tasks.filter((task) => task.machine === machine),
      seen,
    )
    const taken = new Set(found.values().map((pane) => pane.terminal_id))
    for (const [taskId, pane] of found) panes.set(taskId, pane)
    foreign.push(
      ...seen.agents.filter((agent) => !taken.has(agent.terminal_id)).map((agent) => foreignRow(machine, agent)),
    )
  }
  const local: Snapshot | Problem | undefined = byMachine.get(undefined)
  return {
    herdr: local && ('code' in local ? { problem: local } : { version: local.version }),
    problems: [...new Map(problems.map((one) => [one.message, one])).values()],
    agents: [...tasks.map((task) => taskRow(task, panes.get(task.taskId))), ...foreign],
    slots: {
      used: tasks.filter(holdsSlot).length,
      max: maxSlots,
      queued: tasks.filter(({ state }) => state.phase === 'queued').length,
    },
    kinds: KINDS.map(({ name, modelArguments }) => ({ name, takesModel: modelArguments !== undefined })),
  }
}
