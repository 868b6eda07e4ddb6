import { setTimeout } from 'node:timers/promises'

/** Looks for something that another program is about to do, until it is there or the time is up. */
export async function until<T>(look: () => T | Promise<T>, withinMs: number, pauseMs = 50): Promise<T> {
  const deadline = performance.now() + withinMs
  for (;;) {
    const found = await look()
    if (found || performance.now() > deadline) return found
    await setTimeout(pauseMs)
  }
}
