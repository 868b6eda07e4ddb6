import { isUnfinished, type UnfinishedStatus } from '#shared/agents.ts'
import { problem, type Problem, type Reason } from '#shared/errors.ts'
import { markedHead } from '#shared/text.ts'
import { declaredInAnswer } from './envelope.ts'
import type { Evidence } from './evidence.ts'
import type { Agent } from './herdr/records.ts'
import { isInRound, nameOf, statusOf, type Outcome, type Task, type TaskState } from './task.ts'

const SUMMARY_CHARS = 160

const REASONS: Record<UnfinishedStatus, Reason> = {
  failed: 'agent-failed',
  interrupted: 'turn-interrupted',
  'cut-off': 'turn-cut-off',
  stopped: 'result-unknown',
  gone: 'pane-gone',
}

/** How far the files show a round to have got. `background` is a turn that has ended while work that it started goes on. */
export type Progress = 'unknown' | 'under-way' | 'background' | 'ended'

export interface Verdict {
  state: TaskState
  summary: string | undefined
  error: string | undefined
  problem: Problem | undefined
  /** False if the record says this already, but for herdr's counter. */
  isNews: boolean
}

function declaredIn({ result, round }: Evidence): 'completed' | 'failed' | 'blocked' | undefined {
  const status = result?.isEarlier ? undefined : result?.meta.status
  return status === 'completed' || status === 'failed' || status === 'blocked'
    ? status
    : declaredInAnswer(round?.final?.text ?? '')
}

export function progressOf(evidence: Evidence): Progress {
  const { round, transcriptBytes } = evidence
  if (!round) return transcriptBytes === undefined && declaredIn(evidence) ? 'ended' : 'unknown'
  const ending = round.final?.ending
  if (ending === undefined) return 'under-way'
  return ending === 'completed' && round.hasBackgroundWork ? 'background' : 'ended'
}

function outcomeOf(evidence: Evidence, otherwise: Outcome): Outcome | 'blocked' {
  const { round, transcriptBytes } = evidence
  const declared = declaredIn(evidence)
  // An agent's own word is all that there is of a kind whose transcript cannot be read.
  if (!round) return (transcriptBytes === undefined ? declared : undefined) ?? otherwise
  const ending = progressOf(evidence) === 'ended' ? round.final?.ending : undefined
  if (ending === 'completed') return round.holdsOurPrompt ? (declared ?? 'completed') : 'stopped'
  if (ending === 'error') return 'failed'
  // An agent also aborts its answer when its pane closes, if it has the time.
  if (ending === 'aborted') return otherwise === 'gone' || otherwise === 'cut-off' ? otherwise : 'interrupted'
  return otherwise === 'gone' || otherwise === 'interrupted' || otherwise === 'idle' ? otherwise : 'cut-off'
}

function stateAfter(outcome: Outcome | 'blocked', agent: Agent | undefined): TaskState {
  if (outcome !== 'blocked') return { phase: 'ended', outcome, settledSeq: agent?.state_change_seq }
  // A question that nobody can answer any more would hold its slot for ever.
  return agent ? { phase: 'question', settledSeq: agent.state_change_seq } : { phase: 'ended', outcome: 'gone' }
}

/** How a round ended, for an agent that is no longer at work. `otherwise` is what is known of that without the files. */
export function verdictOf(task: Task, evidence: Evidence, agent: Agent | undefined, otherwise: Outcome): Verdict {
  const final = evidence.round?.final
  // Only a new prompt undoes an interrupt, whatever has come and gone on its screen since.
  const isInterrupted = task.round?.interrupted !== undefined && task.round.interrupted === evidence.round?.promptedAt
  const outcome = isInterrupted && otherwise !== 'idle' ? 'interrupted' : outcomeOf(evidence, otherwise)
  // What an agent claimed before it was stopped is no summary of how things stand.
  const isBelieved = outcome === 'completed' || declaredIn(evidence) !== 'completed'
  const result = evidence.result?.isEarlier || !isBelieved ? undefined : evidence.result
  const firstLine = (final?.text || result?.body)?.trim().split('\n')[0]
  const summary = markedHead(result?.meta.summary ?? firstLine ?? '', SUMMARY_CHARS) || undefined
  const said = {
    summary,
    error: final?.error,
    problem: final?.ending === 'max-tokens' ? problem('answer-cut-off') : undefined,
  }
  const state = stateAfter(outcome, agent)

  // A transcript that has since been deleted takes nothing back.
  const isSameRound = !isInRound(task) && (summary === task.ending?.summary || progressOf(evidence) === 'unknown')
  // The user has marked it idle, and that holds until there is something new.
  if (isSameRound && statusOf(task) === 'idle') return { ...said, state: stateAfter('idle', agent), isNews: false }
  // With its dialog dismissed, an agent may get in a last word before it is stopped. Its work is no more done for that.
  if (isSameRound && statusOf(task) === 'interrupted' && outcome === 'completed')
    return { ...said, state: stateAfter('interrupted', agent), isNews: false }
  return { ...said, state, isNews: !isSameRound || statusOf({ state }) !== statusOf(task) }
}

/** What went wrong with a task, and what to do next. */
export function problemOf(task: Task): Problem | undefined {
  const { ending, state } = task
  if (state.phase === 'suspended') return problem('agent-suspended', { name: nameOf(task) })
  const status = statusOf(task)
  if (ending?.problem || !isUnfinished(status)) return ending?.problem
  return problem(REASONS[status], status === 'failed' ? { detail: ending?.error ?? ending?.summary ?? '' } : {})
}
