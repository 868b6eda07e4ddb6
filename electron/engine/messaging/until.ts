import { setTimeout } from 'node:timers/promises'

const LOOK_MS = 50

/** Looks for something that DSH is about to write, until it is there or the time is up. */
export async function until<T>(look: () => T | Promise<T>, withinMs: number): Promise<T> {
  const deadline = performance.now() + withinMs
  for (;;) {
    const found = await look()
    if (found || performance.now() > deadline) return found
    await setTimeout(LOOK_MS)
  }
}
