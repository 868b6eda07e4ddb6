import { setTimeout } from 'node:timers/promises'

/** Tries something until it no longer throws. Helpers use this, since tests of either runner and the benchmark share them. */
export async function eventually(attempt, withinMs = 60_000) {
  const deadline = performance.now() + withinMs
  for (;;) {
    try {
      return await attempt()
    } catch (error) {
      if (performance.now() > deadline) throw error
      await setTimeout(50)
    }
  }
}
