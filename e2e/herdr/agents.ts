import { setTimeout } from 'node:timers/promises'
import { kindNamed, programOf, stateShown } from './kinds.ts'
import { refuse } from './layout.ts'
import { quoted } from './shell.ts'
import { isAtLeast } from './version.ts'

const READY_MS = 3000
const REOPEN_MS = 1400
const ENTER_DELAY_MS = 300
const STALL_MS = 5000
/** herdr's wait missed half of the turns that took a tenth of a second. The double's misses them all. */
const NOTICED_MS = 150
const SETTLED = ['idle', 'done', 'blocked']

const RESUMING = { pi: '--session', claude: '--resume' }

const isBusy = (status) => status === 'working' || status === 'blocked'
const type = ({ terminal }, [program, ...args]) => terminal.pty.write(`${[program, ...args.map(quoted)].join(' ')}\r`)

/** Recognises agents in panes, and follows their states: from a hook's reports if there are any, or else from the screen. */
export class Agents {
  #changes = 0

  constructor(layout) {
    this.layout = layout
    for (const pane of layout.panes) if (pane.agent) void this.#reopen(pane)
    setInterval(() => layout.panes.forEach((pane) => this.#look(pane)), 100)
  }

  list() {
    return this.layout.panes.filter(({ agent }) => agent).map((pane) => this.#record(pane))
  }

  /** Only this ends a launch. Asked too late, it drops the name, however ready the agent is. */
  get(target) {
    const pane = this.#find(target)
    const { agent } = pane
    const ageMs = Date.now() - agent.launch?.since
    // A launch that has met a dialog has no time limit.
    if (agent.launch && pane.status === 'blocked') agent.launch.timeoutMs = Infinity
    if (ageMs > agent.launch?.timeoutMs) {
      pane.agent = agent.kind && Object.assign(agent, { launch: undefined, name: undefined })
      this.layout.save()
    } else if (ageMs >= READY_MS && ['idle', 'done'].includes(pane.status))
      Object.assign(agent, { launch: undefined, isReady: true })
    return pane.agent ? this.#record(pane) : refuse('agent_not_found')
  }

  start({ name, kind: asked, pane_id: paneId, args = [], timeout_ms: timeoutMs = 30_000 }) {
    if (!/^[a-z][a-z0-9_-]{0,31}$/.test(name)) refuse('invalid_agent_name')
    const argv = [programOf(kindNamed(asked) ?? refuse('unsupported_agent_kind')), ...args]
    if (args.some((argument) => /\p{Cc}/u.test(argument))) refuse('invalid_agent_argument')
    if (timeoutMs <= READY_MS || timeoutMs > 300_000) refuse('invalid_agent_timeout')
    if (this.layout.panes.some(({ agent }) => agent?.name === name)) refuse('agent_name_taken')
    const pane = this.layout.pane(paneId, 'agent_pane_not_found')
    if (pane.agent || !pane.terminal.isShellAlone)
      refuse('agent_pane_busy', `agent target pane ${paneId} is not an available shell`)
    pane.agent = { name, launch: { since: Date.now(), timeoutMs } }
    type(pane, argv)
    return { agent: this.#record(pane), argv }
  }

  /** Pastes after whatever is there, be it a draft, a picker or a dialog that nobody has reported. */
  async prompt({ target, text, wait }, hangUp) {
    const pane = this.#find(target)
    const { agent, status: before, turns } = pane
    if (text.trim() === '') refuse('empty_agent_prompt')
    if (before === 'blocked') refuse('agent_blocked')
    if (agent.launch || !agent.detectedAt) refuse('agent_not_ready')
    const since = Date.now()
    pane.terminal.paste(text)
    await setTimeout(ENTER_DELAY_MS)
    pane.terminal.pty.write('\r')
    if (!wait) return this.#record(pane)

    const until = wait.until?.length ? wait.until : SETTLED
    for (; !hangUp.aborted; await setTimeout(10)) {
      if (pane.agent !== agent) refuse('agent_not_running')
      const hasReacted = before === 'working' || pane.turns !== turns
      if (hasReacted && until.includes(pane.status) && Date.now() - pane.changedAt >= NOTICED_MS)
        return this.#record(pane)
      if (Date.now() - since > (wait.timeout_ms ?? Infinity)) refuse('timeout', 'timed out waiting for agent status')
      if (!hasReacted && Date.now() - since > STALL_MS) refuse('agent_prompt_stalled')
    }
    return undefined
  }

  report({ pane_id: paneId, source, agent: kind, state, seq, session_start_source: start, ...told }) {
    const [form, value] = kind === 'pi' ? ['path', told.agent_session_path] : ['id', told.agent_session_id]
    const pane = this.layout.pane(paneId)
    // An agent that was released is not heard again, even if it was only suspended.
    if (start) pane.isMuted = false
    if (pane.isMuted || seq <= pane.agent?.reportSeq) return
    const agent = this.#detect(pane, kind)
    Object.assign(agent, { reportSeq: seq, reported: state ?? agent.reported })
    if (value && source === `herdr:${kind}` && value !== agent.session?.value) {
      if (agent.session) this.#change(pane, 'unknown')
      agent.session = { source, agent: kind, kind: form, value }
      this.layout.save()
    }
    if (state) this.#change(pane, state)
  }

  #find(target) {
    const isMeant = ({ agent, pane_id: id }) => agent && (agent.name === target || id === target)
    return this.layout.panes.find(isMeant) ?? refuse('agent_not_found')
  }

  #record(pane) {
    const { name, launch, isReady, reported } = pane.agent
    const { scroll: _, ...rest } = this.layout.paneRecord(pane)
    return {
      ...rest,
      name,
      launch_pending: launch && true,
      interactive_ready: isReady,
      screen_detection_skipped: reported && true,
      state_change_seq: pane.changeSeq ?? 0,
      completion_seq: isAtLeast('0.9.2') ? pane.completionSeq : undefined,
    }
  }

  /** After a restart an agent reads idle and ready before it has even been started, and then for a while is no agent. */
  async #reopen(pane) {
    const { agent } = pane
    agent.isReady = true
    pane.status = 'idle'
    await setTimeout(REOPEN_MS)
    if (pane.agent !== agent) return
    agent.kind = undefined
    this.#announce('pane.agent_detected', pane)
    this.#change(pane, 'unknown')
    type(pane, [programOf(agent.session.agent), RESUMING[agent.session.agent], agent.session.value])
  }

  #look(pane) {
    const { terminal } = pane
    const program = terminal.foreground
    if (pane.agent?.detectedAt && program === 'bash') return this.#release(pane)
    const kind = kindNamed(program)
    if (!kind) return
    const { reported, detectedAt } = this.#detect(pane, kind)
    if (reported || Date.now() - detectedAt < READY_MS) return
    this.#change(pane, pane.isMuted ? 'idle' : stateShown(kind, terminal))
  }

