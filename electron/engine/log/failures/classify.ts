import type { Outcome } from '#shared/outcomes.ts'
import { textOf, type Result, type WorkEnd } from '../events/event.ts'
import { isSearch, printedNothing, shellEnd, type ShellEnd } from './shell.ts'

export interface Verdict {
  outcome: Outcome
  detail?: string
}

/** What is known about the call that a result answers. */
export interface Asked {
  /** Set for a shell call. */
  command?: string
  isPatch?: boolean
  /** A call made inside this one gave an error. */
  hasNestedError?: boolean
  /** How the call's job ended, where the log says so apart from the result. */
  jobEnd?: WorkEnd
}

/** Whose abort it was is known only when the turn ends; see `closeCalls`. */
export const ABORTED_CODE = /(?:^|_)ABORTED(?:_BEFORE_DISPATCH)?$/
const PLAN_DECLINED = /^Error: The user (?:chose to keep planning|dismissed the plan review)/
const PASSED_ON = /^(?:Error: )?code run failed \(exception\): ToolCallError: /

export function classify(result: Result, asked: Asked, approvalDecision?: string): Verdict {
  if (result.isError) {
    const isPassedOn = asked.hasNestedError && PASSED_ON.test(textOf(result.blocks))
    return { outcome: isPassedOn ? 'nested-error' : errorOutcome(result, approvalDecision), detail: result.errorCode }
  }
  // A patch that stops part of the way has changed files, so DSH does not call it an error.
  if (asked.isPatch && result.meta.stopped === true) return { outcome: 'tool-error' }
  const printed = printedVerdict(result, asked)
  if (asked.command === undefined || !asked.jobEnd || asked.jobEnd.kind === 'done') return printed
  // A marker can be cut off, or be the command's own output. The job's word cannot.
  const logged = classifyEnd(asked.jobEnd, asked)
  return printed.outcome === 'ok' || (printed.outcome === 'exit' && logged.outcome === 'ok') ? logged : printed
}

function printedVerdict(result: Result, asked: Asked): Verdict {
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
export function classifyEnd(end: WorkEnd, { command }: Asked, isSubagent = false): Verdict {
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

/** The shell's own account of a command, if the result is the single text that a shell tool returns. */
export function commandEnd(result: Result, command: string | undefined): ShellEnd | undefined {
  const [block, ...others] = result.blocks
  if (result.isError || !command?.trim() || block?.type !== 'text' || others.length > 0) return undefined
  return shellEnd(block.text)
}

function errorOutcome({ errorCode = '', blocks }: Result, approvalDecision: string | undefined): Outcome {
  if (errorCode === 'TOOL_OUTCOME_UNKNOWN') return 'unknown'
  if (errorCode === 'TOOL_NOT_STARTED') return 'not-started'
  if (approvalDecision === 'rejected' || PLAN_DECLINED.test(textOf(blocks))) return 'rejected'
  if (approvalDecision === 'cancelled' || errorCode === 'ASK_CANCELLED') return 'cancelled'
  return ABORTED_CODE.test(errorCode) ? 'cancelled' : 'tool-error'
}
