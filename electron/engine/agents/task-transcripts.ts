import { utimesSync } from 'node:fs'
import { toProblem, type Problem } from '#shared/errors.ts'
import type { TaskTranscript } from '#shared/library.ts'
import { statsOf } from '../places.ts'
import type { Fleet } from './fleet.ts'
import { kindOf } from './kinds/kinds.ts'
import { HERE } from './machine.ts'
import { isUnderWay, type Task } from './task.ts'
import { copyPathOf, transcriptOf } from './transcripts.ts'

/** What the library is told of tasks, and the copies that it reads for those on other machines. */

const COPY_MS = 3000
const RETRY_MS = 30_000

function isHere(fleet: Fleet, machine: string | undefined): boolean {
  return machine === undefined || fleet.settings.sharedFilesystem.includes(machine)
}

/** Where each transcript that a task has had is, or will be, on this machine. It asks no other machine. */
export async function taskTranscripts(fleet: Fleet): Promise<{ transcripts: TaskTranscript[]; problem?: Problem }> {
  const { conversations, problem } = fleet.state.conversations()
  const transcripts: TaskTranscript[] = []
  for (const conversation of conversations) {
    const { taskId, name, kind, machine, repo, session, isCurrent = false } = conversation
    const path = isHere(fleet, machine)
      ? await kindOf(kind).locateTranscript(session, HERE)
      : copyPathOf(fleet, conversation)
    const origin = { kind: 'task', agent: kind, taskId, name, machine, isCurrent } as const
    if (path !== undefined) transcripts.push({ path, origin, project: repo })
  }
  return { transcripts, problem }
}

/** Keeps the copies of other machines' transcripts current, for as long as its thread lives. */
export class TranscriptCopier {
  readonly #fleet: Fleet
  /** The machines that are being asked, or are left alone for a while after a failure. */
  readonly #busy = new Set<string | undefined>()
  /** For each task that is at rest, its `updatedAt` when it was last tried. */
  readonly #tried = new Map<string, number>()

  constructor(fleet: Fleet) {
    this.#fleet = fleet
  }

  start(): void {
    setInterval(() => void this.#copyAll(), COPY_MS).unref()
  }

  /** A record that cannot be read, and a machine that is out of reach, are reported with the fleet. */
  async #copyAll(): Promise<void> {
    const tasks = await this.#fleet.state.tasks().catch(() => [])
    const due = tasks.filter((task) => this.#isDue(task))
    for (const [machine, its] of Map.groupBy(due, (task) => task.machine)) {
      if (this.#busy.has(machine)) continue
      this.#busy.add(machine)
      const release = (): void => void this.#busy.delete(machine)
      this.#copy(its).then(release, () => setTimeout(release, RETRY_MS).unref())
    }
  }

  #isDue(task: Task): boolean {
    if (!task.session || isHere(this.#fleet, task.machine)) return false
    if (isUnderWay(task)) return true
    return this.#tried.get(task.taskId) !== task.updatedAt && !isMarked(copyPathOf(this.#fleet, task), task)
  }

  async #copy(tasks: Task[]): Promise<void> {
    for (const task of tasks) {
      const copy = await transcriptOf(this.#fleet, task, { mustReach: true }).catch((error: unknown) =>
        toProblem(error).reason === 'no-transcript' ? undefined : Promise.reject(error),
      )
      if (isUnderWay(task)) continue
      this.#tried.set(task.taskId, task.updatedAt)
      if (copy !== undefined) utimesSync(copy, new Date(), new Date(task.updatedAt))
    }
  }
}

/** A whole copy is dated as its task's last change, so that the next run need not ask about every old task. */
function isMarked(copy: string, { updatedAt }: Task): boolean {
  return Math.round(statsOf(copy)?.mtimeMs ?? 0) === updatedAt
}
