import type { ResultFile } from '#shared/agents.ts'
import { readExcerpt } from '../log/log.ts'
import { lastRound, type Round } from '../views/round.ts'
import { parseResult } from './agent-files.ts'
import { isOurPrompt } from './envelope.ts'
import type { AgentSession } from './herdr/records.ts'
import { kindOf } from './kinds/kinds.ts'
import { readText, type Machine } from './machine.ts'
import type { Task } from './task.ts'
import { findTranscript, type Transcript } from './transcripts.ts'

/** The end of a transcript that is read for its last answer. */
const TAIL_BYTES = 2 * 1024 * 1024
const CLOCK_SLACK_MS = 1000

/** What a task's files say of its present round. */
export interface Evidence {
  /** Undefined if there is no transcript to read. */
  transcriptBytes: number | undefined
  /** Only what came after this round began. */
  round: (Round & { holdsOurPrompt: boolean }) | undefined
  result: (ResultFile & { text: string; isEarlier: boolean }) | undefined
}

export function resultPath(machine: Machine, { artifactDir }: Task): string {
  return machine.join(artifactDir, 'result.md')
}

/** Notes where the files stand, so that nothing in them now can pass for the answer to what is sent next. */
export async function markRound(machine: Machine, task: Task): Promise<NonNullable<Task['round']>> {
  const transcript = await findTranscript(machine, task)
  return {
    transcriptBytes: transcript?.size ?? 0,
    resultStamp: (await readText(machine, resultPath(machine, task)))?.stamp,
  }
}

export async function gather(machine: Machine, task: Task): Promise<Evidence> {
  const transcript = await findTranscript(machine, task)
  const round = transcript && (await presentRound(task, transcript))
  const file = await readText(machine, resultPath(machine, task))
  // Whoever sent the last prompt, a result from before it is an earlier round's. Both times are that machine's.
  const startedAt = round?.promptedAt ?? (task.round ? 0 : (task.promptedAt ?? 0))
  const isEarlier =
    file !== undefined && (file.stamp === task.round?.resultStamp || file.modifiedMs < startedAt - CLOCK_SLACK_MS)
  return {
    transcriptBytes: transcript?.size,
    round,
    result: file && { ...parseResult(file.text), text: file.text, isEarlier },
  }
}

/** What the transcript says of the present round. No verdict or receipt reads a transcript in any other way. */
async function presentRound(task: Task, { size, read }: Transcript): Promise<Evidence['round']> {
  const { round, promptedAt = 0 } = task
  const from = Math.max(round?.transcriptBytes ?? 0, size - TAIL_BYTES)
  const tail = await read(from, Math.max(0, size - from))
  const excerpt = readExcerpt(tail, kindOf(task.kind).logFormat)
  // In a round that is longer than what was read, our prompt is in the part before.
  const isLonger = from > (round?.transcriptBytes ?? 0)
  const holdsOurPrompt = isLonger || lastRound(excerpt, (text) => isOurPrompt(task, text)).promptedAt !== undefined
  const last = { ...lastRound(excerpt), holdsOurPrompt }
  if (last.promptedAt === undefined) return isLonger ? last : undefined
  return round || last.promptedAt >= promptedAt - CLOCK_SLACK_MS ? last : undefined
}

/** Editors change tabs and line ends, and trim. */
function squeezed(text: string): string {
  return text.replace(/\s+/g, '')
}

/** When a prompt came, if it is in the transcript after the size that this had before. */
async function arrivalOf(
  kind: string,
  { size, read }: Transcript,
  from: number,
  text: string,
): Promise<number | undefined> {
  if (size <= from) return undefined
  const added = readExcerpt(await read(from, Math.min(size - from, TAIL_BYTES)), kindOf(kind).logFormat)
  const wanted = squeezed(text)
  return lastRound(added, (prompt) => squeezed(prompt).includes(wanted)).promptedAt
}

/** Whether a prompt is in the transcript, after the size that it had before. Undefined if no transcript is known of. */
export async function holdsPrompt(
  machine: Machine,
  agent: Pick<Task, 'kind' | 'session'>,
  from: number,
  text: string,
): Promise<boolean | undefined> {
  const transcript = await findTranscript(machine, agent)
  // A path is reported before there is a file.
  if (!transcript) return agent.session?.kind === 'path' ? false : undefined
  return (await arrivalOf(agent.kind, transcript, from, text)) !== undefined
}

/**
 * The session that a prompt went to, where herdr does not say: the first, or a new one that the user has opened in the
 * pane. Only sessions that were written since the task's own files are looked into.
 */
export async function sessionWith(machine: Machine, task: Task, text: string): Promise<AgentSession | undefined> {
  const { kind, cwd, artifactDir } = task
  const { sessionsSince } = kindOf(kind)
  if (!sessionsSince) return undefined
  const own = (await findTranscript(machine, task)) ?? (await machine.stat(machine.join(artifactDir, 'prompt.md')))
  if (!own) return undefined
  const sinceMs = own.modifiedMs - CLOCK_SLACK_MS
  for (const session of await sessionsSince(sinceMs, cwd, machine)) {
    const transcript = session.value !== task.session?.value && (await findTranscript(machine, { kind, session }))
    if (transcript && ((await arrivalOf(kind, transcript, 0, text)) ?? 0) >= sinceMs) return session
  }
  return undefined
}
