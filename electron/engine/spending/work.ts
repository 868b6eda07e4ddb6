import { isActive } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import type { Receipt } from '#shared/messaging.ts'
import type { Spender } from '#shared/spending.ts'
import { interrupt } from '../agents/actions.ts'
import type { Agents } from '../agents/agents-service.ts'
import type { Messaging } from '../messaging/messaging-service.ts'
import { stopAll } from '../messaging/stopping.ts'
import type { Work } from './limit-watch.ts'

/** A message from another session is logged as a prompt within this time of being sent. */
const RELAY_MS = 10_000

/** The user's DSH and tasks, as the limits see them. What waits for the user spends nothing, and is left waiting. */
export function workOf(
  { connection, api: messages }: Messaging,
  agents: Agents,
  library: Pick<Work, 'spenders' | 'costBetween'>,
): Work {
  /** Another session's message is not the user's word to go on, though DSH logs the two alike. */
  async function withoutRelays(spender: Spender): Promise<Spender> {
    const { id, runsIn, promptedAt = 0 } = spender
    const isRelay = ({ fromId, sentAt }: Receipt): boolean =>
      fromId !== undefined && sentAt <= promptedAt && promptedAt - sentAt < RELAY_MS
    // A record of messages that cannot be read must not lift the limits.
    const sent = runsIn === 'dsh' ? await Promise.try(() => messages.receipts(id)).catch(() => []) : []
    return sent.some(isRelay) ? { ...spender, promptedAt: undefined } : spender
  }

  return {
    costBetween: library.costBetween,
    spenders: async (query) => Promise.all((await library.spenders(query)).map(withoutRelays)),
    async now() {
      const { presences, state } = connection.link
      const { agents: rows, herdr } = await agents.api.fleet()
      const tasks = rows.filter(({ group }) => group !== 'foreign')
      return {
        running: [
          ...Object.keys(presences).filter((id) => presences[id] === 'running'),
          ...tasks.filter(({ status }) => isActive(status) && status !== 'blocked').map(({ id }) => id),
        ],
        queued: tasks.filter(({ queued }) => queued).map(({ id }) => id),
        hears: { dsh: state === 'connected', herdr: herdr !== undefined && 'version' in herdr },
      }
    },
    async stop({ id, runsIn, memberIds }) {
      if (runsIn === 'dsh') return stopAll(await connection.require(), memberIds)
      if (runsIn === 'herdr') return (await interrupt(agents.fleet, await agents.fleet.task(id))).interrupted
      fail('out-of-reach')
    },
  }
}
