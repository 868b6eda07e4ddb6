import { z } from 'zod'
import type { Reply } from '#shared/api.ts'
import type { Declaration } from '#shared/calls/declare.ts'
import { toProblem, type Problem } from '#shared/errors.ts'

/**
 * Checks and makes a call for the window, and gives its reply as JSON. One string crosses main and the preload bridge at almost
 * no cost, where a tree of objects would be copied piece by piece at each step.
 */
export async function replyText(
  calls: Record<string, Declaration>,
  api: object,
  method: string,
  args: unknown[],
  onProblem?: (problem: Problem) => void,
): Promise<string> {
  let reply: Reply
  try {
    if (!Object.hasOwn(calls, method)) throw new Error(`There is no call named ${method}.`)
    const checked = z.tuple(calls[method]!.checks as [z.ZodType]).parse(args)
    reply = { value: await Reflect.apply(Reflect.get(api, method) as () => unknown, api, checked) }
  } catch (error) {
    reply = { problem: toProblem(error) }
    onProblem?.(reply.problem)
  }
  return JSON.stringify(reply)
}
