import { setTimeout } from 'node:timers/promises'
import { fail, toProblem } from '#shared/errors.ts'
import { sendInTurn } from './follow-up.ts'
import { nextInLine, takeTurn, type Enqueued, type Turn } from './queue.ts'
import { noteFollowUp } from './receipts.ts'
import { freeSlots, type HerdrByMachine } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import { reopen, start } from './start.ts'
import { isBeingSent, type Task } from './task.ts'

/** Waiting for a slot, and doing what waited once there is one. */

const QUEUE_POLL_MS = 750

export interface Waiting {
  /** The user's own work stays in the queue for as long as it takes, and the call does not wait for it. */
  staysQueued?: boolean
  signal?: AbortSignal
}

/** Takes the turns that have come of the tasks that `isWanted` picks. */
async function takeTurns(fleet: Fleet, byMachine: HerdrByMachine, isWanted: (task: Task) => boolean): Promise<Turn[]> {
  // After a reboot the app may well be up before herdr is. The user's tasks wait for that, and do not fail.
  const canGo = ({ ticket, machine }: Task): boolean =>
    !ticket ||
    ticket.caller !== undefined ||
    ('agents' in (byMachine.get(machine) ?? {}) && (fleet.settings.agentsEnabled || ticket.work.kind === 'message'))
  const due = (tasks: Task[]): Task[] => nextInLine(fleet, tasks, canGo).filter((task) => task.ticket && isWanted(task))
  if (due(await fleet.state.tasks()).length === 0) return []
  const turns = await fleet.state.edit((edit) =>
    due(edit.tasks).map((task) => takeTurn(edit, task, Date.now() - task.ticket!.since)),
  )
  for (const { task, ticket } of turns)
    fleet.state.audit('spawn-queued', { taskId: task.taskId, name: task.name, queuedMs: Date.now() - ticket.since })
  return turns
}

/** Starts or resumes a task. If that fails, its record says why. */
export function launchInTurn(fleet: Fleet, turn: Turn, signal?: AbortSignal): Promise<void> {
  return (turn.ticket.work.kind === 'resume' ? reopen : start)(fleet, turn, signal)
}

/** Nobody is waiting to hear how it goes, so a follow-up that cannot be sent is kept among the task's messages. */
async function carryOut(fleet: Fleet, turn: Turn): Promise<unknown> {
  const { work } = turn.ticket
  if (work.kind !== 'message') return launchInTurn(fleet, turn)
  const onRefusal = async (error: unknown): Promise<void> => {
    noteFollowUp(fleet, turn.task, work.followUp, 'unsent')
    await fleet.state.patch(turn.task, ({ ending }) => ({
      ending: { ...ending, problem: toProblem(error), unseen: true },
    }))
  }
  return sendInTurn(fleet, turn, work.followUp, { onRefusal })
}

/** Does what the user queued, as far as there are slots. Any number of processes can do this at once. */
export async function serveQueue(fleet: Fleet, byMachine: HerdrByMachine): Promise<void> {
  const turns = await takeTurns(fleet, byMachine, ({ ticket }) => ticket?.caller === undefined)
  await Promise.allSettled(turns.map((turn) => carryOut(fleet, turn)))
}

/** For a caller that waits. It serves those ahead of it too, since the app may not be running. */
export async function waitForTurn(fleet: Fleet, { task, turn }: Enqueued, signal?: AbortSignal): Promise<Turn> {
  if (turn) return turn
  const isThis = ({ ticket }: Task): boolean => ticket?.id === task.ticket!.id
  try {
    for (const until = Date.now() + fleet.settings.queueTimeoutMs; ; await setTimeout(QUEUE_POLL_MS)) {
      if (signal?.aborted || !(await fleet.state.tasks()).some(isThis)) fail('spawn-aborted')
      const byMachine = await freeSlots(fleet)
      await serveQueue(fleet, byMachine)
      const [taken] = await takeTurns(fleet, byMachine, isThis)
      if (taken) return taken
      if (Date.now() >= until) fail('queue-timeout')
    }
  } catch (error) {
    await fleet.state.edit((edit) => {
      const now = edit.tasks.find(isThis)
      if (now?.state.phase === 'unstarted') edit.drop(now.taskId)
      else if (now) edit.put({ ...now, ticket: undefined })
    })
    throw error
  }
}

/** Serves the queue until the task has left it, or the time is up. */
export async function untilServed(fleet: Fleet, taskId: string, waitMs: number, signal: AbortSignal): Promise<void> {
  const until = Date.now() + waitMs
  // If the process that is starting it has died, the next look puts it back in the queue.
  const mayWait = ({ ticket, state, requeuesAfterCrash }: Task): boolean =>
    ticket !== undefined || (state.phase === 'starting' && requeuesAfterCrash === true)
  while (mayWait(await fleet.task(taskId)) && Date.now() < until && !signal.aborted) {
    await serveQueue(fleet, await freeSlots(fleet))
    await setTimeout(QUEUE_POLL_MS)
  }
}

/** Takes back what waits. A task that had not started is closed, and a follow-up's text is kept among the messages. */
export async function leaveQueue(fleet: Fleet, { taskId, name }: Task): Promise<void> {
  const left = await fleet.state.edit((edit) => {
    const now = edit.tasks.find((task) => task.taskId === taskId)
    if (!now?.ticket || isBeingSent(now)) fail('not-queued', { name })
    const state = now.state.phase === 'unstarted' ? ({ phase: 'closed', closedAt: Date.now() } as const) : now.state
    edit.put({ ...now, state, ticket: undefined })
    return now
  })
  const { work } = left.ticket!
  if (work.kind === 'message') noteFollowUp(fleet, left, work.followUp, 'unsent')
}
