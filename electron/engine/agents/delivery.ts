import { setTimeout } from 'node:timers/promises'
import type { FollowUp, PromptReceipt } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { beginRound } from './changes/rounds.ts'
import { gather, holdsPrompt, markRound, sessionWith } from './evidence.ts'
import type { Agent } from './herdr/records.ts'
import { keptOf } from './kept.ts'
import { withKeyboard } from './keyboard.ts'
import { kindOf } from './kinds/kinds.ts'
import { thisOwner } from './owner.ts'
import type { Fleet } from './fleet.ts'
import { hasLiveOwner, isInRound, type Snapshots, type Task } from './task.ts'
import { checkEditor, obstacleOf, typePrompt, type Consent } from './typing.ts'

/** A prompt is one argument on herdr's command line, which Linux caps at 128 KiB. */
const PROMPT_BYTES = 100_000
const PROMPTING_MS = 20_000

export function checkLength(text: string): void {
  const length = Buffer.byteLength(text)
  if (length > PROMPT_BYTES) fail('prompt-too-long', { length, max: PROMPT_BYTES })
}

/** Whether a prompt in doubt did arrive. Only for an agent without a transcript does its having worked since count. */
export async function hasArrived(fleet: Fleet, task: Task, agent: Agent | undefined): Promise<boolean> {
  if (!('prompt' in task.state)) return false
  const { text, stateSeq } = task.state.prompt
  const machine = fleet.machine(task.machine)
  const now = { ...task, session: agent?.agent_session ?? task.session }
  const isHeld = await holdsPrompt(machine, now, task.round?.transcriptBytes ?? 0, text)
  if (isHeld !== undefined) return isHeld
  if (agent && agent.state_change_seq > stateSeq && agent.agent_status !== 'idle' && agent.agent_status !== 'unknown')
    return true
  return (await gather(machine, now)).result?.isEarlier === false
}

/** If the folder cannot be kept as it is, this throws, and nothing is sent. An agent at work goes on with its round. */
async function snapshotsForPrompt(fleet: Fleet, task: Task): Promise<Snapshots | undefined> {
  if (isInRound(task) && task.promptedAt !== undefined && task.snapshots?.rounds.at(-1)?.end === undefined)
    return task.snapshots
  const earlier = task.snapshots ? undefined : (await keptOf(fleet, task)).changes
  return beginRound(fleet.machine(task.machine), task, { changedPaths: earlier?.files.map(({ path }) => path) })
}

export interface Delivery extends Consent {
  /** What the prompt wraps, the first time that a follow-up is typed. */
  followUp?: FollowUp
}

/**
 * Sends a prompt once. The record says so beforehand, so that after a crash it counts as unconfirmed and not as unsent.
 * Undefined if somebody else got to the task first.
 */
export function deliver(
  fleet: Fleet,
  task: Task,
  agent: Agent,
  text: string,
  delivery: Delivery = {},
): Promise<PromptReceipt | undefined> {
  return withKeyboard(fleet, task, () => recordAndType(fleet, task, agent, text, delivery))
}

async function recordAndType(
  fleet: Fleet,
  found: Task,
  agent: Agent,
  text: string,
  { goAhead, followUp }: Delivery,
): Promise<PromptReceipt | undefined> {
  const [herdr, machine] = [fleet.herdr(found.machine), fleet.machine(found.machine)]
  await checkEditor(herdr, agent, { goAhead })
  const session = agent.agent_session ?? found.session
  const snapshots = await snapshotsForPrompt(fleet, found)
  const round = await markRound(machine, { ...found, session })
  const prompt = { text, stateSeq: agent.state_change_seq }
  const { transcriptBytes } = round
  const at = Date.now()
  const awaitedAs = (receipt: PromptReceipt): Task['awaited'] =>
    followUp
      ? [...(found.awaited ?? []), { followUp, at, sessionValue: session?.value, transcriptBytes, receipt }]
      : found.awaited
  const sending: Partial<Task> = {
    state: { phase: 'sending', owner: thisOwner(), prompt },
    promptedAt: at,
    session,
    round,
    snapshots,
    awaited: awaitedAs('unconfirmed'),
    ending: undefined,
    ticket: undefined,
  }
  const task = await fleet.state.patch(found, sending, { ifUnchanged: true })
  if (!task) return undefined

  let opened: Partial<Task> | undefined
  const isInTranscript = async (now: Agent): Promise<boolean | undefined> => {
    const isHeld = await holdsPrompt(machine, { ...task, session: now.agent_session ?? session }, transcriptBytes, text)
    if (isHeld || !kindOf(task.kind).sessionsSince) return isHeld
    if (now.agent_session || (session && agent.agent_status === 'working')) return false
    const other = await sessionWith(machine, task, text)
    opened = other && { session: other, round: { ...round, transcriptBytes: 0 } }
    return opened !== undefined
  }
  const receipt = await typePrompt(herdr, agent, text, { goAhead, isInTranscript }).catch(async (error: unknown) => {
    const before = Object.fromEntries(Object.keys(sending).map((key) => [key, found[key as keyof Task]]))
    await fleet.state.patch(task, before)
    throw error
  })
  await fleet.state.patch(task, {
    state: receipt === 'unconfirmed' ? { phase: 'unconfirmed', prompt } : { phase: 'working', status: 'working' },
    awaited: awaitedAs(receipt),
    ...opened,
    // It may never arrive, and the round that it would join is still to be judged.
    ...(receipt === 'queued' && found.round && { round: found.round, promptedAt: found.promptedAt }),
  })
  return receipt
}

/** Sends a task its first prompt, or records what is in the way. False if somebody else got to the task first. */
export async function deliverOrHold(fleet: Fleet, task: Task, agent: Agent, text: string): Promise<boolean> {
  try {
    return (await deliver(fleet, task, agent, text)) !== undefined
  } catch (error) {
    const obstacle = obstacleOf(error)
    if (!obstacle) throw error
    if (task.state.phase === 'unsent' && task.state.obstacle === obstacle) return true
    const held = await fleet.state.patch(task, { state: { phase: 'unsent', obstacle } }, { ifUnchanged: true })
    return held !== undefined
  }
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
