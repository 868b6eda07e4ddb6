import { AppError, problem, toProblem, type Problem } from '#shared/errors.ts'
import { until } from '../until.ts'
import type { Host } from './host.ts'

const STOP_MS = 15_000
/** A subagent's end starts a turn in its parent within this time. */
const AT_REST_MS = 1000
const AGAIN_MS = 100

async function stopOne(host: Host, id: string): Promise<unknown> {
  const { origin, parentSessionId = '', projections } = (await host.row(id)) ?? {}
  const { protocol } = host
  if (origin !== 'subagent' || !protocol.extras) return protocol.cancel(id)
  return protocol.extras.keeping.stopSubagent(parentSessionId, id, projections?.values.subagent.mode ?? 'continuable')
}

/**
 * Stops a session and its subagents, and resolves once they are seen to be at rest: with false if none was running.
 * `ids` has parents before their children.
 */
export async function stopAll(host: Host, ids: string[]): Promise<boolean> {
  let lastSeenAtWork: number | undefined
  let refusal: Problem | undefined
  async function isAtRest(): Promise<boolean> {
    const running = ids.filter((id) => host.presence(id) === 'running')
    if (running.length === 0) return lastSeenAtWork === undefined || performance.now() - lastSeenAtWork > AT_REST_MS
    for (const id of running) {
      // A workflow's member cannot be stopped by itself, and ends with its parent's turn.
      await stopOne(host, id).catch((error: unknown) => (refusal = toProblem(error)))
    }
    lastSeenAtWork = performance.now()
    return false
  }
  if (!(await until(isAtRest, STOP_MS, AGAIN_MS))) throw new AppError(refusal ?? problem('still-running'))
  return lastSeenAtWork !== undefined
}
