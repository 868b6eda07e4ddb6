import type { Outcome } from '#shared/outcomes.ts'
import { textOf, type Result, type ShellEnd, type WorkEnd } from '../events/event.ts'
import { isSearch, printedNothing } from './shell.ts'

export interface Verdict {
  outcome: Outcome
  detail?: string
}

/** What is known about the call that a result answers. */
export interface Attempted {
  /** Set for a shell call. */
  command?: string
  isEdit?: boolean
  /** A call made inside this one gave an error. */
  hasNestedError?: boolean
  /** How the call's job ended, where the log says so apart from the result. */
  jobEnd?: WorkEnd
}

export function classify(result: Result, asked: Attempted, approvalDecision?: string): Verdict {
  if (result.isError) {
    const isPassedOn = asked.hasNestedError && result.fault === 'passed-on'
    return { outcome: isPassedOn ? 'nested-error' : errorOutcome(result, approvalDecision), detail: result.errorCode }
  }
  if (asked.isEdit && result.fault === 'partial') return { outcome: 'tool-error' }
  const printed = printedVerdict(result, asked)
  if (asked.command === undefined || !asked.jobEnd || asked.jobEnd.kind === 'done') return printed
  // A marker can be cut off, or be the command's own output. The job's word cannot.
  const logged = classifyEnd(asked.jobEnd, asked)
  return printed.outcome === 'ok' || (printed.outcome === 'exit' && logged.outcome === 'ok') ? logged : printed
}

function printedVerdict(result: Result, asked: Attempted): Verdict {
  const end = commandEnd(result, asked.command)
  switch (end?.kind) {
    case undefined:
      return { outcome: 'ok' }
    case 'stopped':
      return { outcome: end.kind }
    case 'nonzero-exit':
      return end.exitCode === 1 && printedNothing(textOf(result.blocks)) && isSearch(asked.command ?? '')
        ? { outcome: 'no-match' }
        : { outcome: 'exit', detail: String(end.exitCode) }
    case 'signal':
      return { outcome: 'signal', detail: end.signal }
    case 'shell-exited':
      return { outcome: 'shell-reset', detail: end.signal ?? String(end.exitCode) }
    case 'timeout':
    case 'timeout-or-oom':
      return { outcome: 'timeout', detail: String(end.timeoutMs) }
  }
}

/** What the end of a job or a subagent means for the call that started it. A command has passed only by exiting with 0. */
export function classifyEnd(end: WorkEnd, { command }: Attempted, isSubagent = false): Verdict {
  switch (end.kind) {
    case 'done':
      return { outcome: command === undefined ? 'ok' : 'unknown' }
    case 'stopped':
      return { outcome: 'stopped' }
    case 'signal':
      return { outcome: 'signal', detail: end.signal }
    case 'failed':
      return isSubagent ? { outcome: 'subagent-failed', detail: end.reason } : { outcome: 'tool-error' }
    case 'exit':
      return end.code === 0 ? { outcome: 'ok' } : { outcome: 'exit', detail: String(end.code) }
  }
}

/** The shell's own account of a command. What any other tool prints only looks like one. */
export function commandEnd({ exit }: Result, command: string | undefined): ShellEnd | undefined {
  return command?.trim() ? exit : undefined
}

function errorOutcome({ fault }: Result, approvalDecision: string | undefined): Outcome {
  if (fault === 'unknown' || fault === 'not-started') return fault
  if (approvalDecision === 'rejected' || fault === 'declined') return 'rejected'
  // Whose abort it was is known only when the turn ends; see `closeCalls`.
  return approvalDecision === 'cancelled' || fault === 'dismissed' || fault === 'aborted' ? 'cancelled' : 'tool-error'
}
