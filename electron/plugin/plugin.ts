import { setImmediate } from 'node:timers/promises'
import { messageOf, problem } from '#shared/errors.ts'
import type { ToolOffer } from '../engine/tools/contract.ts'
import { Child } from './child.ts'
import type { Context, Execution } from './cordis.ts'
import { missingServices, need, servicesOf } from './services.ts'

/** What runs inside DSH. It registers the tools that the engine offers, and passes their calls on. */

type Mounts = Map<Context, () => void>

/** How to start each mount, of which only the first runs. It is global, since another may be another copy of this code. */
const mounts = ((globalThis as Record<symbol, Mounts>)[Symbol.for('dsh-companion.starts')] ??= new Map())

const OUTPUT = {
  schema: {},
  render: (_args: unknown, value: unknown) => [
    { type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value, null, 1) },
  ],
}

export function mount(context: Context, { build, data }: { build: string; data: string }): void {
  context.effect(() => {
    let host: Host | undefined
    const start = (): void => void (host ??= new Host(context, [data, build]))
    mounts.set(context, start)
    if (mounts.size === 1) start()
    else console.error(`dsh-companion: ${problem('plugin-twice').message}`)
    return () => {
      mounts.delete(context)
      host?.stop()
      // Not at once, since DSH may be removing them all.
      setImmediate()
        .then(() => mounts.values().next().value?.())
        .catch((error: unknown) => console.error(`dsh-companion: ${messageOf(error)}`))
    }
  })
}

class Host {
  readonly #context: Context
  readonly #child: Child
  readonly #calls = new Map<number, Execution>()
  #callCount = 0
  #offered: ToolOffer[] = []
  #takenTools: string[] = []
  #withdrawals: (() => void)[] = []

  constructor(context: Context, args: string[]) {
    this.#context = context
    // The registry is replaced when DSH's configuration changes, and forgets our tools.
    context.inject(['tools'], () => this.#register())
    this.#child = new Child(args, {
      ...servicesOf(context),
      offer: (tools) => this.#offer(tools),
      standing: () => ({
        missingServices: missingServices(context),
        takenTools: this.#takenTools,
        isMountedTwice: mounts.size > 1,
      }),
      approve: (callNumber, reason) => {
        const { agent, name: toolName, callId, signal } = this.#calls.get(callNumber)!
        return need(context, 'approval').request({ agent: agent!, toolName, callId, reason, signal })
      },
    })
  }

  stop(): void {
    this.#offered = []
    this.#register()
    this.#child.stop()
  }

  /** Of two plugins with one tool, the later fails. That must be us, since the other's failure would stop DSH. */
  async #offer(tools: ToolOffer[]): Promise<void> {
    await this.#context.get('loader')?.await()
    if (JSON.stringify(tools) === JSON.stringify(this.#offered) || !mounts.has(this.#context)) return
    this.#offered = tools
    this.#register()
  }

  #register(): void {
    for (const withdraw of this.#withdrawals.splice(0)) withdraw()
    this.#takenTools = []
    for (const offer of this.#offered) {
      const execute = (args: unknown, execution: Execution): Promise<unknown> => this.#execute(args, execution)
      try {
        const withdraw = this.#context.get('tools')?.register({ ...offer, output: OUTPUT, execute })
        if (withdraw) this.#withdrawals.push(withdraw)
      } catch {
        this.#takenTools.push(offer.name)
      }
    }
  }

  async #execute(args: unknown, execution: Execution): Promise<unknown> {
    const { agent, callId, name, signal } = execution
    if (!agent) throw new Error(`${name} can be called only by a session.`)
    const { id: sessionId, session } = agent
    const sandbox = this.#context.get('sandboxPolicy')?.resolve({ session }).mode
    const engine = await this.#child.engine
    signal.throwIfAborted()

    const callNumber = ++this.#callCount
    const cancel = (): void => void engine.cancel(callNumber).catch(() => {})
    this.#calls.set(callNumber, execution)
    signal.addEventListener('abort', cancel)
    const { code, message, fix } = problem('tools-stopped')
    const outcome = await engine
      .call(callNumber, name, args, { sessionId, callId, workspace: session.header.cwd, sandbox })
      .catch(() => ({ error: `${code}: ${message}\nfix: ${fix}` }))
    signal.removeEventListener('abort', cancel)
    this.#calls.delete(callNumber)
    if ('error' in outcome) throw new Error(outcome.error)
    return outcome.value
  }
}
