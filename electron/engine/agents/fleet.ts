import { join } from 'node:path'
import { fail } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { Herdr } from './herdr/herdr.ts'
import type { Snapshot } from './herdr/records.ts'
import { isStopped } from './herdr/transports.ts'
import { keptPath, type KeptName } from './kept-path.ts'
import { machineOf, type Machine } from './machine.ts'
import { StateFile } from './state-file.ts'
import { panesOf, type TaskPane } from './task-pane.ts'
import { nameOf, type Task } from './task.ts'

/** What all work with agents starts from: the settings, the shared record, and the way to each machine. */
export class Fleet {
  readonly state: StateFile
  readonly #settings: () => Settings
  readonly #onChange: () => void
  readonly #otherServer: string | undefined

  constructor(settings: () => Settings, onChange: () => void = () => {}, otherServer?: string) {
    this.#onChange = onChange
    this.#otherServer = otherServer
    this.#settings = settings
    this.state = new StateFile(
      () => ({ stateFile: this.path('stateFile'), auditFile: this.path('auditFile') }),
      onChange,
    )
  }

  get settings(): Settings {
    return this.#settings()
  }

  path(name: KeptName): string {
    return keptPath(this.settings, name)
  }

  /** For what we keep of a task. It is the task's own folder too, unless the task is on another machine. */
  localFolder({ taskId }: Task): string {
    return join(this.path('artifactsRoot'), taskId)
  }

  herdr(machine: string | undefined): Herdr {
    return new Herdr(this.settings, machine, machine === undefined ? this.#otherServer : undefined)
  }

  /** The same tasks, with another local herdr. */
  at(server: string): Fleet {
    return new Fleet(this.#settings, this.#onChange, server)
  }

  /** The herdr that a task was started in, if we are now pointed at another. */
  otherServerOf({ server, machine, state }: Task): string | undefined {
    const isOther = machine === undefined && state.phase !== 'closed' && server !== this.herdr(undefined).server
    return isOther ? server : undefined
  }

  /** Undefined if herdr is not running. */
  snapshotIfRunning(machine: string | undefined): Promise<Snapshot | undefined> {
    return this.herdr(machine)
      .snapshot()
      .catch((error: unknown) => (isStopped(error) ? undefined : Promise.reject(error)))
  }

  machine(label: string | undefined): Machine {
    return machineOf(label, this.settings)
  }

  /** By task id, then name, then pane id, then title, the newest first. Names and pane ids repeat from one machine to another. */
  async findTask(target: string, machine?: string): Promise<Task | undefined> {
    const tasks = (await this.state.tasks()).filter((task) => machine === undefined || task.machine === machine)
    return (
      (['taskId', 'name', 'label', 'paneId'] as const)
        .map((field) => tasks.find((task) => task[field] === target))
        .find(Boolean) ?? tasks.find((task) => nameOf(task) === target)
    )
  }

  async task(target: string): Promise<Task> {
    return (await this.findTask(target)) ?? fail('task-not-found', { name: target })
  }

  /** Asks herdr afresh, since acting on an old answer could hit somebody else's pane. */
  async paneOf(task: Task): Promise<TaskPane | undefined> {
    return this.#paneIn(task, await this.herdr(task.machine).snapshot())
  }

  /** The same, for what can be done without herdr. One that is not running has no panes. */
  async paneIfAny(task: Task): Promise<TaskPane | undefined> {
    return this.#paneIn(task, await this.snapshotIfRunning(task.machine))
  }

  async #paneIn(task: Task, snapshot: Snapshot | undefined): Promise<TaskPane | undefined> {
    const tasks = (await this.state.tasks()).filter(({ machine }) => machine === task.machine)
    const pane = snapshot && panesOf(tasks, snapshot).get(task.taskId)
    // One server may be reached by two paths, so proof that the pane is here comes first.
    const server = pane?.claim === 'ours' ? undefined : this.otherServerOf(task)
    if (server === undefined) return pane
    const isThere = await this.at(server).paneIfAny(task)
    return isThere ? fail('other-herdr', { name: nameOf(task), detail: server }) : undefined
  }
}
