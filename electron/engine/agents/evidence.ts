import type { ResultFile } from '#shared/agents.ts'
import { readExcerpt } from '../log/log.ts'
import { lastRound, type Round } from '../views/round.ts'
import { parseResult } from './agent-files.ts'
import { isOurPrompt } from './envelope.ts'
import { kindOf } from './kinds/kinds.ts'
import { readText, type Machine } from './machine.ts'
import type { Task } from './task.ts'
import { findTranscript } from './transcripts.ts'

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
  const round = transcript && (await presentRound(machine, task, transcript))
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
async function presentRound(
  machine: Machine,
  task: Task,
  { path, size }: { path: string; size: number },
): Promise<Evidence['round']> {
  const { round, promptedAt = 0 } = task
  const from = Math.max(round?.transcriptBytes ?? 0, size - TAIL_BYTES)
  const tail = await machine.read(path, from, Math.max(0, size - from))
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

/** Whether a prompt is in the transcript, after the size that it had before. Undefined if the agent has no transcript. */
export async function holdsPrompt(
  machine: Machine,
  agent: Pick<Task, 'kind' | 'session'>,
  from: number,
  text: string,
): Promise<boolean | undefined> {
  const { locateTranscript, logFormat } = kindOf(agent.kind)
  if (!agent.session || (await locateTranscript(agent.session, machine)) === undefined) return undefined
  const transcript = await findTranscript(machine, agent)
  if (!transcript || transcript.size <= from) return false
  const added = await machine.read(transcript.path, from, Math.min(transcript.size - from, TAIL_BYTES))
  const wanted = squeezed(text)
  return (
    lastRound(readExcerpt(added, logFormat), (prompt) => squeezed(prompt).includes(wanted)).promptedAt !== undefined
  )
}
