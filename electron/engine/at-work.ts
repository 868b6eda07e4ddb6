import { isActive, type FleetView } from '#shared/agents.ts'
import { isPending } from '#shared/attempts.ts'
import type { Link } from '#shared/messaging.ts'

/** A DSH that we are not connected to, or another agent, counts as running for this long after its log last moved. */
const MOVED_MS = 10 * 60_000

/** Whether anything runs, waits or is queued. */
export async function isAtWork(
  { presences }: Link,
  { agents }: FleetView,
  logsShowWork: (loaded: string[], since: number) => Promise<boolean>,
): Promise<boolean> {
  return (
    Object.values(presences).some((presence) => presence === 'running' || presence === 'waiting') ||
    agents.some(
      ({ group, status, queued, check }) =>
        group !== 'foreign' && (isActive(status) || queued !== undefined || isPending(check)),
    ) ||
    logsShowWork(Object.keys(presences), Date.now() - MOVED_MS)
  )
}
