import { resolve } from 'node:path'
import type { CloseOptions, FollowUp, SpawnRequest } from '#shared/agents.ts'
import { isPending, type CheckView } from '#shared/attempts.ts'
import { fail, inOneLine } from '#shared/errors.ts'
import * as actions from '../engine/agents/actions.ts'
import { agentResult, foreignResult } from '../engine/agents/agent-result.ts'
import { deleteOldSnapshots } from '../engine/agents/changes/expiry.ts'
import { restore } from '../engine/agents/changes/restore.ts'
import { close } from '../engine/agents/close.ts'
import { askForCheck, checked, judged, stopCommand } from '../engine/agents/commands/check.ts'
import { outputOf } from '../engine/agents/commands/runs.ts'
import { answerPrinted, dialogToPrint } from '../engine/agents/dialog.ts'
import { listAgents } from '../engine/agents/fleet-list.ts'
import { latestReceipt, RECEIPT_WORDS, type LatestReceipt } from '../engine/agents/receipts.ts'
import { settled } from '../engine/agents/reconcile.ts'
import { Fleet } from '../engine/agents/fleet.ts'
import { attemptsWith, resume, spawnAttempts, startAgain } from '../engine/agents/spawn.ts'
import { checkText, mergeText } from '../engine/agents/standing-text.ts'
import { standingOf } from '../engine/agents/standing.ts'
import { findTarget, ownTask } from '../engine/agents/target.ts'
import { isBusy, isUnderWay, nameOf, shownStatus, statusOf, type Task } from '../engine/agents/task.ts'
import { leaveQueue, untilServed } from '../engine/agents/turns.ts'
import { expandTilde, placesFrom } from '../engine/places.ts'
import { readSettings } from '../engine/settings/settings-file.ts'
import { taskConcerns } from '../engine/tools/concerns.ts'
import { choicesOf, comparison, type Report } from './attempts.ts'
import { cleanUpCommand, landCommand, type LandOptions } from './land.ts'
import { columns, printJson, printLines, type OutputOptions } from './output.ts'

export interface AgentOptions extends LandOptions, CloseOptions, Omit<SpawnRequest, 'prompt' | 'cwd' | 'kind'> {
  cwd?: string
  kind?: string
  agentArg?: string[]
  attempts?: number
  setUp?: string
  check?: string
  cancel?: boolean
  round?: number
  wait?: boolean
  queue?: boolean
  ownedOnly?: boolean
  confirm?: boolean
  goAhead?: boolean
  staged?: boolean
}

const WAIT_MS = 600_000

const { values } = readSettings(placesFrom(process.env).data)
const fleet = new Fleet(() => values)

function print({ json }: OutputOptions, value: object, lines: string[]): void {
  if (fleet.state.notice) printLines([`Warning: ${inOneLine(fleet.state.notice)}`], process.stderr)
  if (json) printJson(value)
  else printLines(lines)
}

async function reportOn(task: Task): Promise<Report> {
  return { ...(await agentResult(fleet, task)), concerns: await taskConcerns(fleet, task, placesFrom(process.env)) }
}

async function printTask(task: Task, options: OutputOptions): Promise<Report> {
  const report = await reportOn(task)
  // A question in its result is answered in words. Without a pane there is no screen to read, and `keys` says so.
  const isAsking = report.blocked && (report.herdrStatus === 'blocked' || task.state.phase !== 'question')
  const dialog = isAsking && (await dialogToPrint(fleet, task).catch(() => undefined))
  if (dialog) report.blocked = { question: dialog, tail: dialog }
  const { status, summary, finalMessage, result: file, transcriptTail, blocked, error, files, warnings } = report
  const text = blocked?.question ?? finalMessage ?? file?.text ?? transcriptTail ?? ''
  const notes = [
    ...(files.length > 0 ? [`Files: ${files.join(', ')}`] : []),
    ...(report.usage?.cost.text ? [`Estimated cost: ${report.usage.cost.text}`] : []),
    ...(report.check ? [`Check: ${checkText(report.check)}`] : []),
    ...(report.merge ? [`Merge: ${mergeText(report.merge)}`] : []),
    ...(error ? [inOneLine(error)] : []),
    ...warnings,
    ...(report.concerns ?? []).map(({ message }) => `Concern: ${message}`),
  ]
  print(options, report, [
    `${nameOf(task)} (${task.taskId}): ${task.ticket ? summary : status}`,
    ...(summary === status || task.ticket ? [] : [summary]),
    ...notes,
    '',
    ...text.split('\n'),
  ])
  return report
}

