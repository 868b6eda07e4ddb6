import { appendFile } from 'node:fs/promises'
import { join } from 'node:path'
import { isActive, type CloseOptions, type FollowUp } from '#shared/agents.ts'
import { fail, toProblem } from '#shared/errors.ts'
import { privateFolder } from '../places.ts'
import { checkLength, checkListens, deliver, hasArrived, whenFree } from './delivery.ts'
import { followUp, typable } from './envelope.ts'
import { checkMerged, removeWorktree } from './git.ts'
import { harvest } from './harvest.ts'
import type { Agent } from './herdr/records.ts'
import { placeOf } from './launch.ts'
import type { Seat, Site } from './site.ts'
import { hasLiveOwner, type Task } from './task.ts'

/** What the user can do to a task that has started. */

export const SENT_FILE = 'sent.ndjson'

async function agentOf(site: Site, task: Task): Promise<Seat & { agent: Agent }> {
  const seat = await site.seat(task)
  return seat?.agent ? { ...seat, agent: seat.agent } : fail('pane-gone')
}

export function checkOurs(seat: Seat | undefined): void {
  if (seat?.claim === 'likely') fail('unconfirmed-pane', { name: seat.pane.pane_id })
}

export async function foreignAgent(site: Site, target: string, machine: string | undefined): Promise<Agent> {
  const { agents } = await site.herdr(machine).snapshot()
  return (
    agents.find(({ name, pane_id: paneId }) => name === target || paneId === target) ??
    fail('task-not-found', { name: target })
  )
}

/** Finds a task for something that only its owner may do. */
export async function ownTask(site: Site, target: string, machine?: string): Promise<Task> {
  return (await site.findTask(target, machine)) ?? foreignAgent(site, target, machine).then(() => fail('not-ours'))
}

/** The user has looked, and says that the pane which matches is the task's. */
export async function confirmPane(site: Site, task: Task): Promise<Task> {
  const seat = await site.seat(task)
  return (
    (seat?.claim === 'likely' && (await site.state.patch(task, { ...placeOf(seat.pane), settledSeq: undefined }))) ||
    task
  )
}

function wrapped(name: string, message: FollowUp): { text: string; prompt: string } {
  const text = typable(message.text)
  if (text === '') fail('bad-spawn', { name: 'message' })
  checkLength(text)
  return { text, prompt: followUp(name, { ...message, text }) }
}

/** Returns whether it is known to have arrived. */
export async function sendFollowUp(site: Site, taskId: string, message: FollowUp): Promise<boolean> {
  for (;;) {
    const task = await whenFree(site, await site.task(taskId))
    const { text, prompt } = wrapped(task.name, message)
    const { agent } = await agentOf(site, task)
    if (task.unsent) fail(agent.agent_status === 'blocked' ? 'agent-blocked' : 'agent-busy', { name: task.name })
    // The doubtful prompt may still stand in the agent's input, where this one would be joined to it.
    if (task.unconfirmed) fail('agent-stalled')
    const arrived = await deliver(site, task, agent, prompt)
    if (arrived === undefined) continue
    site.state.audit('message', {
      target: task.name,
      kind: message.kind,
      outcome: arrived ? 'delivered' : 'unconfirmed',
    })
    const line = JSON.stringify({ ts: new Date().toISOString(), type: message.kind, text })
    await appendFile(join(privateFolder(site.localFolder(task)), SENT_FILE), `${line}\n`)
    return arrived
  }
}

/** Any live agent may be messaged. One that is not ours has no record to keep a doubt in. */
export async function messageForeign(
  site: Site,
  agent: Agent,
  machine: string | undefined,
  message: FollowUp,
): Promise<boolean> {
  checkListens(agent)
  const name = agent.name ?? agent.pane_id
  const arrived = await site
    .herdr(machine)
    .prompt(agent.pane_id, wrapped(name, message).prompt)
    .then(
      () => true,
      (error: unknown) => (toProblem(error).reason === 'agent-stalled' ? false : Promise.reject(error)),
    )
  site.state.audit('message', { target: name, kind: message.kind, outcome: arrived ? 'delivered' : 'unconfirmed' })
  return arrived
}

