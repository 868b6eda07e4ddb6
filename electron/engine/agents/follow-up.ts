import { appendFile } from 'node:fs/promises'
import { join } from 'node:path'
import { UNSENT_MESSAGE, type FollowUp } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { privateFolder } from '../places.ts'
import { checkListens, deliver, whenFree } from './delivery.ts'
import { followUp } from './envelope.ts'
import type { Agent } from './herdr/records.ts'
import type { Turn } from './queue.ts'
import { settled } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import type { TaskPane } from './task-pane.ts'
import { holdsSlot, isBusy, isUnsent, type Task } from './task.ts'

/** Sending a follow-up to a task that has a slot for it. */

export const SENT_FILE = 'sent.ndjson'

export interface Sent {
  /** Whether it is known to have arrived. */
  delivered: boolean
  /** False if the agent was at work, and takes it as part of that. */
  startedTurn: boolean
}

/** The task as herdr has it now, once no process is at it. */
export async function current(fleet: Fleet, { taskId }: Task): Promise<Task> {
  return whenFree(fleet, await settled(fleet, taskId, 0))
}

export async function livePane(fleet: Fleet, task: Task): Promise<TaskPane & { agent: Agent }> {
  const pane = await fleet.paneOf(task)
  return pane?.agent ? { ...pane, agent: pane.agent } : fail('pane-gone')
}

/** The task's agent, if it can be sent a follow-up. */
export async function listener(fleet: Fleet, task: Task): Promise<Agent> {
  const { agent } = await livePane(fleet, task)
  if (isUnsent(task)) fail(agent.agent_status === 'blocked' ? 'agent-blocked' : 'agent-busy', { name: task.name })
  // The doubtful prompt may still stand in the agent's input, where this one would be joined to it.
  if ('prompt' in task.state) fail('agent-stalled')
  checkListens(agent)
  if ((await fleet.machine(task.machine).realFolder(task.cwd)) === undefined) fail('no-such-folder', { name: task.cwd })
  return agent
}

export function auditMessage({ state }: Fleet, target: string, { kind }: FollowUp, delivered: boolean): void {
  state.audit('message', { target, kind, outcome: delivered ? 'delivered' : 'unconfirmed' })
}

export function noteFollowUp(
  fleet: Fleet,
  task: Task,
  { kind, text }: FollowUp,
  fate: 'sent' | 'unsent',
): Promise<void> {
  const line = JSON.stringify({ ts: new Date().toISOString(), type: fate === 'sent' ? kind : UNSENT_MESSAGE, text })
  return appendFile(join(privateFolder(fleet.localFolder(task)), SENT_FILE), `${line}\n`)
}

/** Undefined if the task has changed since it was read. */
export async function sendNow(fleet: Fleet, task: Task, written: FollowUp): Promise<Sent | undefined> {
  const delivered = await deliver(fleet, task, await listener(fleet, task), followUp(task.name, written))
  if (delivered === undefined) return undefined
  auditMessage(fleet, task.name, written, delivered)
  await noteFollowUp(fleet, task, written, 'sent')
  return { delivered, startedTurn: delivered && !(holdsSlot(task) && isBusy(task)) }
}

/** `onRefusal` runs before the ticket, which has the text, is given up. */
export async function sendInTurn(
  fleet: Fleet,
  { task, ticket }: Turn,
  written: FollowUp,
  onRefusal?: (error: unknown) => Promise<void>,
): Promise<Sent> {
  try {
    for (;;) {
      const now = await current(fleet, task)
      // Hours may have passed, and a pane that merely matches may be somebody else's.
      if (onRefusal) checkOurs(await fleet.paneOf(now))
      const sent = await sendNow(fleet, now, written)
      if (sent) return sent
    }
  } catch (error) {
    await onRefusal?.(error)
    await fleet.state.patch(task, (now) => (now.ticket?.id === ticket.id ? { ticket: undefined } : {}))
    throw error
  }
}

export function checkOurs(pane: TaskPane | undefined): void {
  if (pane?.claim === 'likely') fail('unconfirmed-pane', { name: pane.pane_id })
}
