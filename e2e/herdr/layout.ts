import { randomBytes } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { Terminal } from './terminal.ts'

const DIGITS = '123456789ABCDEFGHJKMNPQRSTVWXYZ0'
/** Tabs and panes are counted from here, so that their ids are not numbers. */
const FIRST = 9

const idOf = (count) =>
  (count < DIGITS.length ? '' : idOf(Math.floor(count / DIGITS.length) - 1)) + DIGITS[count % DIGITS.length]

export function refuse(code, message = code.replaceAll('_', ' ')) {
  throw Object.assign(new Error(message), { herdrCode: code })
}

/** Workspaces, tabs and panes. After a restart they come back with their ids, but with new terminals and no agents. */
export class Layout extends EventEmitter {
  workspaces = []
  tabs = []
  panes = []

  constructor(file, env) {
    super()
    this.setMaxListeners(0)
    Object.assign(this, { file, env })
    if (!existsSync(file)) return
    const { workspaces, tabs, panes } = JSON.parse(readFileSync(file, 'utf8'))
    Object.assign(this, { workspaces, tabs })
    for (const { tab_id: tabId, pane_id: paneId, cwd } of panes)
      if (existsSync(cwd))
        this.addPane(
          tabs.find(({ tab_id: id }) => id === tabId),
          cwd,
          paneId,
        )
  }

  announce(type, data) {
    this.emit('event', type, data)
  }

  addWorkspace(label) {
    this.counted = Math.max(this.counted ?? 0, ...this.workspaces.map(({ number }) => number)) + 1
    const workspace = {
      workspace_id: `w${idOf(this.counted - 1)}`,
      number: this.counted,
      label,
      tabs: FIRST,
      panes: FIRST,
    }
    this.workspaces.push(workspace)
    return workspace
  }

  addTab(workspace, label) {
    const { workspace_id: workspaceId } = workspace
    const tab = {
      tab_id: `${workspaceId}:t${idOf(workspace.tabs++)}`,
      workspace_id: workspaceId,
      number: workspace.tabs,
      label,
    }
    this.tabs.push(tab)
    return tab
  }

  addPane(
    { tab_id: tabId, workspace_id: workspaceId },
    cwd,
    paneId = `${workspaceId}:p${idOf(this.workspace(workspaceId).panes++)}`,
  ) {
    const pane = {
      pane_id: paneId,
      terminal_id: `term_${randomBytes(8).toString('hex')}`,
      workspace_id: workspaceId,
      tab_id: tabId,
      cwd: realpathSync(cwd),
      bornAt: Date.now(),
    }
    const env = { ...process.env, ...this.env, HERDR_ENV: '1', HERDR_PANE_ID: paneId, PS1: '$ ' }
    pane.terminal = new Terminal(cwd, env, () => this.removePane(pane, 'pane.exited'))
    this.panes.push(pane)
    this.#save()
    this.announce('pane.created', { pane: this.paneRecord(pane) })
    return pane
  }

  /** What goes with the last pane goes without an event of its own. */
  removePane(pane, event) {
    if (!this.panes.includes(pane)) return
    this.panes = this.panes.filter((other) => other !== pane)
    this.tabs = this.tabs.filter((tab) => this.panes.some((other) => other.tab_id === tab.tab_id))
    this.workspaces = this.workspaces.filter(({ workspace_id: id }) => this.tabs.some((tab) => tab.workspace_id === id))
    pane.agent = undefined
    pane.terminal.pty.kill()
    this.#save()
    if (event) this.announce(event, { pane_id: pane.pane_id, workspace_id: pane.workspace_id })
  }

  workspace(id) {
    return this.workspaces.find((workspace) => workspace.workspace_id === id) ?? refuse('workspace_not_found')
  }

  pane(id, code = 'pane_not_found') {
    return this.panes.find((pane) => pane.pane_id === id) ?? refuse(code)
  }

  paneRecord({ pane_id, terminal_id, workspace_id, tab_id, cwd, agent, terminal }) {
    const scroll = { offset_from_bottom: 0, max_offset_from_bottom: 0, viewport_rows: terminal.screen.rows }
    const state = { agent: agent?.detected, agent_status: agent?.status ?? 'unknown', agent_session: agent?.session }
    return {
      pane_id,
      terminal_id,
      workspace_id,
      tab_id,
      cwd,
      focused: false,
      revision: terminal.revision,
      scroll,
      ...state,
    }
  }

  tabRecord(tab) {
    const count = this.panes.filter((pane) => pane.tab_id === tab.tab_id).length
    return { ...tab, focused: false, pane_count: count, agent_status: 'unknown' }
  }

  workspaceRecord({ workspace_id: id, number, label }) {
    const [tabs, panes] = [this.tabs, this.panes].map((all) => all.filter((one) => one.workspace_id === id))
    const counts = { pane_count: panes.length, tab_count: tabs.length }
    return {
      workspace_id: id,
      number,
      label,
      focused: false,
      active_tab_id: tabs[0].tab_id,
      agent_status: 'unknown',
      ...counts,
    }
  }

  #save() {
    const panes = this.panes.map(({ pane_id, tab_id, cwd }) => ({ pane_id, tab_id, cwd }))
    writeFileSync(this.file, JSON.stringify({ workspaces: this.workspaces, tabs: this.tabs, panes }))
  }
}
