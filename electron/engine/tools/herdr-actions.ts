import { resolve } from 'node:path'
import { z } from 'zod'
import { MESSAGE_KINDS, ROLES, THINKING_LEVELS, type FollowUp } from '#shared/agents.ts'
import { fail, toProblem } from '#shared/errors.ts'
import { discardsWork } from '#shared/worktrees.ts'
import * as actions from '../agents/actions.ts'
import { close, worktreeLoss } from '../agents/close.ts'
import { checkOurs } from '../agents/follow-up.ts'
import { KIND_NAMES } from '../agents/kinds/kinds.ts'
import { lossText } from '../agents/loss-text.ts'
import { latestReceipt, RECEIPT_WORDS, type Sent } from '../agents/receipts.ts'
import { judged } from '../agents/commands/check.ts'
import { settled } from '../agents/reconcile.ts'
import { resume, spawn } from '../agents/spawn.ts'
import { ownTask } from '../agents/target.ts'
import type { Task } from '../agents/task.ts'
import { obstacleOf } from '../agents/typing.ts'
import { visibleLine } from '../visible.ts'
import { expandTilde } from '../places.ts'
import { admit, admitTo } from './herdr-permissions.ts'
import { resultFor, TARGET, WAIT_MS } from './herdr-readers.ts'
import { clamp, tool, type Call } from './tool.ts'
import { owedTo, whileAwaiting } from './wake-ups.ts'

/** The tools that set agents to work, and stop them. */

const TIMEOUT_MS = { least: 10_000, most: 3_600_000 }

/** A task of ours, once the caller may direct it. */
async function directed(call: Call, verb: string, target: string, text?: string, machine?: string): Promise<Task> {
  const task = await ownTask(call.fleet, target, machine)
  await admitTo(call, verb, task, text)
  return task
}

/** The caller has stopped the task itself, and needs no word of that. */
function withoutNews<T>(call: Call, task: Task, stop: () => Promise<T>): Promise<T> {
  const { fleet, caller } = call
  return whileAwaiting(call, task.taskId, async () => {
    const outcome = await stop()
    if (task.owed?.sessionId === caller.sessionId) await fleet.state.patch(task, { owed: undefined })
    return outcome
  })
}

/** Starts work on a task and waits for it. If the call is cancelled, the agent is interrupted. */
function seeThrough<T>(
  call: Call,
  taskId: string,
  start: () => Promise<T>,
  waitMs: number,
): Promise<[T, Awaited<ReturnType<typeof resultFor>>]> {
  const { fleet, signal } = call
  return whileAwaiting(call, taskId, async () => {
    const started = await start()
    await fleet.state.patch(await fleet.task(taskId), { owed: owedTo(call) })
    const task = await judged(fleet, taskId, waitMs, { signal })
    if (!signal.aborted) return [started, await resultFor(call, task)]
    await fleet.state.patch(task, { owed: undefined })
    await actions.interrupt(fleet, task)
    return fail('spawn-aborted')
  })
}

async function followUp(call: Call, task: Task, message: FollowUp, goAhead = false): Promise<Sent> {
  const { fleet, signal } = call
  try {
    return await actions.message(fleet, task, message, { signal, goAhead })
  } catch (error) {
    const obstacle = obstacleOf(error)
    if (obstacle === 'dialog') fail('dialog-for-user')
    if (obstacle !== 'unrecognised' || goAhead) throw error
    await call.requireApproval(
      `Type into the agent ${task.name}, whose screen cannot be checked. Look first that its editor is empty and that it shows no dialog. It is told: ${visibleLine(JSON.stringify(message.text))}`,
    )
    return followUp(call, task, message, true)
  }
}

const SPAWN = tool(
  'herdr_spawn_agent',
  'Give a task to a coding agent in a herdr pane, outside the sandbox. It sees only the prompt. Its task id, name or pane id is the target of other herdr tools. If you do not wait, you are messaged when it ends or blocks: do not poll.',
  {
    prompt: z.string(),
    kind: z.string().optional().describe(`${KIND_NAMES.common}, etc.`),
    model: z.string().optional().describe(`By default the agent's own. Its form is, ${KIND_NAMES.models}.`),
    thinking: z.enum(THINKING_LEVELS).optional().describe(`The effort, ${KIND_NAMES.levels}.`),
    name: z.string().optional(),
    cwd: z.string().optional(),
    role: z.enum(ROLES).optional(),
    wait: z.boolean().default(true),
    timeout_ms: z.number().optional().describe('Ends only the wait.'),
    agent_args: z.array(z.string()).optional(),
    client_task_id: z.string().optional().describe('Idempotency key.'),
    isolated: z.boolean().optional().describe('In its own git worktree.'),
    machine: z.string().optional(),
  },
  async (
    { cwd: written = '', wait, timeout_ms: wanted, agent_args: agentArgs, client_task_id: clientTaskId, ...rest },
    call,
  ) => {
    const { caller, fleet, signal } = call
    const { sessionId, callId, directory = '' } = caller
    const timeoutMs = clamp(wanted ?? fleet.settings.defaultTimeoutMs, TIMEOUT_MS.least, TIMEOUT_MS.most)
    const cwd = rest.machine === undefined ? resolve(directory, expandTilde(written)) : written || directory
    const { task, started, isNew } = await spawn(
      fleet,
      { ...rest, cwd, timeoutMs, agentArgs, clientTaskId },
      {
        signal,
        origin: { sessionId, callId },
        admit: ({ kind, machine }, folder) =>
          admit(call, `Start a ${kind} agent`, { folder, machine, agentArgs }, rest.prompt),
      },
    )
    const waitMs = wait ? timeoutMs : 0
    if (isNew) return (await seeThrough(call, task.taskId, () => started, waitMs))[1]
    return whileAwaiting(call, task.taskId, async () =>
      resultFor(call, await settled(fleet, task.taskId, waitMs, signal)),
    )
  },
)

