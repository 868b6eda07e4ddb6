import type { Outcome } from '#shared/outcomes.ts'
import { textOf, type Result } from '../events/event.ts'
import { isSearch, printedNothing, shellEnd, type ShellEnd } from './shell.ts'

export interface Verdict {
  outcome: Outcome
  detail?: string
}

/** What is known about the call that a result answers. */
export interface Asked {
  /** Set for a shell call that ran in the foreground. */
  command?: string
  background?: boolean
}

/** Whose abort it was is known only when the turn ends; see `closeCalls`. */
export const ABORTED_CODE = /(?:^|_)ABORTED(?:_BEFORE_DISPATCH)?$/
const PLAN_DECLINED = /^Error: The user (?:chose to keep planning|dismissed the plan review)/

export function classify(result: Result, asked: Asked, approvalDecision?: string): Verdict {
  if (result.isError) return { outcome: errorOutcome(result, approvalDecision), detail: result.errorCode }
  if (asked.background) return { outcome: 'background' }
  const end = commandEnd(result, asked.command)
  switch (end?.kind) {
    case undefined:
      return { outcome: 'ok' }
    case 'background':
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
