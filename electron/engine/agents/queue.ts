import { randomUUID } from 'node:crypto'
import { fail } from '#shared/errors.ts'
import { isRunning, thisOwner } from './owner.ts'
import type { Fleet } from './fleet.ts'
import type { Edit } from './state-file.ts'
import { holdsSlot, isAbandoned, isBeingSent, type Task, type Ticket, type Work } from './task.ts'

/** Who gets the next slot. All of this happens inside one change of the record, so each turn is taken once. */

/** A slot that this process has taken for a task. */
export interface Turn {
  task: Task
  ticket: Ticket
  /** The task as it waited. */
  before: Task
}

/** Undefined if it is not in line. */
function waitingSince(task: Task): number | undefined {
  const { state, ticket } = task
  if (state.phase === 'queued') return isRunning(state.owner) ? state.owner.since : undefined
  return isAbandoned(task) || holdsSlot(task) || isBeingSent(task) ? undefined : ticket?.since
}

function lineOf(tasks: Task[]): Task[] {
  return tasks
    .filter((task) => waitingSince(task) !== undefined)
    .toSorted((a, b) => waitingSince(a)! - waitingSince(b)!)
}

function slotsLeft({ settings }: Fleet, tasks: Task[]): number {
  return Math.max(0, settings.maxParallelAgents - tasks.filter((task) => holdsSlot(task) || isBeingSent(task)).length)
}

/** Those for which there is a slot now. One that cannot go, such as on a machine that is asleep, holds up nobody. */
export function nextInLine(fleet: Fleet, tasks: Task[], canGo: (task: Task) => boolean): Task[] {
  return lineOf(tasks).filter(canGo).slice(0, slotsLeft(fleet, tasks))
}

export function takeTurn(edit: Edit, before: Task, queuedMs?: number): Turn {
  const ticket = before.ticket!
  const { work, caller } = ticket
  const owner = thisOwner()
  const change: Partial<Task> =
    work.kind === 'message'
      ? // The ticket holds the text until the record has it as a prompt.
        { ticket: { ...ticket, sender: owner } }
      : {
          ticket: undefined,
          state: { phase: 'starting', owner, isResume: work.kind === 'resume' },
          queuedMs,
          ...(work.kind === 'resume'
            ? { terminalId: undefined, paneId: undefined }
            : { ending: undefined, requeuesAfterCrash: (!caller && !work.isRetry) || undefined }),
        }
  return { task: edit.put({ ...before, ...change }), ticket, before }
}

export interface Enqueued {
  task: Task
  /** If it did not have to wait. */
  turn?: Turn
}

/** `staysQueued` is for the user's own work, which waits as long as it takes. Otherwise this process waits for it. */
export function enqueue(fleet: Fleet, edit: Edit, task: Task, work: Work, staysQueued = false): Enqueued {
  const { queueTimeoutMs, maxQueuedAgents, maxParallelAgents } = fleet.settings
  const line = lineOf(edit.tasks)
  const slots = slotsLeft(fleet, edit.tasks)
  const places = queueTimeoutMs === 0 && !staysQueued ? 0 : maxQueuedAgents
  if (line.length >= slots + places) fail('queue-full', { max: maxParallelAgents })
  const since = Math.max(Date.now(), ...line.map((other) => waitingSince(other)! + 1))
  const queued = edit.put({
    ...task,
    ticket: { id: randomUUID(), since, work, caller: staysQueued ? undefined : thisOwner() },
  })
  const turn = line.length < slots ? takeTurn(edit, queued) : undefined
  return { task: turn?.task ?? queued, turn }
}
