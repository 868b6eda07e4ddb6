import type { ResultFile, TaskStatus } from '#shared/agents.ts'
import { markedHead } from '#shared/text.ts'
import { lastRound, parseResult, type LastRound } from './agent-files.ts'
import { readText, type Machine } from './machine.ts'
import type { Task } from './task.ts'

/** The end of a transcript that is read for its last answer. */
const TAIL_BYTES = 2 * 1024 * 1024
const CLOCK_SLACK_MS = 1000
const SUMMARY_CHARS = 160

/** What a task's files say of its present round. */
export interface Evidence {
  /** Only what came after this round began. */
  round: LastRound | undefined
  result: (ResultFile & { text: string; isEarlier: boolean }) | undefined
}

export function resultPath(machine: Machine, { artifactDir }: Task): string {
  return machine.join(artifactDir, 'result.md')
}

/** Notes where the files stand, so that nothing in them now can pass for the answer to what is sent next. */
export async function markRound(machine: Machine, task: Task): Promise<Task['round']> {
  const transcript = task.sessionPath === undefined ? undefined : await machine.stat(task.sessionPath)
  return {
    transcriptBytes: transcript?.size ?? 0,
    resultStamp: (await readText(machine, resultPath(machine, task)))?.stamp,
  }
}

export async function gather(machine: Machine, task: Task): Promise<Evidence> {
  const round = await readRound(machine, task)
  const file = await readText(machine, resultPath(machine, task))
  // Whoever sent the last prompt, a result from before it is an earlier round's. Both times are that machine's.
  const startedAt = round?.promptedAt ?? (task.round ? 0 : (task.promptedAt ?? 0))
  const isEarlier =
    file !== undefined && (file.stamp === task.round?.resultStamp || file.modifiedMs < startedAt - CLOCK_SLACK_MS)
  return { round, result: file && { ...parseResult(file.text), text: file.text, isEarlier } }
}

async function readRound(
  machine: Machine,
  { sessionPath, round, promptedAt = 0 }: Task,
): Promise<LastRound | undefined> {
  const size = sessionPath === undefined ? undefined : (await machine.stat(sessionPath))?.size
  if (size === undefined) return undefined
  const from = Math.max(round?.transcriptBytes ?? 0, size - TAIL_BYTES)
  const last = lastRound(String(await machine.read(sessionPath!, from, Math.max(0, size - from))))
  // Text with no prompt in it belongs to this round only if the round is longer than what was read.
  if (last.promptedAt === undefined) return from > (round?.transcriptBytes ?? 0) ? last : undefined
  return round || last.promptedAt >= promptedAt - CLOCK_SLACK_MS ? last : undefined
}

export interface Verdict {
  status: TaskStatus
  summary: string | undefined
  error: string | undefined
}

/** How a round ended, for an agent that is no longer at work. Without proof of an end, it is `otherwise`. */
export function verdictOf({ round, result: anyResult }: Evidence, otherwise: TaskStatus): Verdict {
  const final = round?.final
  const result = anyResult?.isEarlier ? undefined : anyResult
  const firstLine = (final?.text || result?.body)?.trim().split('\n')[0]
  const summary = markedHead(result?.meta.summary ?? firstLine ?? '', SUMMARY_CHARS) || undefined
  const declared = result?.meta.status
  if (final?.stopReason === 'error') return { status: 'failed', summary, error: final.error }
  // pi also aborts its answer when its pane closes, if it has the time.
  if (final?.stopReason === 'aborted')
    return { status: otherwise === 'gone' ? 'gone' : 'interrupted', summary, error: undefined }
  if (declared === 'failed' || declared === 'blocked') return { status: declared, summary, error: undefined }
  return { status: final?.stopReason === 'stop' || result ? 'completed' : otherwise, summary, error: undefined }
}
