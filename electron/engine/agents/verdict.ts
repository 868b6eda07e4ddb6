import { markedHead } from '#shared/text.ts'
import type { Evidence } from './evidence.ts'
import type { Agent } from './herdr/records.ts'
import { isInRound, statusOf, type Outcome, type Task, type TaskState } from './task.ts'

const SUMMARY_CHARS = 160

export interface Verdict {
  state: TaskState
  summary: string | undefined
  error: string | undefined
  /** False if the record says this already, but for herdr's counter. */
  isNews: boolean
}

function outcomeOf({ round, result }: Evidence, otherwise: Outcome): Outcome | 'blocked' {
  const ending = round?.final?.ending
  const declared = result?.meta.status
  if (ending === 'error') return 'failed'
  // An agent also aborts its answer when its pane closes, if it has the time.
  if (ending === 'aborted') return otherwise === 'gone' ? 'gone' : 'interrupted'
  if (declared === 'failed' || declared === 'blocked') return declared
  return ending === 'completed' || result ? 'completed' : otherwise
}

function stateAfter(outcome: Outcome | 'blocked', agent: Agent | undefined): TaskState {
  if (outcome !== 'blocked') return { phase: 'ended', outcome, settledSeq: agent?.state_change_seq }
  // A question that nobody can answer any more would hold its slot for ever.
  return agent ? { phase: 'question', settledSeq: agent.state_change_seq } : { phase: 'ended', outcome: 'gone' }
}

/** How a round ended, for an agent that is no longer at work. Without proof of an end, it is `otherwise`. */
export function verdictOf(task: Task, evidence: Evidence, agent: Agent | undefined, otherwise: Outcome): Verdict {
  const final = evidence.round?.final
  const result = evidence.result?.isEarlier ? undefined : evidence.result
  const firstLine = (final?.text || result?.body)?.trim().split('\n')[0]
  const summary = markedHead(result?.meta.summary ?? firstLine ?? '', SUMMARY_CHARS) || undefined
  const error = final?.error
  const state = stateAfter(outcomeOf({ ...evidence, result }, otherwise), agent)

  const isSameRound = !isInRound(task) && summary === task.ending?.summary
  // The user has marked it idle, and that holds until there is something new.
  if (isSameRound && statusOf(task) === 'idle')
    return { state: stateAfter('idle', agent), summary, error, isNews: false }
  return { state, summary, error, isNews: !isSameRound || statusOf({ state }) !== statusOf(task) }
}
