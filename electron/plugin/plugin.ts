import { setImmediate } from 'node:timers/promises'
import type { Served } from '#shared/api.ts'
import { messageOf, problem } from '#shared/errors.ts'
import type { Installation, Standing } from '../engine/plugin-setup/standing.ts'
import { Supervisor } from '../engine/threads/supervisor.ts'
import type { Dsh, ToolEngine, ToolOffer } from '../engine/tools/contract.ts'
import { addressOf } from './address.ts'
import type { Context, Execution } from './cordis.ts'
import { ReportFile } from './report-file.ts'
import { callerOf, missingServices, need, servicesOf } from './services.ts'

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

export function mount(context: Context, installation: Installation): void {
  context.effect(() => {
    let host: Host | undefined
    const start = (): void => void (host ??= new Host(context, installation))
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
  readonly #engine: Supervisor<ToolEngine>
  readonly #report: ReportFile
  readonly #calls = new Map<number, Execution>()
  #callCount = 0
  #offered: ToolOffer[] = []
  #takenTools: string[] = []
  /** Why DSH would not register a tool, other than for its name. */
  #refusal: string | undefined
  #withdrawals: (() => void)[] = []

  constructor(context: Context, installation: Installation) {
    this.#context = context
    this.#report = new ReportFile(installation)
    // The registry is replaced when DSH's configuration changes, and forgets our tools.
    context.inject(['tools'], () => this.#register())
    const dsh: Served<Dsh> = {
      ...servicesOf(context),
      offer: (tools) => this.#offer(tools),
      report: (shareAddress) => {
        if (!mounts.has(context)) return
        const { address, lacksSignIn } = shareAddress ? addressOf(context) : {}
        this.#report.write({ ...this.#standing, lacksSignIn }, address)
      },
      approve: (callNumber, reason) => {
        const { agent, name: toolName, callId, signal } = this.#calls.get(callNumber)!
        return need(context, 'approval').request({ agent: agent!, toolName, callId, reason, signal })
      },
    }
    this.#engine = new Supervisor({
      thread: 'engine',
      script: new URL('plugin-engine.js', import.meta.url),
      workerData: () => installation,
      local: dsh,
      execArgv: ['--no-warnings'],
      onFailure: (fault) => this.#report.write({ ...this.#standing, fault }),
    })
  }

  stop(): void {
    this.#offered = []
    this.#register()
    void this.#engine.stop()
    this.#report.remove()
  }

  get #standing(): Standing {
    return {
      fault: this.#refusal,
      missingServices: missingServices(this.#context),
      takenTools: this.#takenTools,
      isMountedTwice: mounts.size > 1,
    }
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
    this.#refusal = undefined
    for (const offer of this.#offered) {
      const execute = (args: unknown, execution: Execution): Promise<unknown> => this.#execute(args, execution)
      try {
        const withdraw = this.#context.get('tools')?.register({ ...offer, output: OUTPUT, execute })
        if (withdraw) this.#withdrawals.push(withdraw)
      } catch (error) {
        if (messageOf(error).includes('already registered')) this.#takenTools.push(offer.name)
        else this.#refusal = `${offer.name}: ${messageOf(error)}`
      }
    }
  }

  async #execute(args: unknown, execution: Execution): Promise<unknown> {
    const { agent, callId, name, signal } = execution
    if (!agent) throw new Error(`${name} can be called only by a session.`)
    const caller = callerOf(this.#context, agent, callId)
    signal.throwIfAborted()

    const callNumber = ++this.#callCount
    const cancel = (): void => void this.#engine.call('cancel', callNumber).catch(() => {})
    this.#calls.set(callNumber, execution)
    signal.addEventListener('abort', cancel)
    const { code, message, fix } = problem('tools-stopped')
    const outcome = await this.#engine
      .call('call', callNumber, name, args, caller)
      .catch(() => ({ error: `${code}: ${message}\nfix: ${fix}` }))
    signal.removeEventListener('abort', cancel)
    this.#calls.delete(callNumber)
    if ('error' in outcome) throw new Error(outcome.error)
    return outcome.value
  }
}