const MESSAGE = tool(
  'herdr_message_agent',
  'Send an agent a follow-up or an answer. Leave its permission dialogs to the user.',
  {
    target: TARGET,
    message: z.string(),
    kind: z.enum(MESSAGE_KINDS).optional(),
    round: z.number().optional().describe('Of a review.'),
    wait: z.boolean().default(false),
    timeout_ms: z.number().default(WAIT_MS),
    machine: z.string().optional(),
  },
  async ({ target, message: text, kind, round, wait, timeout_ms: timeoutMs, machine }, call) => {
    const task = await directed(call, 'Message', target, text, machine)
    checkOurs(await call.fleet.paneOf(task))
    call.signal.throwIfAborted()
    const waitMs = wait ? clamp(timeoutMs, 0, TIMEOUT_MS.most) : 0
    const [sent, { status, summary }] = await seeThrough(
      call,
      task.taskId,
      () => followUp(call, task, { text, kind, round }),
      waitMs,
    )
    const { startedTurn } = sent
    const receipt = await latestReceipt(call.fleet, task, sent)
    const message = `${RECEIPT_WORDS[receipt]} The task is ${status}${summary === status ? '.' : `: ${summary}`}`
    return { delivered: receipt === 'delivered', receipt, startedTurn, status, target, message }
  },
)

const RESUME = tool(
  'herdr_resume',
  `Reopen the conversation of a task whose pane is gone. For ${KIND_NAMES.resumable}.`,
  { target: TARGET, message: z.string().optional(), wait: z.boolean().default(true) },
  async ({ target, message: text, wait }, call) => {
    const { fleet, signal } = call
    const task = await ownTask(fleet, target)
    const { taskId, name, cwd, worktree, machine, agentArgs } = task
    const reach = { folder: worktree?.repo ?? cwd, machine, agentArgs }
    // The user may have closed it on purpose, so this is a new start even for the session that made it.
    await admit(call, `Start the agent ${name} again`, reach, text)
    await (
      await resume(fleet, taskId, { signal })
    ).started
    if (text === undefined || signal.aborted) return resultFor(call, await fleet.task(taskId))
    return (
      await seeThrough(call, taskId, () => followUp(call, task, { text }), wait ? fleet.settings.defaultTimeoutMs : 0)
    )[1]
  },
)

const INTERRUPT = tool(
  'herdr_interrupt_agent',
  'Stop an agent, keeping its pane.',
  { target: TARGET },
  async ({ target }, call) => {
    const task = await directed(call, 'Interrupt', target)
    return withoutNews(call, task, () => actions.interrupt(call.fleet, task))
  },
)

const CLOSE = tool(
  'herdr_close_agent',
  'Close a task and its pane.',
  {
    target: TARGET,
    force: z.boolean().default(false).describe('Even if at work.'),
    remove_worktree: z.boolean().default(false).describe('Keeps the branch. Unmerged commits need force.'),
  },
  async ({ target, force, remove_worktree: removeWorktree }, call) => {
    const task = await directed(call, 'Close', target)
    const loss = removeWorktree ? await worktreeLoss(call.fleet, task) : undefined
    if (loss && (discardsWork(loss) || !force)) fail('work-for-user', { detail: lossText(loss) })
    if (loss) await call.requireApproval(`Remove the worktree of ${task.name}. It has ${visibleLine(lossText(loss))}.`)
    return withoutNews(call, task, () =>
      close(call.fleet, task, { force, removeWorktree, discardWork: loss?.stamp }),
    ).catch((error: unknown) => {
      const { reason, detail } = toProblem(error)
      if (reason === 'unmerged-work' || reason === 'work-changed') fail('work-for-user', { detail })
      throw error
    })
  },
)

export const HERDR_ACTIONS = [SPAWN, MESSAGE, RESUME, INTERRUPT, CLOSE]
