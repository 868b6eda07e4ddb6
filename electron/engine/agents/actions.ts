import { setTimeout } from 'node:timers/promises'
import type { FollowUp, PromptReceipt } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { checkLength, deliver, hasArrived, whenFree } from './delivery.ts'
import { followUp, typable } from './envelope.ts'
import { gather, holdsPrompt } from './evidence.ts'
import { auditMessage, checkOurs, current, listener, livePane, sendInTurn, sendNow, sentAs } from './follow-up.ts'
import { harvest } from './harvest.ts'
import { asksOutsideTurn, bringToStop } from './interrupt.ts'
import { withKeyboard } from './keyboard.ts'
import { readText } from './machine.ts'
import { enqueue } from './queue.ts'
import { settleFollowUps, type Sent } from './receipts.ts'
import { freeSlots } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import type { Foreign } from './target.ts'
import { placeOf, type TaskPane } from './task-pane.ts'
import { holdsSlot, isBeingSent, nameOf, type Task } from './task.ts'
import { findTranscript } from './transcripts.ts'
import { leaveQueue, waitForTurn, type Waiting } from './turns.ts'
import { lookAt, typePrompt, type Consent } from './typing.ts'
import { progressOf } from './verdict.ts'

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
  options: Waiting & Consent = {},
): Promise<Sent & { isQueued?: true }> {
  const text = typable(typed)
  if (text === '') fail('bad-spawn', { name: 'message' })
  checkLength(text)
  const written = { text, kind, round }
  if (!('taskId' in to)) return promptForeign(fleet, to, written, options)
  for (;;) {
    const task = await current(fleet, to)
    if (isBeingSent(task)) {
      await setTimeout(SENDING_POLL_MS)
      continue
    }
    if (task.ticket) fail('already-queued', { name: nameOf(task) })
    const sent = await (holdsSlot(task) ? sendNow : sendWithSlot)(fleet, task, written, options)
    if (sent) return sent
  }
}

/** Undefined if the task has changed since it was read. */
async function sendWithSlot(
  fleet: Fleet,
  task: Task,
  written: FollowUp,
  { staysQueued, signal, goAhead }: Waiting & Consent,
) {
  await listener(fleet, task, { goAhead })
  await freeSlots(fleet)
  const queued = await fleet.state.edit((edit) =>
    edit.tasks.some(({ taskId, updatedAt }) => taskId === task.taskId && updatedAt === task.updatedAt)
      ? enqueue(fleet, edit, task, { kind: 'message', followUp: written }, staysQueued)
      : undefined,
  )
  if (!queued) return undefined
  if (staysQueued && !queued.turn) return { ...sentAs(written, 'queued', true), isQueued: true as const }
  // What the user saw in the pane holds for now, and not for whenever a slot comes free.
  return sendInTurn(fleet, await waitForTurn(fleet, queued, signal), written, { goAhead: queued.turn && goAhead })
}

/** An agent that is not ours has no record to keep a doubt in. */
async function promptForeign(fleet: Fleet, to: Foreign, written: FollowUp, { goAhead }: Consent): Promise<Sent> {
  const { name, agent } = to
  const machine = fleet.machine(to.machine)
  const own = { kind: agent.agent ?? '', session: agent.agent_session }
  const text = followUp({ name, kind: own.kind }, written)
  // It may be on a machine whose files we cannot read.
  const from = await findTranscript(machine, own).then(
    (found) => found?.size ?? 0,
    () => undefined,
  )
  const isInTranscript = async (): Promise<boolean | undefined> =>
    from === undefined ? undefined : holdsPrompt(machine, own, from, text)
  const receipt = await typePrompt(fleet.herdr(to.machine), agent, text, { goAhead, isInTranscript })
  auditMessage(fleet, name, written, receipt)
  return sentAs(written, receipt, agent.agent_status === 'working')
}

/** The user's go-ahead for a task that waits for it, or for a prompt in doubt. That is looked for once more first. */
export async function sendWaiting(fleet: Fleet, found: Task): Promise<PromptReceipt> {
  const task = await whenFree(fleet, await fleet.task(found.taskId))
  const { state, name, artifactDir } = task
  const pane = await livePane(fleet, task)
  checkOurs(pane)
  const machine = fleet.machine(task.machine)
  const text =
    state.phase === 'unsent'
      ? (await readText(machine, machine.join(artifactDir, 'prompt.md')))?.text
      : 'prompt' in state && state.prompt.text
  if (!text) fail('nothing-to-send', { name })
  if (await hasArrived(fleet, task, pane.agent)) return (await findTranscript(machine, task)) ? 'delivered' : 'typed'
  // The first copy may be among them.
  if ((await lookAt(fleet.herdr(task.machine), pane.agent)).queued.length > 0) fail('agent-busy', { name })
  return (await deliver(fleet, task, pane.agent, text, { goAhead: true })) ?? sendWaiting(fleet, task)
}

async function stop(fleet: Fleet, task: Task, pane: TaskPane, outcome: 'interrupted' | 'idle'): Promise<void> {
  await harvest(fleet, task, pane, outcome)
  const isInterrupt = outcome === 'interrupted'
  const interrupted = isInterrupt ? (await gather(fleet.machine(task.machine), task)).round?.promptedAt : undefined
  await fleet.state.patch(task, ({ ending, round }) => ({
    round: round && { ...round, interrupted },
    state: { phase: 'ended', outcome, settledSeq: pane.agent?.state_change_seq },
    ending: { ...ending, at: Date.now(), unseen: undefined },
  }))
  await settleFollowUps(fleet, await fleet.task(task.taskId))
}

export async function interrupt(fleet: Fleet, found: Task): Promise<{ interrupted: boolean; message: string }> {
  const task = await current(fleet, found)
  if (task.ticket) await leaveQueue(fleet, task)
  if (task.ticket && !holdsSlot(task)) return { interrupted: true, message: 'Taken out of the queue.' }
  const pane = await livePane(fleet, task)
  checkOurs(pane)
  const isIdle = !holdsSlot(task) || (task.state.phase === 'dialog' && (await asksOutsideTurn(fleet, task, pane.agent)))
  if (isIdle) return { interrupted: false, message: 'It was not at work.' }
  if (task.state.phase === 'unsent') {
    // Nothing runs yet, and a key would answer the dialog that it waits at.
    const state = { phase: 'ended', outcome: 'interrupted', settledSeq: pane.agent.state_change_seq } as const
    const takenBack = await fleet.state.patch(task, { state, ending: { at: Date.now() } }, { ifUnchanged: true })
    if (!takenBack) return interrupt(fleet, task)
  } else {
    await withKeyboard(fleet, task, async () => {
      const agent = await bringToStop(fleet, task, pane.agent)
      // Keys do not reach what it has started in the background.
      if (agent && progressOf(await gather(fleet.machine(task.machine), task)) === 'background')
        fail('not-stopped', { name: nameOf(task) })
      await stop(fleet, await fleet.task(task.taskId), { ...pane, agent }, 'interrupted')
    })
  }
  fleet.state.audit('interrupt', { taskId: task.taskId, name: task.name })
  return { interrupted: true, message: 'Interrupted.' }
}

/** For a pane that herdr wrongly reports as working. It holds until herdr reports a change. */
export async function markIdle(fleet: Fleet, found: Task): Promise<void> {
  const task = await whenFree(fleet, found)
  await stop(fleet, task, await livePane(fleet, task), 'idle')
}
