import type { Log } from '../log/log.ts'
import type { Progress } from './progress.ts'

const MAX_LOGS = 4
/** A shorter one is read and compared again in no time. */
const LONG_BYTES = 2 ** 20
/** Longer than most steps of an agent. */
const KEPT_MS = 120_000
const CHECK_MS = 1000

interface Growing {
  log: Log
  path: string
  /** As the index had it when the log was put here. */
  mark: string
  timer: NodeJS.Timeout
}

/**
 * The long logs that are being written, kept open between the index's passes. A pass then reads only what is new, and
 * the old bytes are compared afterwards, a part each second.
 */
export class GrowingLogs {
  readonly #logs = new Map<string, Growing>()
  readonly #onDoubt: (key: string) => void

  /** `onDoubt` is told of a log that was edited, or was closed before all of it had been compared. */
  constructor(onDoubt: (key: string) => void) {
    this.#onDoubt = onDoubt
  }

  /** The open log, if reading can go on in it: its file has only grown, and no other process has indexed it since. */
  take(key: string, path: string, progress: Progress | undefined): Log | undefined {
    const kept = this.#logs.get(key)
    if (kept?.path !== path || kept.mark !== progress?.mark || !kept.log.refresh(path)) {
      this.drop(key)
      return undefined
    }
    clearInterval(kept.timer)
    this.#logs.delete(key)
    return kept.log
  }

  /** Takes over a log whose new part has just been indexed, and closes it unless it is worth keeping. */
  keep(key: string, path: string, log: Log): void {
    const until = Date.now() + KEPT_MS
    const isGrowing = log.reading.lines.textBytes >= LONG_BYTES && log.file.stats.mtimeMs > Date.now() - KEPT_MS
    if (!isGrowing && !log.isInDoubt) return log.close()
    const check = (): void => {
      if (log.isInDoubt && !log.refresh(path)) this.#giveUp(key, true)
      else if (!log.isInDoubt && Date.now() > until) this.drop(key)
    }
    this.#logs.set(key, { log, path, mark: JSON.stringify(log.mark), timer: setInterval(check, CHECK_MS).unref() })
    for (const [oldest, kept] of this.#logs) if (this.#logs.size > MAX_LOGS) this.#giveUp(oldest, kept.log.isInDoubt)
  }

  drop(key: string): void {
    const kept = this.#logs.get(key)
    clearInterval(kept?.timer)
    kept?.log.close()
    this.#logs.delete(key)
  }

  #giveUp(key: string, isInDoubt: boolean): void {
    this.drop(key)
    if (isInDoubt) this.#onDoubt(key)
  }
}
