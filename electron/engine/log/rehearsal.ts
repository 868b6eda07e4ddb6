import { setTimeout } from 'node:timers/promises'
import { SAMPLES } from '../../resources.ts'
import { loadZstd } from './bytes/zstd.ts'
import { Log, type LogSource } from './log.ts'

/** By then the window has its first screen. */
const AFTER_MS = 500

/**
 * Reads a small sample in a thread that has just started, and does with it what the thread will do with the user's first
 * log. Code is compiled when it first runs, which takes longer than reading a window's worth of rows.
 */
export function rehearse(work: (log: Log, source: LogSource) => unknown): void {
  const source = { path: SAMPLES[1]! }
  const run = async (): Promise<void> => {
    await Promise.all([loadZstd(), setTimeout(AFTER_MS, undefined, { ref: false })])
    const log = await Log.open(source)
    try {
      await log.read({ settled: true, once: true })
      await work(log, source)
    } finally {
      log.close()
    }
  }
  run().catch((error: unknown) => console.error('The sample could not be read:', error))
}
