import { fork, type ChildProcess } from 'node:child_process'
import { setTimeout } from 'node:timers/promises'
import type { Remote, Served } from '#shared/api.ts'
import { connect } from '../engine/threads/channel.ts'
import type { Dsh, ToolEngine } from '../engine/tools/contract.ts'

/** An engine that keeps dying is started less and less often. */
const RESTART = { firstMs: 100, longestMs: 60_000, forgivenAfterMs: 10_000 }

/** Keeps the engine running in a process of its own, where no fault of ours can reach DSH. */
export class Child {
  /** A call waits here for a restart, unless that is far off. */
  engine: Promise<Remote<ToolEngine>>
  readonly #args: string[]
  readonly #dsh: Served<Dsh>
  #process: ChildProcess | undefined
  #delayMs = RESTART.firstMs
  #isStopped = false

  constructor(args: string[], dsh: Served<Dsh>) {
    this.#args = args
    this.#dsh = dsh
    this.engine = Promise.resolve(this.#start())
  }

  /** The engine leaves when its channel closes, as it also does when DSH dies. */
  stop(): void {
    this.#isStopped = true
    if (this.#process?.connected) this.#process.disconnect()
  }

  #start(): Remote<ToolEngine> {
    const child = (this.#process = fork(new URL('plugin-engine.js', import.meta.url), this.#args, {
      // In DSH's desktop app, the running program is Electron.
      env: { ...process.env, ELECTRON_RUN_AS_NODE: '1' },
      execArgv: ['--no-warnings'],
      stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
    }))
    const port = {
      postMessage: (message: unknown) => child.connected && child.send(message as object, () => {}),
      on: (event: 'message', listener: (message: unknown) => void) => child.on(event, listener),
    }
    const channel = connect<ToolEngine>(port, this.#dsh)
    const startedAt = performance.now()
    child.on('error', ({ message }) => console.error(`dsh-companion: ${message}`))
    child.once('close', () => {
      channel.close()
      const isRelapse = performance.now() - startedAt < RESTART.forgivenAfterMs
      this.#delayMs = isRelapse ? Math.min(RESTART.longestMs, this.#delayMs * 2) : RESTART.firstMs
      const next = setTimeout(this.#delayMs).then(() => {
        const remote = this.#isStopped ? channel.remote : this.#start()
        this.engine = Promise.resolve(remote)
        return remote
      })
      next.catch((error: unknown) => console.error('dsh-companion: the engine could not be restarted:', error))
      if (this.#delayMs <= 2000) this.engine = next
    })
    return channel.remote
  }
}
