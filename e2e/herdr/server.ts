import { appendFileSync, mkdirSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { dirname, join } from 'node:path'
import { createInterface } from 'node:readline'
import { Agents } from './agents.ts'
import { faultOf } from './contract.ts'
import { kindNamed } from './kinds.ts'
import { Layout, refuse } from './layout.ts'
import { bytesOfKey } from './terminal.ts'
import { isAtLeast, PROTOCOL, VERSION } from './version.ts'

const FRAME_MS = 16
const STOP_MS = 2500
/** From 0.9.2 a subscriber is told when it falls behind. Here every one does, after this many events. */
const EVENTS_KEPT = isAtLeast('0.9.2') ? 7 : Infinity
const RELEASE = { version: VERSION, protocol: PROTOCOL }

function methodsOf(layout, agents) {
  const paneAt = (params) => layout.pane(params.pane_id)
  const rootPane = (workspace, label, cwd) => {
    const tab = layout.addTab(workspace, label)
    const pane = layout.addPane(tab, cwd)
    return { tab: layout.tabRecord(tab), root_pane: layout.paneRecord(pane) }
  }
  const press = ({ terminal }, keys = []) =>
    terminal.pty.write(keys.map((key) => bytesOfKey(key) ?? refuse('invalid_key')).join(''))
  return {
    ping: () => ({ type: 'pong', ...RELEASE, capabilities: { live_handoff: true, detached_server_daemon: false } }),
    'session.snapshot': () => ({
      type: 'session_snapshot',
      snapshot: {
        ...RELEASE,
        workspaces: layout.workspaces.map((workspace) => layout.workspaceRecord(workspace)),
        tabs: layout.tabs.map((tab) => layout.tabRecord(tab)),
        panes: layout.panes.map((pane) => layout.paneRecord(pane)),
        layouts: layout.tabs.map((tab) => layout.layoutRecord(tab)),
        agents: agents.list(),
      },
    }),
    'workspace.create'({ cwd, label = 'workspace' }) {
      const workspace = layout.addWorkspace(label)
      return {
        type: 'workspace_created',
        ...rootPane(workspace, '1', cwd),
        workspace: layout.workspaceRecord(workspace),
      }
    },
    'tab.create': ({ workspace_id: id, cwd, label }) => ({
      type: 'tab_created',
      ...rootPane(layout.workspace(id), label, cwd),
    }),
    'tab.close'({ tab_id: tabId }) {
      const panes = layout.panes.filter((pane) => pane.tab_id === tabId)
      for (const pane of panes) layout.removePane(pane)
      layout.announce('tab.closed', { tab_id: tabId, workspace_id: (panes[0] ?? refuse('tab_not_found')).workspace_id })
    },
    'pane.split': ({ target_pane_id: target, direction, cwd }) => ({
      type: 'pane_info',
      pane: layout.paneRecord(layout.addPane(layout.tab(layout.pane(target).tab_id), cwd, { target, direction })),
    }),
    'pane.close': (params) => layout.removePane(paneAt(params), 'pane.closed'),
    'pane.read'(params) {
      const { pane_id, workspace_id, tab_id, terminal, status } = paneAt(params)
      if (params.source !== 'visible' && status === 'working') refuse('agent_not_idle')
      const read = {
        pane_id,
        workspace_id,
        tab_id,
        source: params.source,
        format: params.format ?? 'text',
        text: params.format === 'ansi' ? terminal.styled : terminal.text,
        revision: 0,
        truncated: false,
      }
      return { type: 'pane_read', read }
    },
    'pane.process_info'(params) {
      const { pane_id, terminal } = paneAt(params)
      return { type: 'pane_process_info', process_info: { pane_id, shell_pid: terminal.pty.pid } }
    },
    'pane.send_keys': (params) => press(paneAt(params), params.keys),
    'pane.send_text': (params) => paneAt(params).terminal.pty.write(params.text),
    'pane.send_input'(params) {
      paneAt(params).terminal.paste(params.text)
      press(paneAt(params), params.keys)
    },
    'pane.report_agent': (params) => agents.report(params),
    'pane.report_agent_session': (params) => agents.report(params),
    'agent.start': (params) => ({ type: 'agent_started', ...agents.start(params) }),
    'agent.list': () => ({ type: 'agent_list', agents: agents.list() }),
    'agent.get': ({ target }) => ({ type: 'agent_info', agent: agents.get(target) }),
    'agent.prompt': async (params, hangUp) => ({ type: 'agent_prompted', agent: await agents.prompt(params, hangUp) }),
  }
}

/** The JSON socket: one request to a connection, where the end of input or any further byte is a hang-up. */
function serveApi(layout, methods, violation) {
  return createServer((socket) => {
    const hangUp = new AbortController()
    const send = (kind, message) => {
      const line = JSON.stringify(message)
      violation(kind, JSON.parse(line))
      socket.write(`${line}\n`)
    }

    function subscribe(id, { subscriptions }) {
      for (const { pane_id: paneId } of subscriptions) if (paneId) layout.pane(paneId)
      let sent = 0
      const pass = (type, data) => {
        const wanted = subscriptions.find((one) => one.type === type && (one.pane_id ?? data.pane_id) === data.pane_id)
        if (!wanted || socket.writableEnded) return
        const event = type.replace('.', '_')
        if (++sent > EVENTS_KEPT)
          socket.end(`${JSON.stringify({ id, error: { code: 'events_lost', message: 'events lost' } })}\n`)
        else if (wanted.pane_id) send('subscription_event', { event: type, data })
        else send('event', { event, data: { type: event, ...data } })
      }
      send('success_response', { id, result: { type: 'subscription_started' } })
      if (!isAtLeast('0.9.0'))
        for (const [type, data] of layout.history) if (!type.endsWith('_changed')) pass(type, data)
      layout.on('event', pass)
      socket.on('close', () => layout.off('event', pass))
    }

    async function answer(request) {
      const { id, method, params } = request
      try {
        if (violation('request', request)) refuse('invalid_request')
        if (method === 'events.subscribe') return subscribe(id, params)
        const result = await (methods[method] ?? refuse('invalid_request'))(params, hangUp.signal)
        if (!hangUp.signal.aborted) send('success_response', { id, result: result ?? { type: 'ok' } })
      } catch (error) {
        send('error_response', { id, error: { code: error.herdrCode ?? 'internal_error', message: error.message } })
      }
      socket.end()
    }

    let received = ''
    socket.setEncoding('utf8').on('data', (text) => {
      if (received.includes('\n')) return socket.destroy()
      if ((received += text).includes('\n')) void answer(JSON.parse(received))
    })
    socket
      .on('error', () => {})
      .on('end', () => socket.destroy())
      .on('close', () => hangUp.abort())
  })
}

/** The private socket behind `herdr` itself and `herdr terminal session`. A viewer that is slow gets fewer repaints. */
function serveTerminals(layout) {
  return createServer((socket) => {
    const lines = createInterface(socket).on('error', () => {})
    const close = (reason) => socket.end(`${JSON.stringify({ type: 'terminal.closed', reason })}\n`)
    lines.once('line', (first) => {
      const { target, control, width, height } = JSON.parse(first)
      if (target === undefined) {
        layout.setClient({ width, height })
        return socket.on('close', () => layout.setClient(undefined))
      }
      const pane = layout.panes.find((one) => [one.pane_id, one.terminal_id, one.agent?.name].includes(target))
      if (!pane) return close(`terminal ${target} not found`)
      if (control && pane.controller?.readyState === 'open') return close('terminal already has an attached client')
      const { terminal } = pane
      if (control) {
        pane.controller = socket
        terminal.resize(width, height)
        lines.on('line', (line) => terminal.pty.write(JSON.parse(line).text ?? ''))
      }
      let [shown, seq, revision] = [[], 0, -1]
      const timer = setInterval(() => {
        if (!socket.writable || socket.writableNeedDrain) return
        if (!layout.panes.includes(pane)) return close('detached')
        if (revision === terminal.revision) return
        const rows = terminal.paint(width, height)
        const bytes = Buffer.from(
          `\x1b[?2026h\x1b[?25l${rows.filter((row, index) => row !== shown[index]).join('')}\x1b[?2026l`,
        ).toString('base64')
        socket.write(
          `${JSON.stringify({ type: 'terminal.frame', seq: ++seq, encoding: 'ansi', width, height, full: seq === 1, bytes })}\n`,
        )
        ;[shown, revision] = [rows, terminal.revision]
      }, FRAME_MS)
      socket.on('close', () => clearInterval(timer))
    })
  })
}

/** Agents get time to write that their turns were aborted. This blocks, so that their leaving is neither told nor saved. */
function stop({ panes }) {
  const terminals = panes.filter(({ agent }) => agent?.detectedAt).map(({ terminal }) => terminal)
  for (const terminal of terminals) terminal.hangUp()
  const until = Date.now() + STOP_MS
  while (Date.now() < until && terminals.some(({ foreground }) => kindNamed(foreground)))
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20)
  process.kill(process.pid, 'SIGTERM')
}

export function serve({ socketPath, terminalsPath }) {
  const folder = dirname(socketPath)
  mkdirSync(folder, { recursive: true })
  const violation = (kind, message) => {
    const fault = faultOf(kind, message)
    if (fault) appendFileSync(join(folder, 'violations.log'), `${fault}: ${JSON.stringify(message)}\n`)
    return fault
  }
  const layout = new Layout(join(folder, 'session.json'), { HERDR_SOCKET_PATH: socketPath })
  for (const path of [socketPath, terminalsPath]) rmSync(path, { force: true })
  process.once('SIGTERM', () => stop(layout))
  serveTerminals(layout).listen(terminalsPath)
  serveApi(layout, methodsOf(layout, new Agents(layout)), violation).listen(socketPath)
}
