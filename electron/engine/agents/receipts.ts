import { appendFileSync } from 'node:fs'
import { join } from 'node:path'
import { MESSAGE_FATES, type FollowUp, type PromptReceipt, type TaskMessage } from '#shared/agents.ts'
import { privateFolder } from '../places.ts'
import { parseInbox } from './agent-files.ts'
import { followUp } from './envelope.ts'
import { holdsPrompt } from './evidence.ts'
import type { Fleet } from './fleet.ts'
import { HERE, readText } from './machine.ts'
import { hasLiveOwner, isInRound, type AwaitedFollowUp, type Task } from './task.ts'

/** What became of a task's follow-ups. One is on the task's record until that is known, and then in a file. */

const SENT_FILE = 'sent.ndjson'

export interface Sent {
  text: string
  receipt: PromptReceipt
  /** False if the agent was at work, and takes it as part of that. */
  startedTurn: boolean
}

type Fate = 'delivered' | 'typed' | 'unsent'

/** A receipt, or the later knowledge that the agent stopped without reading it. */
export type LatestReceipt = PromptReceipt | 'unsent'

/** For the command line and the tools. */
export const RECEIPT_WORDS: Record<LatestReceipt, string> = {
  unsent: 'Not sent: the agent stopped before it had read it. Send it again if you still want it.',
  delivered: 'Delivered.',
  queued: 'Not delivered yet: the agent is at work, and has queued it for its next step. Do not send it again.',
  typed: 'Typed. The agent has no transcript that could confirm it. Do not send it again.',
  unconfirmed: 'Unconfirmed: nothing shows that it arrived. Do not send it again before the pane has been looked at.',
}

export function noteFollowUp(fleet: Fleet, task: Task, { kind, text }: FollowUp, fate: Fate, at = Date.now()): void {
  const type = fate === 'delivered' ? kind : MESSAGE_FATES[fate]
  const line = JSON.stringify({ ts: new Date(at).toISOString(), type, text })
  appendFileSync(join(privateFolder(fleet.localFolder(task)), SENT_FILE), `${line}\n`)
}

export async function followUpsOf(fleet: Fleet, task: Task): Promise<(TaskMessage & { time: number })[]> {
  const noted = parseInbox((await readText(HERE, join(fleet.localFolder(task), SENT_FILE)))?.text ?? '', 'user')
  const awaited = (task.awaited ?? [])
    .filter(({ at }) => !noted.some(({ time }) => time === at))
    .map(({ followUp: { text }, at, receipt }) => ({
      from: 'user' as const,
      type: MESSAGE_FATES[receipt === 'queued' ? receipt : 'unconfirmed'],
      text,
      time: at,
    }))
  return [...noted, ...awaited]
}

/** For a caller that has waited since it sent a follow-up, which the agent may have read by now. */
export async function latestReceipt(fleet: Fleet, { taskId }: Task, { receipt, text }: Sent): Promise<LatestReceipt> {
  if (receipt === 'delivered' || receipt === 'typed') return receipt
  const task = await settleFollowUps(fleet, await fleet.task(taskId))
  const filed = (await followUpsOf(fleet, task)).findLast((message) => message.text === text)
  if (!filed) return 'unconfirmed'
  const fates = Object.keys(MESSAGE_FATES) as (keyof typeof MESSAGE_FATES)[]
  return fates.find((fate) => MESSAGE_FATES[fate] === filed.type) ?? 'delivered'
}

async function fateOf(fleet: Fleet, task: Task, awaited: AwaitedFollowUp): Promise<Fate | undefined> {
  const { receipt, sessionValue, transcriptBytes } = awaited
  if (receipt === 'delivered' || receipt === 'typed') return receipt
  const from = sessionValue === task.session?.value ? transcriptBytes : 0
  const isHeld = await holdsPrompt(fleet.machine(task.machine), task, from, followUp(task, awaited.followUp))
  if (isHeld) return 'delivered'
  if (!isInRound(task)) return 'unsent'
  return isHeld === undefined && !('prompt' in task.state) ? 'typed' : undefined
}

/** Files the follow-ups whose fate is now known. Gives the task as that leaves it, or as it was. */
export async function settleFollowUps(fleet: Fleet, task: Task): Promise<Task> {
  const { awaited } = task
  if (!awaited || hasLiveOwner(task)) return task
  const fates = await Promise.all(awaited.map((one) => fateOf(fleet, task, one)))
  if (!fates.some(Boolean)) return task
  // Under the record's lock, so that each is filed once, and before it leaves the record.
  const file = (): Partial<Task> => {
    for (const [index, fate] of fates.entries())
      if (fate) noteFollowUp(fleet, task, awaited[index]!.followUp, fate, awaited[index]!.at)
    const left = awaited.filter((_, index) => !fates[index])
    return { awaited: left.length > 0 ? left : undefined }
  }
  return (await fleet.state.patch(task, file, { ifUnchanged: true })) ?? task
}
