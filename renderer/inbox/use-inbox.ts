import type { WaitingAsk, Undelivered } from '#shared/messaging.ts'
import { useWaitingAgents } from '../agents/store.ts'
import { useCall } from '../engine/queries.ts'

interface Inbox {
  asks: WaitingAsk[]
  agents: ReturnType<typeof useWaitingAgents>
  undelivered: Undelivered[]
  /** Undelivered too, but the user has seen them. They are not counted. */
  dismissed: Undelivered[]
  count: number
}

export function useInbox(): Inbox {
  const asks = useCall('asks', []).data ?? []
  const agents = useWaitingAgents()
  const texts = useCall('undelivered', []).data ?? []
  const undelivered = texts.filter(({ isDismissed }) => !isDismissed)
  const dismissed = texts.filter(({ isDismissed }) => isDismissed)
  return { asks, agents, undelivered, dismissed, count: asks.length + agents.length + undelivered.length }
}
