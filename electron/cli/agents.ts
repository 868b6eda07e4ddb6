import { resolve } from 'node:path'
import type { CloseOptions, FollowUp, SpawnRequest } from '#shared/agents.ts'
import { fail, inOneLine } from '#shared/errors.ts'
import * as actions from '../engine/agents/actions.ts'
import { agentResult, foreignResult } from '../engine/agents/agent-result.ts'
import { deleteOldSnapshots } from '../engine/agents/changes/expiry.ts'
import { restore } from '../engine/agents/changes/restore.ts'
import { close } from '../engine/agents/close.ts'
import { answerPrinted, dialogToPrint } from '../engine/agents/dialog.ts'
import { listAgents } from '../engine/agents/fleet-list.ts'
import { latestReceipt, RECEIPT_WORDS, type LatestReceipt } from '../engine/agents/receipts.ts'
import { settled } from '../engine/agents/reconcile.ts'
import { Fleet } from '../engine/agents/fleet.ts'
import { resume, spawn, startAgain } from '../engine/agents/spawn.ts'
import { findTarget, ownTask } from '../engine/agents/target.ts'
import { isBusy, isUnderWay, shownStatus, statusOf, type Task } from '../engine/agents/task.ts'
import { leaveQueue, untilServed } from '../engine/agents/turns.ts'
import { problemOf } from '../engine/agents/verdict.ts'
import { expandTilde, placesFrom } from '../engine/places.ts'
import { readSettings } from '../engine/settings/settings-file.ts'
import { taskConcerns } from '../engine/tools/concerns.ts'
import { columns, printJson, printLines, type OutputOptions } from './output.ts'

export interface AgentOptions extends OutputOptions, CloseOptions, Omit<SpawnRequest, 'prompt' | 'cwd' | 'kind'> {
  cwd?: string
  kind?: string
  agentArg?: string[]
  round?: number
  wait?: boolean
  queue?: boolean
  ownedOnly?: boolean
  confirm?: boolean
  goAhead?: boolean
  staged?: boolean
  undo?: boolean
}

const WAIT_MS = 600_000

const { values } = readSettings(placesFrom(process.env).data)
const fleet = new Fleet(() => values)

function print({ json }: OutputOptions, value: object, lines: string[]): void {
  if (fleet.state.notice) printLines([`Warning: ${inOneLine(fleet.state.notice)}`], process.stderr)
  if (json) printJson(value)
  else printLines(lines)
}

async function printTask(task: Task, options: OutputOptions): Promise<void> {
  const report = {
    ...(await agentResult(fleet, task)),
    concerns: await taskConcerns(fleet, task, placesFrom(process.env)),
  }
  // A question in its result is answered in words. Without a pane there is no screen to read, and `keys` says so.
  const isAsking = report.blocked && (report.herdrStatus === 'blocked' || task.state.phase !== 'question')
  const dialog = isAsking && (await dialogToPrint(fleet, task).catch(() => undefined))
  if (dialog) report.blocked = { question: dialog, tail: dialog }
  const { status, summary, finalMessage, result: file, transcriptTail, blocked, error, files, warnings } = report
  const text = blocked?.question ?? finalMessage ?? file?.text ?? transcriptTail ?? ''
  const notes = [
    ...(files.length > 0 ? [`Files: ${files.join(', ')}`] : []),
    ...(report.usage?.cost.text ? [`Estimated cost: ${report.usage.cost.text}`] : []),
    ...(error ? [inOneLine(error)] : []),
    ...warnings,
    ...(report.concerns ?? []).map(({ message }) => `Concern: ${message}`),
  ]
  print(options, report, [
    `${task.label ?? task.name} (${task.taskId}): ${task.ticket ? summary : status}`,
    ...(summary === status || task.ticket ? [] : [summary]),
    ...notes,
    '',
    ...text.split('\n'),
  ])
}

/** 0 only for work that is done, or that goes on while nobody waits for it. 2 is not over yet, and 3 is over and not done. */
function exitStatusOf(task: Task, { wait }: AgentOptions): number {
  const { state } = task
  if (isBusy(task)) return wait ? 2 : 0
  if (isUnderWay(task)) return 2
  const isDone = state.phase === 'closed' ? !state.wasUnfinished && task.promptedAt : statusOf(task) === 'completed'
  return isDone ? 0 : 3
}

function printResult(task: Task, options: AgentOptions): Promise<void> {
  process.exitCode = exitStatusOf(task, options)
  return printTask(task, options)
}

function printReceipt(receipt: LatestReceipt, more: object, options: OutputOptions, notes: string[] = []): void {
  const message = RECEIPT_WORDS[receipt]
  if (receipt === 'unconfirmed') process.exitCode = 2
  if (receipt === 'unsent') process.exitCode = 3
  print(options, { delivered: receipt === 'delivered', receipt, ...more, message }, [message, ...notes])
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
  return settled(fleet, taskId, until - Date.now(), signal)
}

export const commands = {
  async list(_args: string[], options: AgentOptions): Promise<void> {
    const { agents, warnings } = await listAgents(fleet, options)
    const rows = agents.map(({ taskId = '', name, kind, status, machine, cwd = '' }) => [
      taskId,
      name,
      kind,
      status,
      machine ? `${machine}:${cwd}` : cwd,
    ])
    const table = rows.length > 0 ? columns([['Task', 'Name', 'Kind', 'Status', 'Folder'], ...rows]) : ['No agents.']
    print(options, { agents, warnings }, [...table, ...warnings.map(inOneLine)])
  },

  async spawn([prompt]: string[], options: AgentOptions, signal: AbortSignal): Promise<void> {
    const cwd = options.machine === undefined ? resolve(expandTilde(options.cwd ?? '.')) : (options.cwd ?? resolve())
    const { task, started, isNew } = await spawn(
      fleet,
      { ...options, prompt: prompt!, cwd, agentArgs: options.agentArg },
      { signal, staysQueued: options.queue },
    )
    await started
    if (options.queue) return printResult(await settled(fleet, task.taskId, 0), { ...options, wait: false })
    const ended = await waitFor(task, { timeoutMs: values.defaultTimeoutMs, ...options }, signal)
    if (!signal.aborted) return printResult(ended, options)
    if (isNew) await actions.interrupt(fleet, ended)
    fail('spawn-aborted')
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
    const trouble = awaited && problemOf(awaited)
    if (awaited) process.exitCode = exitStatusOf(awaited, options)
    const report = { startedTurn: sent.startedTurn, status: task && shownStatus(task), target }
    printReceipt(receipt, report, options, trouble ? [inOneLine(trouble)] : [])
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
