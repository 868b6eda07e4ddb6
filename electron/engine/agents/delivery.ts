import { setTimeout } from 'node:timers/promises'
import { fail, toProblem } from '#shared/errors.ts'
import { beginRound } from './changes/rounds.ts'
import { gather, markRound } from './evidence.ts'
import type { Agent } from './herdr/records.ts'
import { isHerdrError } from './herdr/transports.ts'
import { keptOf } from './kept.ts'
import { thisOwner } from './owner.ts'
import type { Fleet } from './fleet.ts'
import { hasLiveOwner, isInRound, type Snapshots, type Task } from './task.ts'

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
export async function hasArrived(fleet: Fleet, task: Task, agent: Agent | undefined): Promise<boolean> {
  if (!('prompt' in task.state)) return false
  const { text, stateSeq } = task.state.prompt
  if (agent && agent.state_change_seq > stateSeq && agent.agent_status !== 'idle' && agent.agent_status !== 'unknown')
    return true
  const session = agent?.agent_session ?? task.session
  const { round, result } = await gather(fleet.machine(task.machine), { ...task, session })
  return round?.prompt.includes(text.split('\n')[0]!) === true || result?.isEarlier === false
}

/** If the folder cannot be kept as it is, this throws, and nothing is sent. An agent at work goes on with its round. */
async function snapshotsForPrompt(fleet: Fleet, task: Task): Promise<Snapshots | undefined> {
  if (isInRound(task) && task.promptedAt !== undefined && task.snapshots?.rounds.at(-1)?.end === undefined)
    return task.snapshots
  const earlier = task.snapshots ? undefined : (await keptOf(fleet, task)).changes
  return beginRound(fleet.machine(task.machine), task, { changedPaths: earlier?.files.map(({ path }) => path) })
}

/**
 * Sends a prompt once. The record says so beforehand, so that after a crash it counts as unconfirmed and not as unsent.
 * Returns whether it is known to have arrived, or undefined if somebody else got to the task first.
 */
export async function deliver(fleet: Fleet, found: Task, agent: Agent, text: string): Promise<boolean | undefined> {
  checkListens(agent)
  const session = agent.agent_session ?? found.session
  const snapshots = await snapshotsForPrompt(fleet, found)
  const round = await markRound(fleet.machine(found.machine), { ...found, session })
  const prompt = { text, stateSeq: agent.state_change_seq }
  const sending: Partial<Task> = {
    state: { phase: 'sending', owner: thisOwner(), prompt },
    promptedAt: Date.now(),
    session,
    round,
    snapshots,
    ending: undefined,
    ticket: undefined,
  }
  const task = await fleet.state.patch(found, sending, { ifUnchanged: true })
  if (!task) return undefined

  let arrived = true
  try {
    await fleet.herdr(task.machine).prompt(agent.pane_id, text)
  } catch (error) {
    if (!mayHaveArrived(error)) {
      await fleet.state.patch(
        task,
        Object.fromEntries(Object.keys(sending).map((key) => [key, found[key as keyof Task]])),
      )
      throw error
    }
    arrived = await fleet
      .paneOf(task)
      .then((pane) => hasArrived(fleet, task, pane?.agent))
      .catch(() => false)
  }
  await fleet.state.patch(task, {
    state: arrived ? { phase: 'working', status: 'working' } : { phase: 'unconfirmed', prompt },
  })
  return arrived
}

/** What the user asks of a task must not cut across its start, which is refused, or a prompt, which is waited for. */
export async function whenFree(fleet: Fleet, found: Task): Promise<Task> {
  const until = Date.now() + PROMPTING_MS
  let task = found
  while (hasLiveOwner(task)) {
    if (task.state.phase !== 'sending' || Date.now() > until) fail('agent-busy', { name: task.name })
    await setTimeout(100)
    task = await fleet.task(task.taskId)
  }
  return task
}
