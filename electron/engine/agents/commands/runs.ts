import { join } from 'node:path'
import type { CommandName, RunView } from '#shared/attempts.ts'
import { messageOf } from '#shared/errors.ts'
import { head, withoutEscapes } from '#shared/text.ts'
import { tellingLine } from '../../log/failures/telling-line.ts'
import type { Fleet } from '../fleet.ts'
import { HERE, readText } from '../machine.ts'
import { isRunning, thisOwner } from '../owner.ts'
import type { CommandRun, Task } from '../task.ts'
import { runInShell } from './shell.ts'

/** One run of a task's set-up command or check: its record, its output, and stopping it from any process. */

const OUTPUT_CHARS = 1_000_000
const LINE_CHARS = 300
const POLL_MS = 300
const CUT = '[The start of the output was not kept.]\n'

export function outputPath(fleet: Fleet, task: Task, name: CommandName): string {
  return join(fleet.localFolder(task), name === 'setUp' ? 'set-up.log' : 'check.log')
}

export async function outputOf(fleet: Fleet, task: Task, name: CommandName): Promise<string> {
  return (await readText(HERE, outputPath(fleet, task, name)))?.text ?? ''
}

export function newRun(): CommandRun {
  return { owner: thisOwner(), startedAt: Date.now() }
}

export function isLive(run: CommandRun | undefined): boolean {
  return run?.owner !== undefined && isRunning(run.owner)
}

export function runView(command: string, run: CommandRun | undefined): RunView {
  if (!run) return { command, status: 'not-yet' }
  const { outcome, startedAt, durationMs, exitCode, line } = run
  return { command, status: outcome ?? (isLive(run) ? 'running' : 'cut-short'), startedAt, durationMs, exitCode, line }
}

export type Ended = Pick<CommandRun, 'outcome' | 'durationMs' | 'exitCode' | 'line'>

export function notRun(error: unknown): Ended {
  return { outcome: 'not-run', line: head(messageOf(error), LINE_CHARS) }
}

/** A progress bar is left as it was last drawn. */
function plain(output: string): string {
  return withoutEscapes(output)
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
}

export interface Running {
  signal?: AbortSignal
  /** Whether the task, as it is now, has no more use for the run. */
  isOvertaken?: (now: Task) => boolean
}

/** Runs a command whose run is on record as this process's. The output is saved as it comes, so it outlives a crash. */
export async function runCommand(fleet: Fleet, task: Task, name: CommandName, running: Running): Promise<Ended> {
  const startedAt = Date.now()
  const stop = new AbortController()
  const timeout = AbortSignal.timeout(fleet.settings.commandTimeoutMs)
  const signal = AbortSignal.any([stop.signal, timeout, running.signal ?? []].flat())
  let output = ''
  let saved: string | undefined
  const kept = (): string => (output.length > OUTPUT_CHARS ? CUT : '') + plain(output.slice(-OUTPUT_CHARS))
  const onOutput = (text: string): void => {
    output += text
    if (output.length > 2 * OUTPUT_CHARS) output = output.slice(-OUTPUT_CHARS - 1)
  }
  const save = async (): Promise<void> => {
    if (saved === output) return
    saved = output
    await HERE.write(outputPath(fleet, task, name), kept())
  }
  const look = async (): Promise<void> => {
    const now = await fleet.task(task.taskId)
    if (now[name]?.isStopAsked || running.isOvertaken?.(now)) stop.abort()
    await save()
  }
  // What fails now is tried again at the next look.
  const timer = setInterval(() => void look().catch(() => {}), POLL_MS)
  try {
    await save()
    const status = await runInShell(fleet.machine(task.machine), task.cwd, task.commands![name]!, { onOutput, signal })
    const durationMs = Date.now() - startedAt
    await save()
    if (signal.aborted) return { outcome: timeout.aborted ? 'timed-out' : 'cancelled', durationMs }
    if (status === 0) return { outcome: 'passed', durationMs, exitCode: 0 }
    const line = tellingLine(kept())
    return { outcome: 'failed', durationMs, exitCode: status ?? undefined, line: line && head(line, LINE_CHARS) }
  } catch (error) {
    return signal.aborted ? { outcome: 'cancelled' } : notRun(error)
  } finally {
    clearInterval(timer)
  }
}
