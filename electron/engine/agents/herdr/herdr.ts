import { setTimeout } from 'node:timers/promises'
import { stripVTControlCharacters } from 'node:util'
import type { z } from 'zod'
import { fail } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import type { Screen } from '../kinds/kind.ts'
import { kindOf } from '../kinds/kinds.ts'
import { findHerdr, socketPathOf } from './locate.ts'
import { isAtLeast, isReady, REPLIES, type Agent, type Pane, type Snapshot } from './records.ts'
import { isQuestion, lastLines } from './shell.ts'
import { HerdrError, isHerdrError, NotConnected, overCli, overSocket, type Request } from './transports.ts'

const OLDEST = { local: '0.9.0', remote: '0.9.1' }
const START_POLL_MS = 300
const SHELL_POLL_MS = 150

/** herdr on one machine. No request is ever repeated unless herdr has said that it did nothing. */
export class Herdr {
  readonly machine: string | undefined
  readonly #settings: Settings
  readonly #otherServer: string | undefined

  /** `otherServer` is the socket of a local server that the settings do not point at. */
  constructor(settings: Settings, machine?: string, otherServer?: string) {
    if (machine !== undefined && !settings.machines.includes(machine)) fail('no-such-machine', { name: machine })
    this.#settings = settings
    this.machine = machine
    this.#otherServer = otherServer
  }

  /** Which local server this is. */
  get server(): string | undefined {
    return this.machine === undefined ? (this.#otherServer ?? socketPathOf(this.#settings)) : undefined
  }

  get program(): string {
    return findHerdr(this.#settings) ?? fail('herdr-missing')
  }

  /** Undefined where the socket is not to be used. */
  get socketPath(): string | undefined {
    return this.#otherServer ?? (this.#settings.transport === 'cli' ? undefined : this.server)
  }

  /** Points the program at the same server as the socket. */
  get env(): Record<string, string> {
    return this.#settings.socketPath ? { HERDR_SOCKET_PATH: socketPathOf(this.#settings) } : {}
  }

  async snapshot(): Promise<Snapshot> {
    const snapshot = await this.#ask(
      { method: 'session.snapshot', params: {}, argv: ['api', 'snapshot'] },
      REPLIES.snapshot,
    )
    const oldest = this.machine === undefined ? OLDEST.local : OLDEST.remote
    // Every 0.9 speaks the same protocol number, so only the version tells them apart.
    if (!isAtLeast(snapshot.version, oldest)) fail('herdr-too-old', { name: oldest, detail: snapshot.version })
    // A launch stays pending in every snapshot until somebody asks for that agent.
    const current = async (agent: Agent): Promise<Agent> =>
      (agent.launch_pending && isReady(agent) && (await this.#agent(agent.pane_id))) || this.#corrected(agent)
    return { ...snapshot, agents: await Promise.all(snapshot.agents.map(current)) }
  }

  createWorkspace(cwd: string, label: string): Promise<Pane> {
    const argv = ['workspace', 'create', '--cwd', cwd, '--label', label, '--no-focus']
    return this.#ask({ method: 'workspace.create', params: { cwd, label, focus: false }, argv }, REPLIES.rootPane)
  }

  createTab(workspaceId: string, cwd: string, label: string): Promise<Pane> {
    const argv = ['tab', 'create', '--workspace', workspaceId, '--cwd', cwd, '--label', label, '--no-focus']
    return this.#ask(
      { method: 'tab.create', params: { workspace_id: workspaceId, cwd, label, focus: false }, argv },
      REPLIES.rootPane,
    )
  }

  split(paneId: string, direction: string, cwd: string): Promise<Pane> {
    const argv = ['pane', 'split', '--pane', paneId, '--direction', direction, '--cwd', cwd, '--no-focus']
    return this.#ask(
      { method: 'pane.split', params: { target_pane_id: paneId, direction, cwd, focus: false }, argv },
      REPLIES.pane,
    )
  }

  async closePane(paneId: string): Promise<void> {
    await this.#ask(
      { method: 'pane.close', params: { pane_id: paneId }, argv: ['pane', 'close', paneId] },
      REPLIES.anything,
    )
  }

  /** Resolves with an agent that is ready, or alive at a dialog of its own start-up. */
  async startAgent(pane: Pane, name: string, kind: string, args: string[]): Promise<Agent> {
    const { pane_id: paneId } = pane
    const waitMs = this.#settings.startTimeoutMs
    const argv = [
      'agent',
      'start',
      name,
      '--kind',
      kind,
      '--pane',
      paneId,
      '--timeout',
      String(waitMs),
      ...(args.length > 0 ? ['--', ...args] : []),
    ]
    const request = {
      method: 'agent.start',
      params: { name, kind, pane_id: paneId, args, timeout_ms: waitMs },
      argv,
      waitMs,
    }
    const notStarted = async (why: string): Promise<never> => {
      const shown = lastLines(await this.screen(paneId).catch(() => ''), 3)
      return fail('not-started', { detail: shown ? `${why}. Its pane shows: ${shown}` : why })
    }
    for (const until = Date.now() + waitMs; ; await setTimeout(START_POLL_MS)) {
      await this.#untilShellPrompt(paneId, until)
      const refusal: unknown = await this.#ask(request, REPLIES.anything).then(
        () => undefined,
        (error: unknown) => error,
      )
      if (refusal === undefined || isHerdrError(refusal, 'agent_not_ready')) break
      if (isHerdrError(refusal, 'agent_name_taken')) fail('name-taken', { name })
      if (isHerdrError(refusal, 'timeout')) return notStarted('it was not ready in time')
      if (!isHerdrError(refusal, 'agent_pane_busy')) throw refusal
    }
    // The command line has waited already. The socket answers before the agent is up.
    for (const until = Date.now() + waitMs; Date.now() < until; await setTimeout(START_POLL_MS)) {
      const agent = (await this.#agent(name)) ?? (await this.#agent(paneId))
      if (agent?.terminal_id !== pane.terminal_id || agent.name !== name)
        return notStarted(Date.now() < until - START_POLL_MS ? 'it has left its pane' : 'it was not ready in time')
      if (agent.agent !== undefined && agent.agent !== kind)
        fail('not-started', { detail: `the pane runs ${agent.agent}` })
      if (agent.agent_status === 'blocked' || (isReady(agent) && agent.interactive_ready)) return agent
      if (isReady(agent) && !agent.launch_pending) return notStarted('it stopped')
    }
    return notStarted('it was not ready in time')
  }