  #detect(pane, kind) {
    const agent = (pane.agent ??= {})
    if (agent.detectedAt) return agent
    Object.assign(agent, { kind, detectedAt: Date.now() })
    this.#announce('pane.agent_detected', pane)
    return agent
  }

  /** The shell is in front again. Whether the agent has exited or is suspended, its last word is `idle`. */
  #release(pane) {
    this.#announce('pane.agent_detected', pane, { released: true, final_status: 'idle' })
    this.#set(pane, 'idle')
    Object.assign(pane, { isMuted: pane.isMuted || pane.agent.session !== undefined, agent: undefined })
    this.#set(pane, 'unknown')
    this.layout.save()
  }

  /** Work that ends out of sight is `done`. Any end of work is a completion, an interrupt and an error too. */
  #change(pane, state) {
    if (state === 'idle' && pane.status === 'done') return
    const hasEnded = state === 'idle' && isBusy(pane.status)
    this.#set(pane, hasEnded && !this.layout.isInView(pane) ? 'done' : state, hasEnded)
  }

  #set(pane, status, isCompletion) {
    if (status === pane.status) return
    const changeSeq = ++this.#changes
    Object.assign(pane, {
      status,
      changeSeq,
      completionSeq: isCompletion ? changeSeq : undefined,
      changedAt: Date.now(),
    })
    if (isBusy(status)) pane.turns = (pane.turns ?? 0) + 1
    this.#announce('pane.agent_status_changed', pane, { agent_status: status })
  }

  #announce(event, { pane_id, workspace_id, agent }, data) {
    this.layout.announce(event, { pane_id, workspace_id, agent: agent?.kind, ...data })
  }
}
