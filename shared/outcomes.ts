/**
 * How a call or a model request ended, and how much that matters:
 * `failed` went wrong, `unsure` may have, and `benign` looks like a failure in the log but is not one.
 */
export const SEVERITY = {
  ok: 'fine',
  background: 'fine',
  'tool-error': 'failed',
  exit: 'failed',
  signal: 'failed',
  timeout: 'failed',
  'shell-reset': 'failed',
  'model-error': 'failed',
  'turn-error': 'failed',
  retry: 'unsure',
  'no-result': 'unsure',
  unknown: 'unsure',
  'not-started': 'unsure',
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
