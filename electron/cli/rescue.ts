import { planner } from '../engine/health/repair.ts'
import type { MessengerParts } from '../engine/messaging/messenger.ts'
import { Rescue } from '../engine/rescue/rescue.ts'
import { withMessenger } from './send.ts'

export function rescueOf({ places, connection }: MessengerParts): Rescue {
  return new Rescue(places, connection, planner)
}

/** Asks the running DSH first, if there is one: it shows which DSH the user runs, and what it has loaded. */
export async function withRescue<T>(work: (rescue: Rescue) => T | Promise<T>): Promise<T> {
  let result: T
  await withMessenger(async ({ parts }) => {
    await parts.connection.connect()
    result = await work(rescueOf(parts))
  })
  return result!
}