function exitStatusOfCheck(check: CheckView | undefined, { wait }: AgentOptions): number {
  if (isPending(check)) return wait ? 2 : 0
  return !check || (check.status === 'passed' && !check.stale) ? 0 : 3
}

/** 0 only for work that is done, or that goes on while nobody waits for it. 2 is not over yet, and 3 is over and not done. */
function exitStatusOf(task: Task, check: CheckView | undefined, options: AgentOptions): number {
  const { state } = task
  if (isBusy(task)) return options.wait ? 2 : 0
  if (isUnderWay(task)) return 2
  const isDone = state.phase === 'closed' ? !state.wasUnfinished && task.promptedAt : statusOf(task) === 'completed'
  return isDone ? exitStatusOfCheck(check, options) : 3
}

async function printResult(task: Task, options: AgentOptions): Promise<void> {
  process.exitCode = exitStatusOf(task, (await printTask(task, options)).check, options)
}

/** Returns the exit status of the one that did best. */
async function printAttempts(tasks: Task[], options: AgentOptions): Promise<number> {
  const attempts = await Promise.all(tasks.map(reportOn))
  print(options, { attempts }, comparison(tasks, attempts))
  return Math.min(...tasks.map((task, at) => exitStatusOf(task, attempts[at]!.check, options)))
}

function printReceipt(receipt: LatestReceipt, more: object, options: OutputOptions): void {
  const message = RECEIPT_WORDS[receipt]
  if (receipt === 'unconfirmed') process.exitCode = 2
  if (receipt === 'unsent') process.exitCode = 3
  print(options, { delivered: receipt === 'delivered', receipt, ...more, message }, [message])
}

/** A task of ours, with its pane confirmed if the user says so. */
async function confirmed(target: string, { confirm }: AgentOptions): Promise<Task> {
  const task = await ownTask(fleet, target)
  if (confirm) await actions.confirmPane(fleet, task)
  return fleet.task(task.taskId)
}

async function waitFor(
  { taskId }: Task,
  { wait, timeoutMs = WAIT_MS }: AgentOptions,
  signal: AbortSignal,
): Promise<Task> {
  const until = Date.now() + (wait ? timeoutMs : 0)
  await untilServed(fleet, taskId, until - Date.now(), signal)
  return judged(fleet, taskId, until - Date.now(), { signal, seesThrough: true })
}

