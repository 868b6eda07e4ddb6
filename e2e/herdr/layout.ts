import { randomBytes } from 'node:crypto'
import { EventEmitter } from 'node:events'
import { existsSync, readFileSync, realpathSync, renameSync, writeFileSync } from 'node:fs'
import { areaOf, arrange, inside, replaced } from './geometry.ts'
import { Terminal } from './terminal.ts'

const DIGITS = '123456789ABCDEFGHJKMNPQRSTVWXYZ0'
/** Tabs and panes are counted from here, so that their ids are not numbers. */
const FIRST = 9

const idOf = (count) =>
  (count < DIGITS.length ? '' : idOf(Math.floor(count / DIGITS.length) - 1)) + DIGITS[count % DIGITS.length]

export function refuse(code, message = code.replaceAll('_', ' ')) {
  throw Object.assign(new Error(message), { herdrCode: code })
}

/** Workspaces, tabs and panes. After a restart they come back with their ids, new terminals, and the agents whose sessions are known. */
export class Layout extends EventEmitter {
  workspaces = []
  tabs = []
  panes = []
  /** Before 0.9, a new subscriber first gets these. */
  history = []
  /** The size of the window in which somebody has herdr open. */
  #client

  constructor(file, env) {
    super()
    this.setMaxListeners(0)
    Object.assign(this, { file, env })
    if (!existsSync(file)) return
    const { workspaces, tabs, panes } = JSON.parse(readFileSync(file, 'utf8'))
    Object.assign(this, { workspaces, tabs })
    for (const { tab_id: tabId, pane_id: paneId, cwd, agent } of panes)
      this.#open(this.tab(tabId), paneId, existsSync(cwd) ? cwd : process.env.HOME, areaOf()).agent = agent
  }

  announce(type, data) {
    this.history.push([type, data])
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

  /** The first pane of a tab, or the second half of `split.target`. */
  addPane(tab, cwd, split) {
    const paneId = `${tab.workspace_id}:p${idOf(this.workspace(tab.workspace_id).panes++)}`
    // Until a client lays it out, a new terminal is as large as all that it was cut from.
    const { rect } = split ? this.#rects(tab).find(({ pane_id: id }) => id === split.target) : { rect: areaOf() }
    const pane = this.#open(tab, paneId, realpathSync(cwd), rect)
    tab.tree = split
      ? replaced(tab.tree, split.target, { direction: split.direction, first: split.target, second: paneId })
      : paneId
    if (this.#client || this.panes.length === 1) this.#fit()
    this.save()
    this.announce('pane.created', { pane: this.paneRecord(pane) })
    return pane
  }

  /** A tab that goes with its last pane goes without an event of its own. */
  removePane(pane, event) {
    if (!this.panes.includes(pane)) return
    const { pane_id, workspace_id } = pane
    const workspace = this.workspaceRecord(this.workspace(workspace_id))
    const tab = this.tab(pane.tab_id)
    tab.tree = replaced(tab.tree, pane_id, undefined)
    this.panes = this.panes.filter((other) => other !== pane)
    this.tabs = this.tabs.filter(({ tree }) => tree)
    this.workspaces = this.workspaces.filter(({ workspace_id: id }) => this.tabs.some((one) => one.workspace_id === id))
    pane.agent = undefined
    pane.terminal.pty.kill()
    if (this.#client) this.#fit()
    this.save()
    if (event) this.announce(event, { pane_id, workspace_id })
    if (workspace.pane_count === 1) this.announce('workspace.closed', { workspace_id, workspace })
  }

  /** When the client leaves, the terminals keep their sizes, and the rectangles no longer tell them. */
  setClient(size) {
    this.#client = size
    if (size) this.#fit()
  }

  /** Nobody moves the focus here, so it is on the oldest tab of the oldest workspace, with or without a client. */
  isInView({ tab_id: tabId }) {
    return tabId === this.tabs.find((tab) => tab.workspace_id === this.workspaces[0].workspace_id)?.tab_id
  }

  tab(id) {
    return this.tabs.find((tab) => tab.tab_id === id) ?? refuse('tab_not_found')
  }

  workspace(id) {
    return this.workspaces.find((workspace) => workspace.workspace_id === id) ?? refuse('workspace_not_found')
  }

  pane(id, code = 'pane_not_found') {
    return this.panes.find((pane) => pane.pane_id === id) ?? refuse(code)
  }

  paneRecord({ pane_id, terminal_id, workspace_id, tab_id, cwd, agent, status, terminal }) {
    return {
      pane_id,
      terminal_id,
      workspace_id,
      tab_id,
      cwd,
      foreground_cwd: cwd,
      focused: this.isInView({ tab_id }) && this.#rects(this.tab(tab_id))[0].pane_id === pane_id,
      revision: terminal.titleChanges,
      terminal_title: terminal.title,
      terminal_title_stripped: terminal.title,
      scroll: { offset_from_bottom: 0, max_offset_from_bottom: 0, viewport_rows: terminal.screen.rows },
      agent: agent?.kind,
      agent_status: status,
      agent_session: agent?.session,
    }
  }

  tabRecord(whole) {
    const { tree: _, ...tab } = whole
    const count = this.panes.filter((pane) => pane.tab_id === tab.tab_id).length
    return { ...tab, focused: this.isInView(tab), pane_count: count, agent_status: 'unknown' }
  }

  layoutRecord({ workspace_id, tab_id, tree }) {
    const area = areaOf(this.#client)
    const { panes, splits } = arrange(tree, area)
    return {
      workspace_id,
      tab_id,
      zoomed: false,
      area,
      focused_pane_id: panes[0].pane_id,
      panes: panes.map((pane, index) => ({ ...pane, focused: index === 0 })),
      splits,
    }
  }

  workspaceRecord({ workspace_id: id, number, label }) {
    const [tabs, panes] = [this.tabs, this.panes].map((all) => all.filter((one) => one.workspace_id === id))
    const counts = { pane_count: panes.length, tab_count: tabs.length }
    return {
      workspace_id: id,
      number,
      label,
      focused: this.isInView(tabs[0]),
      active_tab_id: tabs[0].tab_id,
      agent_status: 'unknown',
      ...counts,
    }
  }

  save() {
    const panes = this.panes.map(({ pane_id, tab_id, cwd, agent }) => ({
      pane_id,
      tab_id,
      cwd,
      agent: agent?.session && { name: agent.name, kind: agent.session.agent, session: agent.session },
    }))
    writeFileSync(`${this.file}.new`, JSON.stringify({ workspaces: this.workspaces, tabs: this.tabs, panes }))
    renameSync(`${this.file}.new`, this.file)
  }

  #open({ tab_id, workspace_id }, pane_id, cwd, { width, height }) {
    const terminal_id = `term_${randomBytes(8).toString('hex')}`
    const pane = { pane_id, terminal_id, workspace_id, tab_id, cwd, status: 'unknown' }
    const place = { HERDR_ENV: '1', HERDR_WORKSPACE_ID: workspace_id, HERDR_TAB_ID: tab_id, HERDR_PANE_ID: pane_id }
    const env = { ...process.env, ...this.env, ...place }
    pane.terminal = new Terminal('bash', [width, height], {
      cwd,
      env,
      onExit: () => this.removePane(pane, 'pane.exited'),
    })
    this.panes.push(pane)
    return pane
  }

  #rects(tab) {
    return this.layoutRecord(tab).panes
  }

  #fit() {
    for (const rects of this.tabs.map((tab) => this.#rects(tab)))
      for (const { pane_id: id, rect } of rects) this.pane(id).terminal.resize(...inside(rect, rects.length > 1))
  }
}