  /** Until the shell's screen stands still and asks nothing. Meanwhile the user can answer in the pane. */
  async #untilShellPrompt(paneId: string, until: number): Promise<void> {
    for (let before = ''; ; await setTimeout(SHELL_POLL_MS)) {
      const line = lastLines(await this.screen(paneId), 1)
      if (Date.now() > until && isQuestion(line)) fail('shell-asks', { detail: line })
      if (Date.now() > until) fail('shell-busy', { max: Math.round(this.#settings.startTimeoutMs / 1000) })
      // The rest of a prompt's line may be a clock.
      if (line !== '' && line.replace(/\d/g, '') === before && !isQuestion(line)) return
      before = line.replace(/\d/g, '')
    }
  }

  /** Undefined where herdr cannot tell. */
  shellPid(paneId: string): Promise<number | undefined> {
    const argv = ['pane', 'process-info', '--pane', paneId]
    return this.#ask({ method: 'pane.process_info', params: { pane_id: paneId }, argv }, REPLIES.shellPid).catch(
      (error: unknown) => (error instanceof HerdrError ? undefined : Promise.reject(error)),
    )
  }

  /** Pastes, and presses Enter. It does not wait for a reaction, since herdr's wait can miss a short turn. */
  async prompt(target: string, text: string): Promise<void> {
    const argv = ['agent', 'prompt', target, text]
    await this.#ask({ method: 'agent.prompt', params: { target, text }, argv }, REPLIES.anything)
  }

  /** Without Enter, to a program that is known to want its pastes marked. */
  async typePasted(paneId: string, pasted: string): Promise<void> {
    const text = `\x1b[200~${pasted}\x1b[201~`
    const argv = ['pane', 'send-text', paneId, text]
    await this.#ask({ method: 'pane.send_text', params: { pane_id: paneId, text }, argv }, REPLIES.anything)
  }

  async sendKeys(paneId: string, keys: string[]): Promise<void> {
    await this.#ask(
      { method: 'pane.send_keys', params: { pane_id: paneId, keys }, argv: ['pane', 'send-keys', paneId, ...keys] },
      REPLIES.anything,
    )
  }

  /** Unlike typing, this knows whether the program wants pastes marked. The command line cannot do it. */
  async paste(paneId: string, text: string): Promise<void> {
    await overSocket(socketPathOf(this.#settings), {
      method: 'pane.send_input',
      params: { pane_id: paneId, text },
      argv: [],
    })
  }

  /** Only what is on screen: asking for more scrolls the user's agent, or fails while it works. */
  screen(paneId: string, format: 'text' | 'ansi' = 'text'): Promise<string> {
    const argv = ['pane', 'read', paneId, '--source', 'visible', '--format', format]
    return this.#ask(
      { method: 'pane.read', params: { pane_id: paneId, source: 'visible', format }, argv, printsText: true },
      REPLIES.text,
    )
  }

  async #agent(target: string): Promise<Agent | undefined> {
    return this.#ask({ method: 'agent.get', params: { target }, argv: ['agent', 'get', target] }, REPLIES.agent).then(
      (agent) => this.#corrected(agent),
      (error: unknown) => {
        if (isHerdrError(error, 'agent_not_found', 'pane_not_found')) return undefined
        throw error
      },
    )
  }

  /** What an agent's screen shows, if its kind's screens are known. */
  async look({ agent: kind = '', pane_id: paneId }: Agent): Promise<Screen | undefined> {
    const { readScreen, screenFormat } = kindOf(kind)
    if (!readScreen) return undefined
    const shown = await this.screen(paneId, screenFormat)
    return { isLoading: stripVTControlCharacters(shown).trim() === '', ...readScreen(shown) }
  }

  /** herdr calls some agents idle while they load or ask something. The hook that reports a path knows better. */
  async #corrected(agent: Agent): Promise<Agent> {
    if (agent.agent_session?.kind === 'path' || !isReady(agent)) return agent
    const screen = await this.look(agent).catch(() => kindOf(agent.agent ?? '').readScreen?.(''))
    if (screen?.editor === 'dialog') return { ...agent, agent_status: 'blocked' }
    return screen?.isLoading ? { ...agent, agent_status: 'unknown', launch_pending: true } : agent
  }

  async #ask<T>(request: Request, schema: z.ZodType<T>): Promise<T> {
    const { data, error } = schema.safeParse(await this.#send(request))
    return error ? fail('herdr-garbled', { detail: `${request.method}: ${error.issues[0]!.path.join('.')}` }) : data
  }

  async #send(request: Request): Promise<unknown> {
    const { socketPath, machine } = this
    try {
      if (socketPath !== undefined) return await overSocket(socketPath, request)
    } catch (error) {
      if (!(error instanceof NotConnected) || this.#settings.transport === 'socket' || this.#otherServer) throw error
    }
    return overCli([this.program, ...(machine === undefined ? [] : ['--machine', machine])], this.env, request, machine)
  }
}
