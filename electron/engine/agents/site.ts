import { join, resolve } from 'node:path'
import { fail } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { expandTilde } from '../places.ts'
import { Herdr } from './herdr/herdr.ts'
import { transcriptPathOf, type Agent, type Pane, type Snapshot } from './herdr/records.ts'
import { machineOf, type Machine } from './machine.ts'
import { StateFile } from './state-file.ts'
import type { Task } from './task.ts'

/** Where a task is in herdr. */
export interface Seat {
  pane: Pane
  /** Undefined if the agent has exited and left its shell. */
  agent: Agent | undefined
  claim: 'ours' | 'likely'
}

/** A terminal's id proves a pane ours. Without that, as after a restart of herdr, a match is only likely. */
function seatOf(task: Task, { panes, agents }: Snapshot): Seat | undefined {
  if (task.status === 'closed') return undefined
  const pane = panes.find((other) => other.terminal_id === task.terminalId)
  const inside = agents.find((other) => other.terminal_id === task.terminalId)
  if (pane && !(inside && isSuccessor(task, inside))) return { pane, agent: inside, claim: 'ours' }
  const agent = agents.find(
    ({ name, agent: kind, cwd }) => name === task.name && kind === task.kind && isSameFolder(cwd, task.cwd),
  )
  return agent && task.paneId !== undefined ? { pane: agent, agent, claim: 'likely' } : undefined
}

/** Whether somebody has started another agent in the task's pane. Its own may be renamed, or lose its name at a slow start. */
function isSuccessor(task: Task, agent: Agent): boolean {
  if (agent.name === task.name || task.promptedAt === undefined) return false
  const path = transcriptPathOf(agent)
  return path === undefined ? agent.name === undefined || agent.agent !== task.kind : path !== task.sessionPath
}

/** macOS reports `/tmp` and `/var` as under `/private`, where dsh-herdr records them as they were typed. */
function isSameFolder(a: string | undefined, b: string): boolean {
  return a === b || a === `/private${b}`
}

/** An agent belongs to one task: the one that has its terminal, or else the newest that matches. */
export function seatsOf(tasks: Task[], snapshot: Snapshot): Map<string, Seat> {
  const seats = new Map<string, Seat>()
  const taken = new Set<string>()
  const found = tasks.map((task) => ({ task, seat: seatOf(task, snapshot) }))
  for (const claim of ['ours', 'likely']) {
    for (const { task, seat } of found) {
      if (seat?.claim !== claim || taken.has(seat.pane.terminal_id)) continue
      taken.add(seat.pane.terminal_id)
      seats.set(task.taskId, seat)
    }
  }
  return seats
}

/** What all work with agents starts from: the settings, the shared record, and the way to each machine. */
export class Site {
  readonly state: StateFile
  readonly #settings: () => Settings

  constructor(settings: () => Settings, onChange: () => void = () => {}) {
    this.#settings = settings
    this.state = new StateFile(
      () => ({ stateFile: this.path('stateFile'), auditFile: this.path('auditFile') }),
      onChange,
    )
  }

  get settings(): Settings {
    return this.#settings()
  }

  path(name: 'artifactsRoot' | 'worktreesRoot' | 'stateFile' | 'auditFile'): string {
    return resolve(expandTilde(this.settings.homeDir), expandTilde(this.settings[name]))
  }

  /** For what we keep of a task. It is the task's own folder too, unless the task is on another machine. */
  localFolder({ taskId }: Task): string {
    return join(this.path('artifactsRoot'), taskId)
  }

  herdr(machine: string | undefined): Herdr {
    return new Herdr(this.settings, machine)
  }

  machine(label: string | undefined): Machine {
    return machineOf(label, this.settings)
  }

  /** By task id, then name, then pane id, the newest first. Names and pane ids repeat from one machine to another. */
  async findTask(target: string, machine?: string): Promise<Task | undefined> {
    const tasks = (await this.state.tasks()).filter((task) => machine === undefined || task.machine === machine)
    return (['taskId', 'name', 'paneId'] as const)
      .map((field) => tasks.find((task) => task[field] === target))
      .find(Boolean)
  }

  async task(target: string): Promise<Task> {
    return (await this.findTask(target)) ?? fail('task-not-found', { name: target })
  }

  /** Asks herdr afresh, since acting on an old answer could hit somebody else's pane. */
  async seat(task: Task): Promise<Seat | undefined> {
    const snapshot = await this.herdr(task.machine).snapshot()
    const tasks = (await this.state.tasks()).filter(({ machine }) => machine === task.machine)
    return seatsOf(tasks, snapshot).get(task.taskId)
  }
}