export const commands = {
  async list(_args: string[], options: AgentOptions): Promise<void> {
    const { agents, warnings } = await listAgents(fleet, options)
    const rows = agents.map(({ taskId = '', name, title, kind, status, machine, cwd = '' }) => [
      taskId,
      title ?? name,
      kind,
      status,
      machine ? `${machine}:${cwd}` : cwd,
    ])
    const table = rows.length > 0 ? columns([['Task', 'Name', 'Kind', 'Status', 'Folder'], ...rows]) : ['No agents.']
    print(options, { agents, warnings }, [...table, ...warnings.map(inOneLine)])
  },

  async spawn([prompt]: string[], options: AgentOptions, signal: AbortSignal): Promise<void> {
    const cwd = options.machine === undefined ? resolve(expandTilde(options.cwd ?? '.')) : (options.cwd ?? resolve())
    const { setUp, check } = options
    const all = await spawnAttempts(
      fleet,
      {
        ...options,
        prompt: prompt!,
        cwd,
        agentArgs: options.agentArg,
        isolated: options.isolated || options.attempts !== undefined,
      },
      choicesOf(options),
      { signal, staysQueued: options.queue, commands: { setUp, check } },
    )
    const waiting = { timeoutMs: values.defaultTimeoutMs, ...options, wait: options.wait && !options.queue }
    const ended = await Promise.all(
      all.map(async ({ task, started, isNew }) => {
        // An attempt that does not start says so on its record, and the others go on.
        await (task.attempt ? started.catch(() => {}) : started)
        const now = await waitFor(task, waiting, signal)
        if (signal.aborted && isNew && (isUnderWay(now) || now.ticket)) await actions.interrupt(fleet, now)
        return now
      }),
    )
    if (signal.aborted) fail('spawn-aborted')
    if (options.attempts === undefined) return printResult(ended[0]!, waiting)
    process.exitCode = await printAttempts(ended, waiting)
  },

  async compare([target]: string[], options: AgentOptions): Promise<void> {
    const task = await settled(fleet, (await ownTask(fleet, target!)).taskId, 0)
    await printAttempts(attemptsWith(task, await fleet.state.tasks()), options)
  },

  async check([target]: string[], options: AgentOptions, signal: AbortSignal): Promise<void> {
    const task = await settled(fleet, (await ownTask(fleet, target!)).taskId, 0)
    if (options.cancel) {
      const cancelled = await stopCommand(fleet, task)
      return print(options, { cancelled }, [cancelled ? 'It has been told to stop.' : 'No command is running.'])
    }
    await askForCheck(fleet, task)
    const { check } = await standingOf(
      fleet,
      await checked(fleet, task.taskId, Infinity, { signal, seesThrough: true }),
    )
    const output = await outputOf(fleet, task, 'check')
    process.exitCode = exitStatusOfCheck(check, { wait: true })
    print(options, { check, output }, [...output.split('\n'), `Check: ${checkText(check!)}`])
  },

  async result([target]: string[], options: AgentOptions, signal: AbortSignal): Promise<void> {
    const found = await findTarget(fleet, target!, options.machine)
    if ('taskId' in found) return printResult(await waitFor(found, options, signal), options)
    const report = await foreignResult(fleet, found)
    print(options, report, [`${target}: ${report.status}`, '', ...(report.transcriptTail ?? '').split('\n')])
  },

  async message([target, text]: string[], options: AgentOptions, signal: AbortSignal): Promise<void> {
    const message: FollowUp = { text: text!, kind: options.kind as FollowUp['kind'], round: options.round }
    const to = await findTarget(fleet, target!, options.machine)
    const sent = await actions.message(fleet, to, message, { signal, goAhead: options.goAhead })
    const task = 'taskId' in to ? await waitFor(to, options, signal) : undefined
    const receipt = task ? await latestReceipt(fleet, task, sent) : sent.receipt
    const awaited = options.wait && receipt !== 'unconfirmed' ? task : undefined
    const check = awaited && (await standingOf(fleet, awaited)).check
    if (awaited) process.exitCode = exitStatusOf(awaited, check, options)
    const report = { startedTurn: sent.startedTurn, status: task && shownStatus(task), target, check }
    printReceipt(receipt, report, options)
    if (awaited && !options.json) await printTask(awaited, options)
  },

  async send([target]: string[], options: AgentOptions): Promise<void> {
    printReceipt(await actions.sendWaiting(fleet, await confirmed(target!, options)), { target }, options)
  },

  async keys([target, ...keys]: string[], options: AgentOptions): Promise<void> {
    const dialog = await answerPrinted(fleet, await confirmed(target!, options), keys)
    print(options, { sent: keys, dialog }, ['Sent.', ...(dialog ? ['', ...dialog.split('\n')] : [])])
  },

  async interrupt([target]: string[], options: AgentOptions): Promise<void> {
    const result = await actions.interrupt(fleet, await confirmed(target!, options))
    print(options, result, [result.message])
  },

  async resume([target]: string[], options: AgentOptions, signal: AbortSignal): Promise<void> {
    const { task, started } = await resume(fleet, target!, { signal })
    await started
    await printTask(await fleet.task(task.taskId), options)
  },

  async restore([target, ...paths]: string[], options: AgentOptions): Promise<void> {
    const { round, staged, undo } = options
    const task = await settled(fleet, (await ownTask(fleet, target!)).taskId, 0)
    const restored = await restore(
      fleet,
      task,
      paths.map((path) => ({ path, round, staged, undo })),
    )
    const lines = restored.map(
      ({ path, keptPath }) =>
        `${options.undo ? 'Undid the restore of' : 'Restored'} ${path}.${keptPath ? ` What it replaced is in ${keptPath}` : ''}`,
    )
    print(options, { restored }, lines)
  },

  land: ([target]: string[], options: AgentOptions, signal: AbortSignal) =>
    landCommand(fleet, target!, options, signal),

  'clean-up': ([target]: string[], options: AgentOptions, signal: AbortSignal) =>
    cleanUpCommand(fleet, target!, options, signal),

  async start([target]: string[], options: AgentOptions, signal: AbortSignal): Promise<void> {
    const { task, started } = await startAgain(fleet, await ownTask(fleet, target!), { signal })
    await started
    await printTask(await fleet.task(task.taskId), options)
  },

  async cancel([target]: string[], options: AgentOptions): Promise<void> {
    await leaveQueue(fleet, await ownTask(fleet, target!))
    print(options, { cancelled: true }, ['Taken out of the queue.'])
  },

  async close([target]: string[], options: AgentOptions): Promise<void> {
    const result = await close(fleet, await confirmed(target!, options), options)
    print(options, result, [result.message])
    await deleteOldSnapshots(fleet)
  },
}
