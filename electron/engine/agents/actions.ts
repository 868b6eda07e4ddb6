import { appendFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { CloseOptions, FollowUp } from '#shared/agents.ts'
import { fail, toProblem } from '#shared/errors.ts'
import { privateFolder } from '../places.ts'
import { checkLength, checkListens, deliver, hasArrived, whenFree } from './delivery.ts'
import { followUp, typable } from './envelope.ts'
import { orFail } from './git/git.ts'
import { removeWorktree, unmergedWork } from './git/worktree.ts'
import { harvest } from './harvest.ts'
import type { Agent } from './herdr/records.ts'
import { kindOf } from './kinds/kinds.ts'
import { settled } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import type { Foreign } from './target.ts'
import { placeOf, type TaskPane } from './task-pane.ts'
import { hasLiveOwner, holdsSlot, isBusy, isUnsent, type Task, type TaskState } from './task.ts'

/** What can be done to a task that has started. The window, the command line and the tools all do it through these. */

export const SENT_FILE = 'sent.ndjson'

/** The task as herdr has it now, once no process is at it. */
async function current(fleet: Fleet, { taskId }: Task): Promise<Task> {
  return whenFree(fleet, await settled(fleet, taskId, 0))
}

async function livePane(fleet: Fleet, task: Task): Promise<TaskPane & { agent: Agent }> {
  const pane = await fleet.paneOf(task)
  return pane?.agent ? { ...pane, agent: pane.agent } : fail('pane-gone')
}

export function checkOurs(pane: TaskPane | undefined): void {
  if (pane?.claim === 'likely') fail('unconfirmed-pane', { name: pane.pane_id })
}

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
  await fleet.state.patch(task, asSeen)
}

function asSeen({ ending }: Task): Partial<Task> {
  return { ending: { ...ending, unseen: undefined } }
}

export interface Sent {
  /** Whether it is known to have arrived. */
  delivered: boolean
  /** False if the agent was at work, and takes it as part of that. */
  startedTurn: boolean
}

/** Any live agent may be messaged. */
export async function message(fleet: Fleet, to: Task | Foreign, written: FollowUp): Promise<Sent> {
  const text = typable(written.text)
  if (text === '') fail('bad-spawn', { name: 'message' })
  checkLength(text)
  const prompt = followUp(to.name, { ...written, text })
  const { delivered, wasAtWork } = await ('taskId' in to
    ? promptTask(fleet, to, prompt)
    : promptForeign(fleet, to, prompt))
  fleet.state.audit('message', {
    target: to.name,
    kind: written.kind,
    outcome: delivered ? 'delivered' : 'unconfirmed',
  })
  if ('taskId' in to) {
    const line = JSON.stringify({ ts: new Date().toISOString(), type: written.kind, text })
    await appendFile(join(privateFolder(fleet.localFolder(to)), SENT_FILE), `${line}\n`)
  }
  return { delivered, startedTurn: delivered && !wasAtWork }
}

interface Prompted {
  delivered: boolean
  wasAtWork: boolean
}

async function promptTask(fleet: Fleet, found: Task, prompt: string): Promise<Prompted> {
  for (;;) {
    const task = await current(fleet, found)
    const { agent } = await livePane(fleet, task)
    if (isUnsent(task)) fail(agent.agent_status === 'blocked' ? 'agent-blocked' : 'agent-busy', { name: task.name })
    // The doubtful prompt may still stand in the agent's input, where this one would be joined to it.
    if ('prompt' in task.state) fail('agent-stalled')
    const delivered = await deliver(fleet, task, agent, prompt)
    if (delivered !== undefined) return { delivered, wasAtWork: isBusy(task) }
  }
}

/** An agent that is not ours has no record to keep a doubt in. */
async function promptForeign(fleet: Fleet, { agent, machine }: Foreign, prompt: string): Promise<Prompted> {
  checkListens(agent)
  const delivered = await fleet
    .herdr(machine)
    .prompt(agent.pane_id, prompt)
    .then(
      () => true,
      (error: unknown) => (toProblem(error).reason === 'agent-stalled' ? false : Promise.reject(error)),
    )
  return { delivered, wasAtWork: agent.agent_status === 'working' }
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

export interface Closed {
  closed: true
  /** The pane that went with it, if it still had one. */
  paneId?: string
  message: string
}

function closedWith(paneId: string | undefined): Closed {
  const said = paneId === undefined ? 'Closed. No pane was found for it.' : `Closed, with its pane ${paneId}.`
  return { closed: true, paneId, message: said }
}

function asClosed(task: Task): Partial<Task> {
  const state: TaskState = task.state.phase === 'closed' ? task.state : { phase: 'closed', closedAt: Date.now() }
  return { ...asSeen(task), state }
}

/** Everything that can refuse does so before anything goes. */
export async function close(
  fleet: Fleet,
  found: Task,
  { force = false, removeWorktree: removing, discardWork = false }: CloseOptions,
): Promise<Closed> {
  // Its process sees that it has left the queue, and gives up.
  const isQueued = found.state.phase === 'queued' && hasLiveOwner(found)
  if (isQueued && (await fleet.state.patch(found, asClosed, { ifUnchanged: true }))) return closedWith(undefined)
  const task = await current(fleet, found)
  const { taskId, name, state } = task
  if (holdsSlot(task) && !force) fail('agent-busy', { name })
  // A machine that is no longer listed cannot be asked, and its tasks would hold their slots for ever.
  const isUnlisted = task.machine !== undefined && !fleet.settings.machines.includes(task.machine)
  const pane = state.phase === 'closed' || isUnlisted ? undefined : await fleet.paneOf(task)
  checkOurs(pane)
  const doomed = removing && task.worktree && { machine: fleet.machine(task.machine), worktree: task.worktree }
  if (doomed && !discardWork) {
    const work = orFail(await unmergedWork(doomed.machine, doomed.worktree))
    if (work.kind === 'unmerged') fail('unmerged-work', { commits: work.commits, files: work.files })
  }

  if (holdsSlot(task)) await harvest(fleet, task, pane, 'interrupted').catch(() => {})
  // Marked first, so that a pane which vanishes is not reported as lost.
  await fleet.state.patch(task, asClosed)
  try {
    if (pane) await fleet.herdr(task.machine).closePane(pane.pane_id)
  } catch (error) {
    await fleet.state.patch(task, { state })
    throw error
  }
  fleet.state.audit('close', { taskId, paneId: pane?.pane_id, forced: force })
  if (doomed) orFail(await removeWorktree(doomed.machine, doomed.worktree, discardWork))
  return closedWith(pane?.pane_id)
}