/** Only because the user says so, and only after one more look. */
export async function sendAgain(site: Site, found: Task): Promise<void> {
  const task = await whenFree(site, found)
  const { agent } = await agentOf(site, task)
  if (task.unconfirmed && !(await hasArrived(site, task, agent)))
    await deliver(site, task, agent, task.unconfirmed.text)
}

export async function sendKeys(site: Site, task: Task, keys: string[]): Promise<void> {
  if (keys.length === 0 || !keys.every((key) => /^(?:[a-z0-9+]+|[^\s-])$/iu.test(key)))
    fail('bad-spawn', { name: 'keys' })
  const seat = await agentOf(site, task)
  checkOurs(seat)
  await site.herdr(task.machine).sendKeys(seat.pane.pane_id, keys)
}

async function stop(site: Site, task: Task, seat: Seat, status: 'interrupted' | 'idle'): Promise<void> {
  const settledSeq = seat.agent?.state_change_seq
  await harvest(site, task, seat, status)
  await site.state.patch(task, {
    status,
    settledSeq,
    settledAt: Date.now(),
    unconfirmed: undefined,
    unsent: undefined,
    unseen: undefined,
  })
}

/** Returns whether there was anything to interrupt. */
export async function interrupt(site: Site, found: Task): Promise<boolean> {
  const task = await whenFree(site, found)
  const seat = await agentOf(site, task)
  checkOurs(seat)
  if (!isActive(task.status)) return false
  await site.herdr(task.machine).sendKeys(seat.pane.pane_id, ['esc'])
  site.state.audit('interrupt', { taskId: task.taskId, name: task.name })
  await stop(site, task, seat, 'interrupted')
  return true
}

/** For a pane that herdr wrongly reports as working. It holds until herdr reports a change. */
export async function markIdle(site: Site, found: Task): Promise<void> {
  const task = await whenFree(site, found)
  await stop(site, task, await agentOf(site, task), 'idle')
}

/** What `close` did, in the shape of dsh-herdr's result. */
export function closedResult(paneId: string | undefined): { closed: true; paneId?: string; message: string } {
  const message = paneId === undefined ? 'Closed. No pane was found for it.' : `Closed, with its pane ${paneId}.`
  return { closed: true, paneId, message }
}

/** Returns the pane that it closed, if the task still had one. Everything that can refuse does so before anything goes. */
export async function close(
  site: Site,
  found: Task,
  { force = false, removeWorktree: removing, discardWork = false }: CloseOptions,
): Promise<string | undefined> {
  const { state } = site
  const closed: Partial<Task> = {
    status: 'closed',
    closedAt: Date.now(),
    owner: undefined,
    unseen: undefined,
    unsent: undefined,
    unconfirmed: undefined,
  }
  // Its process sees that it has left the queue, and gives up.
  if (found.status === 'queued' && hasLiveOwner(found) && (await state.patch(found, closed, { ifUnchanged: true })))
    return undefined
  const task = await whenFree(site, found)
  const { taskId, name, worktree, status } = task
  if (isActive(status) && !force) fail('agent-busy', { name })
  // A machine that is no longer listed cannot be asked, and its tasks would hold their slots for ever.
  const isUnlisted = task.machine !== undefined && !site.settings.machines.includes(task.machine)
  const seat = status === 'closed' || isUnlisted ? undefined : await site.seat(task)
  checkOurs(seat)
  const machine = removing && worktree ? site.machine(task.machine) : undefined
  if (machine && !discardWork) await checkMerged(machine, worktree!)

  if (isActive(status)) await harvest(site, task, seat, 'interrupted').catch(() => {})
  // Marked first, so that a pane which vanishes is not reported as lost.
  await state.patch(task, { ...closed, closedAt: task.closedAt ?? closed.closedAt })
  try {
    if (seat) await site.herdr(task.machine).closePane(seat.pane.pane_id)
  } catch (error) {
    await state.patch(task, { status, closedAt: undefined })
    throw error
  }
  state.audit('close', { taskId, paneId: seat?.pane.pane_id, forced: force })
  if (machine) await removeWorktree(machine, worktree!, discardWork)
  return seat?.pane.pane_id
}
