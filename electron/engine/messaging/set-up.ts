import { isDeepStrictEqual } from 'node:util'
import type { Setup } from '#shared/composing.ts'
import { fail, messageOf, toProblem } from '#shared/errors.ts'
import type { Plan } from './beginning-store.ts'
import type { Host } from './host.ts'
import type { MessengerParts } from './messenger.ts'
import type { Standing } from './session-logs.ts'
import { isSideThread } from './side-threads.ts'
import { until } from '../until.ts'

const LOGGED_MS = 5000

/**
 * Comes before everything that we send to a session. A side thread is proved read-only each time, and a session that we
 * made is given what was chosen for it until it has had a turn, since a DSH that is killed loses what it has not written.
 */
export async function setUp(parts: MessengerParts, host: Host, sessionId: string): Promise<void> {
  const standing = await parts.logs.standing(sessionId)
  const plan = standing?.hasOwnTurn ? undefined : parts.store.beginnings.planOf(sessionId)
  const isSide = isSideThread(parts, sessionId, standing)
  try {
    if (isSide) await makeHarmless(parts, host, sessionId)
    else if (plan) await carryOut(parts, host, sessionId, plan)
  } catch (error) {
    fail(isSide ? 'side-unsafe' : 'not-set-up', { detail: messageOf(error) })
  }
}

/**
 * Returns once a fork's log shows it read-only, and nothing waits in it that was meant for its parent. DSH's word is not
 * enough: killed before it has written that, it wakes the fork with its parent's rights.
 */
export async function makeHarmless(parts: MessengerParts, host: Host, sessionId: string): Promise<void> {
  const proof = async (): Promise<Standing | undefined> => {
    const standing = await parts.logs.standing(sessionId)
    return standing?.isReadOnly ? standing : undefined
  }
  let standing = await proof()
  if (!standing) {
    await run(host, sessionId, '/permission read-only')
    standing = (await until(proof, LOGGED_MS)) ?? fail('not-read-only')
  }
  await removeInherited(host, sessionId, standing)
}

/** Changes only what differs, since choosing a model also changes DSH's default. */
export async function apply(host: Host, sessionId: string, { model, permission }: Setup): Promise<void> {
  if (!model && permission === undefined) return
  const now = await host.extras.state(sessionId)
  if (permission !== undefined && permission !== now.permission) await run(host, sessionId, `/permission ${permission}`)
  if (model && !isDeepStrictEqual({ effort: undefined, ...model }, now.model))
    await host.extras.selectModel(sessionId, model)
}

/** These events come before the message in the log, so a message that lasts has them too. */
async function carryOut({ logs }: MessengerParts, host: Host, sessionId: string, plan: Plan): Promise<void> {
  await apply(host, sessionId, plan)
  if (plan.isPlanning) await run(host, sessionId, '/plan')
  if (plan.parentId === undefined) return
  const { asOfSeq = -1 } = await host.extras.state(sessionId)
  const caughtUp = async (): Promise<Standing | undefined> => {
    const standing = await logs.standing(sessionId)
    return standing && standing.nextSeq > asOfSeq ? standing : undefined
  }
  await removeInherited(host, sessionId, (await until(caughtUp, LOGGED_MS)) ?? fail('not-logged'))
}

async function run({ protocol }: Host, sessionId: string, line: string): Promise<void> {
  const { result } = await protocol.execute(sessionId, line)
  if (result.kind !== 'success') fail('command-failed', { detail: result.text ?? result.kind })
}

async function removeInherited(host: Host, sessionId: string, { inheritedIds }: Standing): Promise<void> {
  if (inheritedIds.length > 0) await host.load(sessionId)
  for (const id of inheritedIds) {
    await host.protocol.removeParked(sessionId, id).catch((error: unknown) => {
      if (toProblem(error).reason !== 'not-parked') throw error
    })
  }
}
