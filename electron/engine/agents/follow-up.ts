import type { FollowUp, PromptReceipt } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { deliver, whenFree } from './delivery.ts'
import { followUp } from './envelope.ts'
import type { Agent } from './herdr/records.ts'
import type { Turn } from './queue.ts'
import { settleFollowUps, type Sent } from './receipts.ts'
import { settled } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import type { TaskPane } from './task-pane.ts'
import { holdsSlot, isBusy, isUnsent, nameOf, type Task } from './task.ts'
import { checkEditor, type Consent } from './typing.ts'

/** Sending a follow-up to a task that has a slot for it. */

/** The task as herdr has it now, once no process is at it. */
export async function current(fleet: Fleet, { taskId }: Task): Promise<Task> {
  return whenFree(fleet, await settled(fleet, taskId, 0))
}

export async function livePane(fleet: Fleet, task: Task): Promise<TaskPane & { agent: Agent }> {
  if (task.state.phase === 'suspended') fail('agent-suspended', { name: nameOf(task) })
  const pane = await fleet.paneOf(task)
  return pane?.agent ? { ...pane, agent: pane.agent } : fail('pane-gone')
}

/** The task's agent, if it can be sent a follow-up. */
export async function listener(fleet: Fleet, task: Task, consent: Consent): Promise<Agent> {
  const { agent } = await livePane(fleet, task)
  if (isUnsent(task)) fail(agent.agent_status === 'blocked' ? 'agent-blocked' : 'task-unsent', { name: task.name })
  // The doubtful prompt may still stand in the agent's input, where this one would be joined to it.
  if ('prompt' in task.state) fail('agent-stalled')
  await checkEditor(fleet.herdr(task.machine), agent, consent)
  if ((await fleet.machine(task.machine).realFolder(task.cwd)) === undefined) fail('no-such-folder', { name: task.cwd })
  return agent
}

export function auditMessage({ state }: Fleet, target: string, { kind }: FollowUp, outcome: PromptReceipt): void {
  state.audit('message', { target, kind, outcome })
}

export function sentAs({ text }: FollowUp, receipt: PromptReceipt, wasAtWork: boolean): Sent {
  return { text, receipt, startedTurn: receipt !== 'unconfirmed' && !wasAtWork }
}

/** Undefined if the task has changed since it was read. */
export async function sendNow(
  fleet: Fleet,
  task: Task,
  written: FollowUp,
  consent: Consent,
): Promise<Sent | undefined> {
  const text = followUp(task, written)
  // A transcript could not tell two copies apart, and whoever sends a second is only impatient.
  if (task.awaited?.some((one) => one.receipt === 'queued' && followUp(task, one.followUp) === text) && isBusy(task))
    return sentAs(written, 'queued', true)
  const receipt = await deliver(fleet, task, await listener(fleet, task, consent), text, {
    ...consent,
    followUp: written,
  })
  if (receipt === undefined) return undefined
  auditMessage(fleet, task.name, written, receipt)
  await settleFollowUps(fleet, await fleet.task(task.taskId))
  return sentAs(written, receipt, holdsSlot(task) && isBusy(task))
}

/** `onRefusal` runs before the ticket, which has the text, is given up. */
export async function sendInTurn(
  fleet: Fleet,
  { task, ticket }: Turn,
  written: FollowUp,
  { goAhead, onRefusal }: Consent & { onRefusal?: (error: unknown) => Promise<void> },
): Promise<Sent> {
  try {
    for (;;) {
      const now = await current(fleet, task)
      // Hours may have passed, and a pane that merely matches may be somebody else's.
      if (onRefusal) checkOurs(await fleet.paneOf(now))
      const sent = await sendNow(fleet, now, written, { goAhead })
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
