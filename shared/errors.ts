import { ERROR_CODES, type ErrorCode, type Reason } from './error-codes.ts'
import { LIMITS, type Bound } from './limits.ts'
import { commandFixes } from './locales/en/agent-errors.ts'
import { errors } from './locales/en/errors.ts'
import { landingFixes } from './locales/en/landing-errors.ts'
import { fill } from './text.ts'

export type { ErrorCode, Reason }

export interface Details {
  name?: string
  detail?: string
  format?: string
  bound?: Bound
  min?: number
  max?: number
  frame?: number
  line?: number
  length?: number
  commits?: number
  files?: number
}

/** An error as plain data: what crosses threads, and what the command line prints. */
export interface Problem extends Details {
  code: ErrorCode
  reason: Reason
  message: string
  fix: string
}

const COMMAND_FIXES: Partial<Record<Reason, string>> = { ...commandFixes, ...landingFixes }

export function problem(reason: Reason, details: Details = {}): Problem {
  const code = ERROR_CODES[reason]
  const { message } = errors[reason]
  const fix = COMMAND_FIXES[reason] ?? errors[reason].fix
  return { code, message: fill(message, { ...details }), fix: fill(fix, { ...details }), reason, ...details }
}

/** A message may end in a path or in another program's words, and needs a stop if its fix is to follow on the line. */
export function withStop(message: string): string {
  const text = message.trimEnd()
  return /[.!?…。！？]$/.test(text) ? text : text + (/^[^:]*[：。]/.test(text) ? '。' : '.')
}

export function inOneLine({ message, fix }: Pick<Problem, 'message' | 'fix'>): string {
  return `${withStop(message)} ${fix}`
}

export class AppError extends Error {
  readonly problem: Problem

  constructor(cause: Problem) {
    super(cause.message)
    this.problem = cause
  }
}

export function fail(reason: Reason, details?: Details): never {
  throw new AppError(problem(reason, details))
}

export function checkLimit(bound: Bound, value: number): void {
  if (value > LIMITS[bound]) fail('limit', { bound, max: LIMITS[bound] })
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

export function toProblem(error: unknown): Problem {
  if (error instanceof AppError) return error.problem
  if (error instanceof Error && error.name === 'AbortError') return problem('cancelled')
  return problem('unexpected', { detail: messageOf(error) })
}
