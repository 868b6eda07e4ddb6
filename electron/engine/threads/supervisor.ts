import { setTimeout } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import type { Remote } from '#shared/api.ts'
import type { Thread } from '#shared/events.ts'
import { messageOf } from '#shared/errors.ts'
import { connect, type Upstream } from './channel.ts'

/** A thread that keeps dying is started less and less often, so that it cannot burn a core. */
const RESTART = { firstMs: 50, longestMs: 30_000, forgivenAfterMs: 10_000 }

export interface SupervisorOptions {
  thread: Thread
  script: URL
  /** Asked anew for each start. */
  workerData: () => unknown
  /** What the thread may call. */
  local: object & Partial<Upstream>
  /** Node's options for the thread, in place of those of the process. */
  execArgv?: string[]
  /** Told why, each time that the thread dies or cannot be started again. */
  onFailure?: (reason: string) => void
}

/** Keeps a worker thread running. Calls in flight when it dies fail; a call soon after waits for its successor. */
export class Supervisor<Api extends object> {
  readonly #options: SupervisorOptions
  #current: Promise<Remote<Api>>
  #worker: Worker | undefined
  #delayMs = RESTART.firstMs
  #stopped = false

  constructor(options: SupervisorOptions) {
    this.#options = options
    this.#current = Promise.resolve(this.#start())
  }

  async call<M extends keyof Api>(
    method: M,
    ...args: Parameters<Remote<Api>[M]>
  ): Promise<Awaited<ReturnType<Remote<Api>[M]>>> {
    const remote = await this.#current
    return (await remote[method](...args)) as Awaited<ReturnType<Remote<Api>[M]>>
  }

  /** The calls that are the keys of a table, as functions that last through restarts. */
  forward<M extends keyof Api>(calls: Record<M, unknown>): Pick<Remote<Api>, M> {
    const entries = (Object.keys(calls) as M[]).map((method) => [
      method,
      (...args: Parameters<Remote<Api>[M]>) => this.call(method, ...args),
    ])
    return Object.fromEntries(entries) as Pick<Remote<Api>, M>
  }

  async stop(): Promise<void> {
    this.#stopped = true
    await this.#worker?.terminate()
  }

  #start(): Remote<Api> {
    const { thread, script, workerData, local, execArgv, onFailure } = this.#options
    const worker = (this.#worker = new Worker(script, { name: thread, workerData: workerData(), execArgv }))
    const channel = connect<Api>(worker, local)
    const startedAt = performance.now()
    let reason: string | undefined
    worker.on('error', (error) => {
      reason = messageOf(error)
      if (!onFailure) console.error(`The ${thread} thread failed:`, error)
    })
    worker.on('exit', (code) => {
      channel.close()
      if (this.#stopped) return
      onFailure?.(reason ?? `The thread ended with the code ${code}`)
      const isRelapse = performance.now() - startedAt < RESTART.forgivenAfterMs
      this.#delayMs = isRelapse ? Math.min(RESTART.longestMs, this.#delayMs * 2) : RESTART.firstMs
      const next = setTimeout(this.#delayMs, undefined, { ref: false }).then(() =>
        this.#stopped ? channel.remote : this.#restart(),
      )
      next.catch((error: unknown) => (onFailure ?? console.error)(messageOf(error)))
      // Nobody is kept waiting through a long pause: the closed channel refuses calls until then.
      if (this.#delayMs <= 1000) this.#current = next
    })
    return channel.remote
  }

  #restart(): Remote<Api> {
    const remote = this.#start()
    this.#current = Promise.resolve(remote)
    this.#options.local.emit?.({ kind: 'restarted', thread: this.#options.thread })
    return remote
  }
}
