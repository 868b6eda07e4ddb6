import { setTimeout } from 'node:timers/promises'
import { KINDS } from './kinds.ts'
import { refuse } from './layout.ts'

const SHELL_START_MS = 400
const READY_MS = 3000
const ENTER_DELAY_MS = 300
const STALL_MS = 5000
const SETTLED = ['idle', 'done', 'blocked']

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`

/** Recognises agents in panes, and follows their states: from a hook's reports if there are any, or else from the screen. */
export class Agents {
  #changes = 0

  constructor(layout) {
    this.layout = layout
    setInterval(() => layout.panes.forEach((pane) => this.#look(pane)), 100)
  }

  find(target) {
    return (
      this.layout.panes.find(
        ({ agent, pane_id: id }) => agent && (agent.name === target || (agent.detected && id === target)),
      ) ?? refuse('agent_not_found')
    )
  }

  record(pane) {
    const { name, launch, isReady, seq = this.#changes } = pane.agent
    const { scroll: _, ...rest } = this.layout.paneRecord(pane)
    return { ...rest, name, launch_pending: launch && true, interactive_ready: isReady, state_change_seq: seq }
  }

  start({ name, kind, pane_id: paneId, args = [], timeout_ms: timeoutMs = 30_000 }) {
    if (!/^[a-z][a-z0-9_-]{0,31}$/.test(name)) refuse('invalid_agent_name')
    if (!KINDS.includes(kind)) refuse('unsupported_agent_kind')
    if (args.some((argument) => /\p{Cc}/u.test(argument))) refuse('invalid_agent_argument')
    if (timeoutMs <= 3000 || timeoutMs > 300_000) refuse('invalid_agent_timeout')
    if (this.layout.panes.some(({ agent }) => agent?.name === name)) refuse('agent_name_taken')
    const pane = this.layout.pane(paneId, 'agent_pane_not_found')
    if (pane.agent || pane.terminal.foreground !== 'bash' || Date.now() - pane.bornAt < SHELL_START_MS)
      refuse('agent_pane_busy')
    pane.agent = { name, status: 'unknown', launch: { since: Date.now(), timeoutMs } }
    pane.terminal.pty.write(`${[kind, ...args.map(quoted)].join(' ')}\r`)
    return { agent: this.record(pane), argv: [kind, ...args] }
  }

  async prompt({ target, text, wait }, hangUp) {
    const pane = this.find(target)
    const { agent } = pane
    if (text.trim() === '') refuse('empty_agent_prompt')
    if (agent.status === 'blocked') refuse('agent_blocked')
    if (agent.launch) refuse('agent_not_ready')
    const [{ status: before, turns }, since] = [agent, Date.now()]
    pane.terminal.paste(text)
    await setTimeout(ENTER_DELAY_MS)
    pane.terminal.pty.write('\r')
    if (!wait) return this.record(pane)

    const until = wait.until?.length ? wait.until : SETTLED
    for (; !hangUp.aborted; await setTimeout(10)) {
      if (pane.agent !== agent) refuse('agent_not_running')
      const hasReacted = before === 'working' || agent.turns !== turns
      // A turn can begin and end between two looks, and was seen all the same.
      if (hasReacted && (until.includes(agent.status) || until.includes('working'))) return this.record(pane)
      if (Date.now() - since > (wait.timeout_ms ?? Infinity)) refuse('timeout')
      if (!hasReacted && Date.now() - since > STALL_MS) refuse('agent_prompt_stalled')
    }
    return undefined
  }

  report({ pane_id: paneId, source, agent: kind, state, seq, agent_session_path: value }) {
    const pane = this.layout.pane(paneId)
    const agent = (pane.agent ??= { status: 'unknown' })
    if (seq <= agent.reportSeq) return
    Object.assign(agent, { reportSeq: seq, reported: state ?? agent.reported, detected: kind })
    if (value && source === 'herdr:pi') agent.session = { source, agent: kind, kind: 'path', value }
    this.#look(pane)
  }

  #look(pane) {
    const { terminal, pane_id, workspace_id } = pane
    const program = terminal.foreground
    if (KINDS.includes(program) && !pane.agent?.detected) {
      pane.agent = Object.assign(pane.agent ?? { status: 'unknown' }, { detected: program })
      this.layout.announce('pane.agent_detected', { pane_id, workspace_id, agent: program })
    }
    const { agent } = pane
    if (!agent) return
    const ageMs = Date.now() - (agent.launch?.since ?? 0)
    if (agent.detected ? program === 'bash' : ageMs > agent.launch.timeoutMs) {
      pane.agent = undefined
      return this.layout.announce('pane.agent_detected', {
        pane_id,
        workspace_id,
        agent: agent.detected,
        released: true,
      })
    }
    if (!agent.detected || ageMs < READY_MS || (agent.launch && !terminal.screen.modes.bracketedPasteMode)) return

    const seen = agent.reported ?? (/── . Working/.test(terminal.text) ? 'working' : 'idle')
    const status = seen === 'idle' && (agent.status === 'working' || agent.status === 'done') ? 'done' : seen
    if (agent.launch && seen === 'idle') Object.assign(agent, { launch: undefined, isReady: true })
    if (status === agent.status) return
    Object.assign(agent, { status, seq: ++this.#changes, turns: (agent.turns ?? 0) + Number(seen !== 'idle') })
    this.layout.announce('pane.agent_status_changed', {
      pane_id,
      workspace_id,
      agent: agent.detected,
      agent_status: status,
    })
  }
}
