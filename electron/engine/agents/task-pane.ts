import { isSameSession, type Agent, type Pane, type Snapshot } from './herdr/records.ts'
import { isUnderWay, statusOf, type Task } from './task.ts'

/** The pane that a task is in. */
export interface TaskPane extends Pane {
  /** Undefined if the agent has exited and left its shell. */
  agent: Agent | undefined
  claim: 'ours' | 'likely'
}

/**
 * A terminal's id proves a pane ours, and so does the agent's conversation, which outlasts a restart of herdr. A match by
 * name, kind and folder is only likely.
 */
function paneOf(task: Task, { panes, agents }: Snapshot): TaskPane | undefined {
  if (task.state.phase === 'closed') return undefined
  const pane = panes.find((other) => other.terminal_id === task.terminalId)
  const inside = agents.find((other) => other.terminal_id === task.terminalId)
  if (pane && inside && !isSuccessor(task, inside)) return { ...pane, agent: inside, claim: 'ours' }
  const reopened = agents.find((other) => isInConversation(task, other))
  if (reopened) {
    const itsPane = panes.find((other) => other.terminal_id === reopened.terminal_id) ?? reopened
    return { ...itsPane, agent: reopened, claim: 'ours' }
  }
  if (pane && !inside) return { ...pane, agent: undefined, claim: 'ours' }
  const agent = agents.find(
    ({ name, agent: kind = task.kind, cwd }) => name === task.name && kind === task.kind && isSameFolder(cwd, task.cwd),
  )
  return agent && task.paneId !== undefined ? { ...agent, agent, claim: 'likely' } : undefined
}

function isInConversation(task: Task, { agent_session: session }: Agent): boolean {
  return session !== undefined && (isSameSession(session, task.session) || session.value === task.laterSession)
}

/** Whether somebody has started another agent in the task's pane. Its own may be renamed, or lose its name at a slow start. */
function isSuccessor(task: Task, agent: Agent): boolean {
  const { name, agent: kind, agent_session: session } = agent
  if (name === task.name || task.promptedAt === undefined) return false
  // Not every writer of the record keeps an id, so the lack of one proves nothing.
  if (session && (task.session || session.kind === 'path')) return !isInConversation(task, agent)
  // After Ctrl+Z and `fg`, herdr knows neither its name nor its session. A new agent would report a session, if ours did.
  const mayBeBack = isUnderWay(task) || (task.session?.kind === 'path' && statusOf(task) !== 'gone')
  return kind !== task.kind || (name === undefined && !mayBeBack)
}

/** herdr has stopped listening to the agent, as it does after Ctrl+Z, and calls it idle whatever it does. */
export function isUnheard({ session, promptedAt }: Task, { name, agent_session: reported }: Agent): boolean {
  return name === undefined && !reported && session?.kind === 'path' && promptedAt !== undefined
}

/** macOS reports `/tmp` and `/var` as under `/private`, where dsh-herdr records them as they were typed. */
function isSameFolder(a: string | undefined, b: string): boolean {
  return a === b || a === `/private${b}`
}

/** By task id. An agent belongs to one task: the one that has its terminal, or its conversation, or else the newest that matches. */
export function panesOf(tasks: Task[], snapshot: Snapshot): Map<string, TaskPane> {
  const panes = new Map<string, TaskPane>()
  const taken = new Set<string>()
  const found = tasks.map((task) => ({ task, pane: paneOf(task, snapshot) }))
  const proofs = [
    (task: Task, pane: TaskPane) => pane.terminal_id === task.terminalId,
    (_task: Task, pane: TaskPane) => pane.claim === 'ours',
    () => true,
  ]
  for (const isProved of proofs) {
    for (const { task, pane } of found) {
      if (!pane || !isProved(task, pane) || taken.has(pane.terminal_id)) continue
      taken.add(pane.terminal_id)
      panes.set(task.taskId, pane)
    }
  }
  return panes
}

/** A pane that was made for a task, but never recorded. It must be the only new one with that label in that folder. */
export function unrecordedPane({ state, cwd }: Task, { panes, tabs, workspaces, agents }: Snapshot): Pane | undefined {
  if (state.phase !== 'starting' || !state.placing) return undefined
  const { label: wanted, known } = state.placing
  const hasLabel = ({ tab_id: tabId, workspace_id: workspaceId }: Pane): boolean =>
    tabs.some(({ tab_id: id, label }) => id === tabId && label === wanted) ||
    workspaces.some(({ workspace_id: id, label }) => id === workspaceId && label === wanted)
  const isEmpty = (pane: Pane): boolean => !agents.some((agent) => agent.terminal_id === pane.terminal_id)
  const candidates = panes.filter(
    (pane) => pane.cwd === cwd && hasLabel(pane) && isEmpty(pane) && !known.includes(pane.terminal_id),
  )
  return candidates.length === 1 ? candidates[0] : undefined
}

/** What a task records of its pane. */
export function placeOf(pane: Pane): Partial<Task> {
  return { paneId: pane.pane_id, terminalId: pane.terminal_id, tabId: pane.tab_id, workspaceId: pane.workspace_id }
}
