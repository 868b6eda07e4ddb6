import type { AgentRow, FleetView, TaskStatus } from '#shared/agents.ts'
import { problem, type Problem } from '#shared/errors.ts'
import { isWithin, statsOf } from '../places.ts'
import { checkView } from './commands/check.ts'
import { runView } from './commands/runs.ts'
import type { Agent, Snapshot } from './herdr/records.ts'
import { kindOf, KINDS } from './kinds/kinds.ts'
import { isRunning } from './owner.ts'
import type { HerdrByMachine } from './reconcile.ts'
import { panesOf, type TaskPane } from './task-pane.ts'
import {
  canStartAgain,
  holdsSlot,
  isUnderWay,
  nameOf,
  shownStatus,
  sourceFolder,
  statusOf,
  workedMsOf,
  type Task,
} from './task.ts'
import { problemOf } from './verdict.ts'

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
  if (pane?.agent?.agent_status === 'blocked') return 'dialog'
  if (task.state.phase === 'unsent') return task.state.obstacle
  if (phase === 'unconfirmed' || phase === 'suspended') return phase
  // dsh-herdr marks no rounds, and has one word for a dialog and a question.
  return phase === 'dialog' && task.round ? 'dialog' : 'answer'
}

/** `owners` are the tasks that have a worktree. */
function ownerOf(owners: Task[], machine: string | undefined, folder: string): Task | undefined {
  return owners.find((owner) => owner.machine === machine && isWithin(folder, owner.worktree!.path))
}

/** A reviewer works in the worktree of another task, or in one that was made from that. */
function projectOf(task: Pick<Task, 'cwd' | 'machine' | 'worktree'>, owners: Task[]): string {
  const cwd = sourceFolder(task)
  const owner = ownerOf(owners, task.machine, cwd)
  return owner
    ? projectOf(
        { ...task, cwd, worktree: owner.worktree },
        owners.filter((other) => other !== owner),
      )
    : cwd
}

/** A folder here may also have been removed by hand, or by another program. */
function isFolderGone({ machine, cwd }: Task, owners: Task[]): boolean {
  return machine === undefined ? !statsOf(cwd) : ownerOf(owners, machine, cwd)?.worktree?.removedAt !== undefined
}

function worktreeState(task: Task): AgentRow['worktree'] {
  const { worktree, machine, paneId, promptedAt } = task
  if (!worktree) return undefined
  const isThere =
    machine === undefined ? statsOf(worktree.path) : !worktree.removedAt && task.state.phase !== 'unstarted'
  if (isThere) return 'present'
  return (worktree.removedAt ?? paneId ?? promptedAt) === undefined ? 'planned' : 'removed'
}

/** Whether the herdr that would have its pane has answered. If not, the lack of a pane says nothing. */
function isInSight({ machine, taskId }: Task, byMachine: HerdrByMachine): boolean {
  const seen = byMachine.get(machine)
  return seen !== undefined && 'agents' in seen && !seen.elsewhere.includes(taskId)
}

function taskRow(task: Task, pane: TaskPane | undefined, owners: Task[], byMachine: HerdrByMachine): AgentRow {
  const { kind, ending, ticket, landing, moving } = task
  const status = shownStatus(task)
  const isAtWork = isUnderWay(task) || ticket !== undefined
  const hasFolder = !isFolderGone(task, owners)
  return {
    id: task.taskId,
    name: nameOf(task),
    title: task.title,
    attempt: task.attempt,
    kind,
    status,
    role: task.role,
    model: task.model,
    machine: task.machine,
    createdAt: task.createdAt,
    summary: ending?.summary,
    error: ending?.error,
    problem: problemOf(task),
    queued: ticket && {
      for: ticket.work.kind,
      text: ticket.work.kind === 'message' ? ticket.work.followUp.text : undefined,
    },
    group: status === 'blocked' ? 'needs-you' : isAtWork ? 'working' : status === 'closed' ? 'closed' : 'finished',
    waitsFor: waitsFor(task, pane),
    folder: task.cwd,
    hasFolder,
    project: projectOf(task, owners),
    branch: task.worktree?.branch,
    worktree: worktreeState(task),
    from: task.worktree?.from,
    rescued: task.worktree?.rescued,
    isBranchRemoved: task.worktree?.isBranchRemoved,
    landed: landing && {
      branch: landing.branch,
      commit: landing.commit,
      isLastRound: landing.rounds === task.snapshots?.rounds.length,
    },
    isLandingCutShort: moving && !(moving.owner && isRunning(moving.owner)),
    baseline: task.baseline?.head,
    pane: pane && { id: pane.pane_id, claim: pane.claim, hasAgent: pane.agent !== undefined },
    canResume:
      kindOf(kind).resumeArguments !== undefined &&
      task.session !== undefined &&
      isInSight(task, byMachine) &&
      !pane?.agent &&
      !isAtWork &&
      hasFolder &&
      !canStartAgain(task),
    canStartAgain: canStartAgain(task),
    changes: task.changed,
    workedMs: workedMsOf(task),
    setUp: task.setUp && runView(task.commands?.setUp ?? '', task.setUp),
    check: checkView(task),
    unseen: ending?.unseen === true && status !== 'blocked',
  }
}

function foreignRow(machine: string | undefined, agent: Agent, owners: Task[]): AgentRow {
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
    hasFolder: true,
    project: cwd && projectOf({ cwd, machine }, owners),
    canResume: false,
    canStartAgain: false,
    unseen: false,
  }
}

/** The record joined with what herdr says. Without herdr, it is the record alone. */
export function fleetView(tasks: Task[], byMachine: HerdrByMachine, maxSlots: number, others: Problem[]): FleetView {
  const panes = new Map<string, TaskPane>()
  const owners = tasks.filter(({ worktree }) => worktree)
  const foreign: AgentRow[] = []
  const problems = [...others]
  for (const [machine, seen] of byMachine) {
    if ('code' in seen) {
      // Only a look was asked for, so what ssh said is all that matters of a garbled reply.
      const detail = seen.reason === 'herdr-garbled' ? seen.detail : seen.message
      if (machine !== undefined)
        problems.push(seen.code.startsWith('HERDR_') ? problem('machine-down', { name: machine, detail }) : seen)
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
      ...seen.agents
        .filter((agent) => !taken.has(agent.terminal_id))
        .map((agent) => foreignRow(machine, agent, owners)),
    )
  }
  const local: Snapshot | Problem | undefined = byMachine.get(undefined)
  return {
    herdr: local && ('code' in local ? { problem: local } : { version: local.version }),
    problems: [...new Map(problems.map((one) => [one.message, one])).values()],
    agents: [...tasks.map((task) => taskRow(task, panes.get(task.taskId), owners, byMachine)), ...foreign],
    slots: {
      used: tasks.filter(holdsSlot).length,
      max: maxSlots,
      queued: tasks.filter((task) => shownStatus(task) === 'queued').length,
    },
    kinds: KINDS.map(({ name, models }) => ({
      name,
      models: models && { levels: models.levels, needsProvider: models.needsProvider, hasAliases: models.hasAliases },
    })),
  }
}
