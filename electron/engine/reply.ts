import type { Reply } from '#shared/api.ts'
import { toProblem, type Problem } from '#shared/errors.ts'

/**
 * Calls a method for the window, and gives its reply as JSON. One string crosses main and the preload bridge at almost
 * no cost, where a tree of objects would be copied piece by piece at each step.
 */
export async function replyText(
  api: object,
  method: string,
  args: unknown[],
  onProblem?: (problem: Problem) => void,
): Promise<string> {
  let reply: Reply
  try {
    if (!Object.hasOwn(api, method)) throw new Error(`There is no call named ${method}.`)
    reply = { value: await Reflect.apply(Reflect.get(api, method) as () => unknown, api, args) }
  } catch (error) {
    reply = { problem: toProblem(error) }
    onProblem?.(reply.problem)
  }
  return JSON.stringify(reply)
}
