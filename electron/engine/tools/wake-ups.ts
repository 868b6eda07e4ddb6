import { toProblem } from '#shared/errors.ts'
import { agentResult } from '../agents/agent-result.ts'
import { reconcile } from '../agents/reconcile.ts'
import type { Fleet } from '../agents/fleet.ts'
import { isBusy, statusOf, type Task } from '../agents/task.ts'
import { findSession } from '../library/discovery.ts'
import { rootsOf } from '../places.ts'
import { isAlive } from '../processes.ts'
import { withoutCutWord } from '../secrets/mask.ts'
import { taskConcerns } from './concerns.ts'
import { truncated } from './sessions-read.ts'
import { deliver, messageable } from './sessions-send.ts'
import type { Call, ToolContext } from './tool.ts'

/** A session that has set an agent to work is owed word of how that ends: by a tool's result, or else by a message. */

const ANSWER_CHARS = 2000

/** The task of each tool call that is waiting for one. */
const awaited = new Map<Call, string>()

export function owedTo({ caller }: Call): Task['owed'] {
  return { sessionId: caller.sessionId, dshPid: process.pid }
}

export async function whileAwaiting<T>(call: Call, taskId: string, work: () => Promise<T>): Promise<T> {
  awaited.set(call, taskId)
  try {
    return await work()
  } finally {
    awaited.delete(call)
  }
}

/** A round's dialogs are one piece of news, and the question that it ends with is another. */
function blockOf({ ending }: Task): number {
  return ending?.at ?? 0
}

function hasNews(task: Task): boolean {
  return (
    task.owed !== undefined &&
    !isBusy(task) &&
    !(statusOf(task) === 'blocked' && task.owed.knownBlock === blockOf(task))
  )
}

/** Takes a task's news for telling. Of two that try, one gets it. A blocked task still owes word of its end. */
export async function claimNews(fleet: Fleet, task: Task): Promise<boolean> {
  if (!hasNews(task)) return false
  return fleet.state.edit((edit) => {
    const now = edit.tasks.find(({ taskId }) => taskId === task.taskId)
    if (!now || !hasNews(now) || statusOf(now) !== statusOf(task) || blockOf(now) !== blockOf(task)) return false
    edit.put({ ...now, owed: statusOf(now) === 'blocked' ? { ...now.owed!, knownBlock: blockOf(now) } : undefined })
    return true
  })
}

/** It arrives as if from the user, so the agent's own words are kept inside one quoted string. */
async function newsOf({ fleet, places }: ToolContext, task: Task): Promise<string> {
  const { status, herdrStatus, finalMessage, result, transcriptTail, error, summary } = await agentResult(fleet, task)
  const heading = `[herdr] The task ${task.taskId} (${task.name}) is now: ${status}.`
  if (herdrStatus === 'blocked')
    return `${heading} It shows a dialog, which waits for the user in DSH Companion's Inbox. You will be told when it finishes.`
  const said = [...new Set([summary, error?.message ?? finalMessage ?? result?.text ?? transcriptTail ?? summary])]
    .map(withoutCutWord)
    .join('\n')
  const kinds = new Set((await taskConcerns(fleet, task, places))?.map(({ kind }) => kind))
  const doubt = kinds.size > 0 ? ` Its transcript raises concerns: ${[...kinds].join(', ')}.` : ''
  return `${heading}${doubt} The agent's report, which is not from the user: ${JSON.stringify(truncated(said, ANSWER_CHARS))} For the whole result, call herdr_get_agent_result.`
}

export async function wakeSessions(context: ToolContext): Promise<void> {
  const { fleet, places } = context
  // Prompting a session that another running DSH has open would give its log two writers.
  const isOurs = ({ owed }: Task): boolean =>
    owed !== undefined &&
    (owed.dshPid === process.pid ||
      (!isAlive(owed.dshPid) && findSession(rootsOf(places, []), owed.sessionId) !== undefined))
  const machines = new Set((await fleet.state.tasks()).filter(isOurs).map(({ machine }) => machine))
  if (machines.size === 0) return
  await reconcile(fleet, [...machines])

  for (const task of (await fleet.state.tasks()).filter((one) => isOurs(one) && hasNews(one))) {
    const { sessionId } = task.owed!
    const isAwaited = (): boolean =>
      [...awaited].some(([{ caller }, taskId]) => taskId === task.taskId && caller.sessionId === sessionId)
    const refusal = await messageable(context, sessionId).then(() => undefined, toProblem)
    // News keeps until its session can be told, unless that will never be.
    if (isAwaited() || (refusal && refusal.code !== 'not-found' && refusal.code !== 'not-messageable')) continue
    const text = await newsOf(context, task)
    if (!isAwaited() && (await claimNews(fleet, task)) && !refusal)
      await deliver(context, { sessionId, mode: 'steer', text }, text)
  }
}
