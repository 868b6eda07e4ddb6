/**
 * How a call or a model request ended, and how much that matters:
 * `failed` went wrong, `unsure` may have, and `benign` looks like a failure in the log but is not one.
 */
export const SEVERITY = {
  ok: 'fine',
  'tool-error': 'failed',
  exit: 'failed',
  /** A test, build or lint run reported failure, and the command still exited with 0. */
  'hidden-failure': 'failed',
  signal: 'failed',
  timeout: 'failed',
  'shell-reset': 'failed',
  'subagent-failed': 'failed',
  'model-error': 'failed',
  'turn-error': 'failed',
  retry: 'unsure',
  'no-result': 'unsure',
  /** The call has returned, and the job or subagent that it started has not ended. */
  background: 'unsure',
  unknown: 'unsure',
  'not-started': 'unsure',
  /** A program ended with the error of a call inside it, which is the failure. */
  'nested-error': 'benign',
  'no-match': 'benign',
  rejected: 'benign',
  cancelled: 'benign',
  stopped: 'benign',
} as const

export type Outcome = keyof typeof SEVERITY
export type Severity = (typeof SEVERITY)[Outcome]
export type OutcomeCounts = Partial<Record<Outcome, number>>

export const OUTCOMES = Object.keys(SEVERITY) as Outcome[]
export const COMMAND_FAILURES: Outcome[] = ['exit', 'signal', 'timeout', 'shell-reset']

/** Whether the log has no end for a call. That means "running" only while DSH has the session loaded. */
export function isOpen(outcome: Outcome): boolean {
  return outcome === 'no-result' || outcome === 'background'
}

/** Whether an outcome is listed among the failures by default. */
export function isFailure(outcome: Outcome): boolean {
  return SEVERITY[outcome] === 'failed' || SEVERITY[outcome] === 'unsure'
}

export function withSeverity(...severities: Severity[]): Outcome[] {
  return OUTCOMES.filter((outcome) => severities.includes(SEVERITY[outcome]))
}

export function countOf(counts: OutcomeCounts, outcomes: Outcome[]): number {
  return outcomes.reduce((sum, outcome) => sum + (counts[outcome] ?? 0), 0)
}
