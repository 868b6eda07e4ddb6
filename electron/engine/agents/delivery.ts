import { setTimeout } from 'node:timers/promises'
import { fail, toProblem } from '#shared/errors.ts'
import { gather, markRound } from './evidence.ts'
import { transcriptPathOf, type Agent } from './herdr/records.ts'
import { isHerdrError } from './herdr/transports.ts'
import type { Site } from './site.ts'
import { hasLiveOwner, thisOwner, type Task } from './task.ts'

/** A prompt is one argument on herdr's command line, which Linux caps at 128 KiB. */
const PROMPT_BYTES = 100_000
const PROMPTING_MS = 20_000

/** After any other error, herdr has typed nothing. */
function mayHaveArrived(error: unknown): boolean {
  return (
    ['agent-stalled', 'herdr-timeout', 'herdr-garbled', 'pane-gone'].includes(toProblem(error).reason) ||
    isHerdrError(error, 'agent_prompt_failed', 'server_unavailable', 'internal_error')
  )
}

export function checkLength(text: string): void {
  const length = Buffer.byteLength(text)
  if (length > PROMPT_BYTES) fail('prompt-too-long', { length, max: PROMPT_BYTES })
}

/** herdr refuses these too, but only where it has noticed. */
export function checkListens({ agent_status: status, launch_pending: isLoading, name, pane_id: paneId }: Agent): void {
  if (status === 'blocked') fail('agent-blocked')
  if (isLoading) fail('agent-busy', { name: name ?? paneId })
}

/** Whether a prompt that got no visible reaction did arrive: the transcript has it, or the agent has worked since. */
export async function hasArrived(site: Site, task: Task, agent: Agent | undefined): Promise<boolean> {
  const { text = '', stateSeq = 0 } = task.unconfirmed ?? {}
  if (agent && agent.state_change_seq > stateSeq && agent.agent_status !== 'idle' && agent.agent_status !== 'unknown')
    return true
  const { round, result } = await gather(site.machine(task.machine), {
    ...task,
    sessionPath: transcriptPathOf(agent) ?? task.sessionPath,
  })
  return round?.prompt.includes(text.split('\n')[0]!) === true || result?.isEarlier === false
}

/**
 * Sends a prompt once. The record says so beforehand, so that after a crash it counts as unconfirmed and not as unsent.
 * Returns whether it is known to have arrived, or undefined if somebody else got to the task first.
 */
export async function deliver(site: Site, found: Task, agent: Agent, text: string): Promise<boolean | undefined> {
  const { state } = site
  checkListens(agent)
  const sessionPath = transcriptPathOf(agent) ?? found.sessionPath
  const round = await markRound(site.machine(found.machine), { ...found, sessionPath })
  const unconfirmed = { text, stateSeq: agent.state_change_seq }
  const sending: Partial<Task> = {
    status: 'working',
    promptedAt: Date.now(),
    owner: thisOwner(),
    sessionPath,
    round,
    unconfirmed,
    unsent: undefined,
  }
  const task = await state.patch(
    found,
    {
      ...sending,
      settledAt: undefined,
      settledSeq: undefined,
      error: undefined,
      summary: undefined,
      unseen: undefined,
    },
    { ifUnchanged: true },
  )
  if (!task) return undefined

  try {
    await site.herdr(task.machine).prompt(agent.pane_id, text)
  } catch (error) {
    if (!mayHaveArrived(error)) {
      await state.edit((edit) => edit.put({ ...found, owner: undefined, updatedAt: task.updatedAt }))
      throw error
    }
    const arrived = await site
      .seat(task)
      .then((seat) => hasArrived(site, task, seat?.agent))
      .catch(() => false)
    if (!arrived) return state.patch(task, { owner: undefined, status: 'blocked' }).then(() => false)
  }
  await state.patch(task, { owner: undefined, unconfirmed: undefined })
  return true
}

/** What the user asks of a task must not cut across its start, which is refused, or a prompt, which is waited for. */
export async function whenFree(site: Site, found: Task): Promise<Task> {
  const until = Date.now() + PROMPTING_MS
  let task = found
  while (hasLiveOwner(task)) {
    if (task.status !== 'working' || Date.now() > until) fail('agent-busy', { name: task.name })
    await setTimeout(100)
    task = await site.task(task.taskId)
  }
  return task
}
