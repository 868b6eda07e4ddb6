import { setTimeout } from 'node:timers/promises'
import type { FollowUp } from '#shared/agents.ts'
import { fail, toProblem } from '#shared/errors.ts'
import { checkLength, checkListens, deliver, hasArrived, whenFree } from './delivery.ts'
import { followUp, typable } from './envelope.ts'
import { auditMessage, checkOurs, current, listener, livePane, sendInTurn, sendNow, type Sent } from './follow-up.ts'
import { harvest } from './harvest.ts'
import { kindOf } from './kinds/kinds.ts'
import { enqueue } from './queue.ts'
import { freeSlots } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import type { Foreign } from './target.ts'
import { placeOf, type TaskPane } from './task-pane.ts'
import { holdsSlot, isBeingSent, type Task } from './task.ts'
import { leaveQueue, waitForTurn, type Waiting } from './turns.ts'

/** What can be done to a task that has started. The window, the command line and the tools all do it through these. */

const SENDING_POLL_MS = 100

/** The user has looked, and says that the pane which matches is the task's. */
export async function confirmPane(fleet: Fleet, task: Task): Promise<void> {
  const pane = await fleet.paneOf(task)
  if (pane?.claim !== 'likely') return
  // The counter was another terminal's.
  await fleet.state.patch(task, ({ state }) => ({
    ...placeOf(pane),
    ...(state.phase === 'ended' && { state: { ...state, settledSeq: undefined } }),
    ...(state.phase === 'question' && { state: { phase: 'dialog' } }),
  }))
}

export async function markSeen(fleet: Fleet, task: Task): Promise<void> {
  await fleet.state.patch(task, ({ ending }) => ({ ending: { ...ending, unseen: undefined } }))
}

/** Any live agent may be messaged. One of ours that has finished needs a slot again. */
export async function message(
  fleet: Fleet,
  to: Task | Foreign,
  { text: typed, kind, round }: FollowUp,
  waiting: Waiting = {},
): Promise<Sent & { isQueued?: true }> {
  const text = typable(typed)
  if (text === '') fail('bad-spawn', { name: 'message' })
  checkLength(text)
  const written = { text, kind, round }
  if (!('taskId' in to)) return promptForeign(fleet, to, written)
  for (;;) {
    const task = await current(fleet, to)
    if (isBeingSent(task)) {
      await setTimeout(SENDING_POLL_MS)
      continue
    }
    if (task.ticket) fail('already-queued', { name: task.label ?? task.name })
    const sent = await (holdsSlot(task) ? sendNow(fleet, task, written) : sendWithSlot(fleet, task, written, waiting))
    if (sent) return sent
  }
}

/** Undefined if the task has changed since it was read. */
async function sendWithSlot(fleet: Fleet, task: Task, written: FollowUp, { staysQueued, signal }: Waiting) {
  await listener(fleet, task)
  await freeSlots(fleet)
  const queued = await fleet.state.edit((edit) =>
    edit.tasks.some(({ taskId, updatedAt }) => taskId === task.taskId && updatedAt === task.updatedAt)
      ? enqueue(fleet, edit, task, { kind: 'message', followUp: written }, staysQueued)
      : undefined,
  )
  if (!queued) return undefined
  if (staysQueued && !queued.turn) return { delivered: false, startedTurn: false, isQueued: true as const }
  return sendInTurn(fleet, await waitForTurn(fleet, queued, signal), written)
}

/** An agent that is not ours has no record to keep a doubt in. */
async function promptForeign(fleet: Fleet, { name, agent, machine }: Foreign, written: FollowUp): Promise<Sent> {
  checkListens(agent)
  const delivered = await fleet
    .herdr(machine)
    .prompt(agent.pane_id, followUp(name, written))
    .then(
      () => true,
      (error: unknown) => (toProblem(error).reason === 'agent-stalled' ? false : Promise.reject(error)),
    )
  auditMessage(fleet, name, written, delivered)
  return { delivered, startedTurn: delivered && agent.agent_status !== 'working' }
}

/** Only because the user says so, and only after one more look. */
export async function sendAgain(fleet: Fleet, found: Task): Promise<void> {
  const task = await whenFree(fleet, found)
  const { agent } = await livePane(fleet, task)
  if ('prompt' in task.state && !(await hasArrived(fleet, task, agent)))
    await deliver(fleet, task, agent, task.state.prompt.text)
}

export async function sendKeys(fleet: Fleet, task: Task, keys: string[]): Promise<void> {
  if (keys.length === 0 || !keys.every((key) => /^(?:[a-z0-9+]+|[^\s-])$/iu.test(key)))
    fail('bad-spawn', { name: 'keys' })
  const pane = await livePane(fleet, task)
  checkOurs(pane)
  await fleet.herdr(task.machine).sendKeys(pane.pane_id, keys)
}

async function stop(fleet: Fleet, task: Task, pane: TaskPane, outcome: 'interrupted' | 'idle'): Promise<void> {
  await harvest(fleet, task, pane, outcome)
  await fleet.state.patch(task, ({ ending }) => ({
    state: { phase: 'ended', outcome, settledSeq: pane.agent?.state_change_seq },
    ending: { ...ending, at: Date.now(), unseen: undefined },
  }))
}

export async function interrupt(fleet: Fleet, found: Task): Promise<{ interrupted: boolean; message: string }> {
  const task = await current(fleet, found)
  if (task.ticket) await leaveQueue(fleet, task)
  if (task.ticket && !holdsSlot(task)) return { interrupted: true, message: 'Taken out of the queue.' }
  const pane = await livePane(fleet, task)
  checkOurs(pane)
  if (!holdsSlot(task)) return { interrupted: false, message: 'It was not at work.' }
  await fleet.herdr(task.machine).sendKeys(pane.pane_id, kindOf(task.kind).interruptKeys)
  fleet.state.audit('interrupt', { taskId: task.taskId, name: task.name })
  await stop(fleet, task, pane, 'interrupted')
  return { interrupted: true, message: 'Interrupted.' }
}

/** For a pane that herdr wrongly reports as working. It holds until herdr reports a change. */
export async function markIdle(fleet: Fleet, found: Task): Promise<void> {
  const task = await whenFree(fleet, found)
  await stop(fleet, task, await livePane(fleet, task), 'idle')
}
