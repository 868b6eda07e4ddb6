import { setTimeout } from 'node:timers/promises'
import { isActive } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import type { Agent, Pane } from './herdr/records.ts'
import { isHerdrError } from './herdr/transports.ts'
import type { Site } from './site.ts'
import type { Edit } from './state-file.ts'
import { hasLiveOwner, type Task } from './task.ts'

/** The steps that a new task and a resumed one share: a slot, a pane, and an agent in it. */

const QUEUE_POLL_MS = 750

function queueOf(tasks: Task[]): Task[] {
  return tasks
    .filter((task) => task.status === 'queued' && hasLiveOwner(task))
    .toSorted((a, b) => a.owner!.since - b.owner!.since)
}

/** Joins the queue, inside a change of the state file. */
export function enqueue({ settings }: Site, edit: Edit, task: Task): Task {
  const queue = queueOf(edit.tasks)
  const free = settings.maxParallelAgents - edit.tasks.filter(({ status }) => isActive(status)).length
  const room = settings.queueTimeoutMs === 0 ? 0 : settings.maxQueuedAgents
  if (queue.length >= Math.max(0, free) + room) fail('queue-full', { max: settings.maxParallelAgents })
  const since = Math.max(task.owner!.since, ...queue.map(({ owner }) => owner!.since + 1))
  return edit.put({ ...task, status: 'queued', owner: { ...task.owner!, since } })
}

/** Waits until the task is first in line and a slot is free. `tidy` frees the slots of tasks that have ended. */
export async function takeSlot(
  site: Site,
  task: Task,
  tidy: () => Promise<unknown>,
  signal?: AbortSignal,
): Promise<Task> {
  const since = Date.now()
  for (let waited = false; ; waited = true) {
    const started = await site.state.edit((edit) => {
      const place = queueOf(edit.tasks).findIndex(({ taskId }) => taskId === task.taskId)
      if (place < 0 || signal?.aborted) fail('spawn-aborted')
      const free = site.settings.maxParallelAgents - edit.tasks.filter(({ status }) => isActive(status)).length
      return place < free
        ? edit.put({ ...task, status: 'starting', queuedMs: waited ? Date.now() - since : undefined })
        : undefined
    })
    if (started && waited)
      site.state.audit('spawn-queued', { taskId: task.taskId, name: task.name, queuedMs: started.queuedMs })
    if (started) return started
    if (Date.now() - since >= site.settings.queueTimeoutMs) fail('queue-timeout')
    await setTimeout(QUEUE_POLL_MS)
    await tidy()
  }
}

function splitTarget({ settings }: Site, task: Task): string | undefined {
  const { HERDR_ENV: inPane, HERDR_PANE_ID: paneId } = process.env
  if (task.machine !== undefined || settings.topology === 'workspace') return undefined
  return inPane === '1' || settings.topology === 'split' ? paneId : undefined
}

/** Tasks in one folder share a workspace, worktrees included. A new workspace's first pane is used, not left empty. */
async function makePane(site: Site, task: Task): Promise<Pane> {
  const { state, settings } = site
  const herdr = site.herdr(task.machine)
  const beside = splitTarget(site, task)
  if (beside !== undefined) return herdr.split(beside, settings.splitDirection, task.cwd)

  const folder = task.worktree?.repo ?? task.cwd
  const key = `${task.machine ?? 'local'}:${folder}`
  const { workspaces, panes } = await herdr.snapshot()
  const stored = await state.edit((edit) => edit.workspaces[key])
  const known = panes.map((pane) => pane.terminal_id)
  // After a restart of herdr, an old id can belong to another workspace.
  if (stored && workspaces.some(({ workspace_id: id, label }) => id === stored.workspaceId && label === stored.label)) {
    const label = `herdr: ${task.name}`
    await state.patch(task, { placing: { label, known } })
    try {
      return await herdr.createTab(stored.workspaceId, task.cwd, label)
    } catch (error) {
      if (!isHerdrError(error, 'workspace_not_found')) throw error
    }
  }
  const label = settings.workspaceLabel.replaceAll('{repo}', () => folder.split(/[/\\]/).at(-1)!)
  await state.patch(task, { placing: { label, known } })
  const pane = await herdr.createWorkspace(task.cwd, label)
  await state.edit(
    (edit) =>
      (edit.workspaces[key] = {
        workspaceId: pane.workspace_id,
        rootPaneId: pane.pane_id,
        label,
        updatedAt: Date.now(),
      }),
  )
  return pane
}

export function placeOf(pane: Pane): Partial<Task> {
  return {
    paneId: pane.pane_id,
    terminalId: pane.terminal_id,
    tabId: pane.tab_id,
    workspaceId: pane.workspace_id,
    placing: undefined,
  }
}

export async function launch(
  site: Site,
  task: Task,
  args: string[],
  onStage: (stage: string) => void = () => {},
): Promise<Agent> {
  onStage('topology')
  const pane = await makePane(site, task)
  await site.state.patch(task, placeOf(pane))
  onStage('agent-start')
  const chosen = [
    ...(task.model ? ['--model', task.model] : []),
    ...(task.thinking ? ['--thinking', task.thinking] : []),
  ]
  return site
    .herdr(task.machine)
    .startAgent(pane, task.name, task.kind, [...chosen, ...args, ...(task.agentArgs ?? [])])
}
