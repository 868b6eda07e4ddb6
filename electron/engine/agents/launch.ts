import { setTimeout } from 'node:timers/promises'
import { isDeepStrictEqual } from 'node:util'
import { fail } from '#shared/errors.ts'
import { until } from '../until.ts'
import type { Agent, Pane, Snapshot } from './herdr/records.ts'
import { isHerdrError } from './herdr/transports.ts'
import { kindOf } from './kinds/kinds.ts'
import type { Fleet } from './fleet.ts'
import { placeOf } from './task-pane.ts'
import { hasLiveOwner, type Placing, type Task } from './task.ts'
import { agentNow, lookAt } from './typing.ts'

/** The steps that a new task and a resumed one share: a pane, and an agent in it. */

const PLACING_POLL_MS = 200
/** The least room in which an agent's dialogs can be read, with the frame that herdr draws around a pane. */
const LEAST = { width: 63, height: 20 }

function splitTarget({ settings }: Fleet, task: Task): string | undefined {
  const { HERDR_ENV: inPane, HERDR_PANE_ID: paneId } = process.env
  if (task.machine !== undefined || settings.topology === 'workspace') return undefined
  return inPane === '1' || settings.topology === 'split' ? paneId : undefined
}

function withPlacing(placing: Placing | undefined): (task: Task) => Partial<Task> {
  return ({ state }) => (state.phase === 'starting' ? { state: { ...state, placing } } : {})
}

function isMakingWorkspace(task: Task, key: string): boolean {
  return task.state.phase === 'starting' && task.state.placing?.newWorkspace === key && hasLiveOwner(task)
}

function canBeHalved({ layouts }: Snapshot, paneId: string, direction: string): boolean {
  const rect = layouts?.flatMap(({ panes }) => panes).find((pane) => pane.pane_id === paneId)?.rect
  if (!rect) return false
  const [across, down] = direction === 'right' ? [2, 1] : [1, 2]
  return rect.width >= LEAST.width * across && rect.height >= LEAST.height * down
}

/** Undefined if either half would be too small. Tasks measure and split one at a time, or each would find room. */
async function splitPane(fleet: Fleet, task: Task, paneId: string): Promise<Pane | undefined> {
  const { state, settings } = fleet
  const isSplitting = (other: Task): boolean =>
    other.taskId !== task.taskId &&
    other.state.phase === 'starting' &&
    other.state.placing?.splits === paneId &&
    hasLiveOwner(other)
  const claim = (): Promise<unknown> =>
    state.edit((edit) => {
      const now = edit.tasks.find(({ taskId }) => taskId === task.taskId) ?? task
      return !edit.tasks.some(isSplitting) && edit.put({ ...now, ...withPlacing({ known: [], splits: paneId })(now) })
    })
  while (!(await claim())) await setTimeout(PLACING_POLL_MS)

  const herdr = fleet.herdr(task.machine)
  const snapshot = await herdr.snapshot()
  if (!canBeHalved(snapshot, paneId, settings.splitDirection)) return undefined
  const { tabs, panes } = snapshot
  const tabId = panes.find((pane) => pane.pane_id === paneId)?.tab_id
  const label = tabs.find((tab) => tab.tab_id === tabId)?.label
  await state.patch(task, withPlacing({ label, known: panes.map((pane) => pane.terminal_id), splits: paneId }))
  return herdr.split(paneId, settings.splitDirection, task.cwd)
}

/** Tasks in one folder share a workspace, worktrees included. A new workspace's first pane is used, not left empty. */
async function makeTab(fleet: Fleet, task: Task): Promise<Pane> {
  const { state, settings } = fleet
  const herdr = fleet.herdr(task.machine)
  const folder = task.worktree?.repo ?? task.cwd
  const key = `${task.machine ?? 'local'}:${folder}`
  const stored = await state.edit((edit) => edit.workspaces[key])
  const { workspaces, panes } = await herdr.snapshot()
  const known = panes.map((pane) => pane.terminal_id)

  // After a restart of herdr, an old id can belong to another workspace.
  if (stored && workspaces.some(({ workspace_id: id, label }) => id === stored.workspaceId && label === stored.label)) {
    const label = `herdr: ${task.name}`
    await state.patch(task, withPlacing({ label, known }))
    try {
      return await herdr.createTab(stored.workspaceId, task.cwd, label)
    } catch (error) {
      if (!isHerdrError(error, 'workspace_not_found')) throw error
    }
  }
  const label = settings.workspaceLabel.replaceAll('{repo}', () => folder.split(/[/\\]/).at(-1)!)
  const isFirst = await state.edit((edit) => {
    const isBeingMade = edit.tasks.some((other) => isMakingWorkspace(other, key))
    if (isBeingMade || !isDeepStrictEqual(edit.workspaces[key], stored)) return false
    const now = edit.tasks.find(({ taskId }) => taskId === task.taskId) ?? task
    edit.put({ ...now, ...withPlacing({ label, known, newWorkspace: key })(now) })
    return true
  })
  if (!isFirst) return setTimeout(PLACING_POLL_MS).then(() => makeTab(fleet, task))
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

export async function launch(
  fleet: Fleet,
  task: Task,
  args: string[],
  onStage: (stage: string) => void = () => {},
): Promise<Agent> {
  onStage('topology')
  const beside = splitTarget(fleet, task)
  const pane = (beside === undefined ? undefined : await splitPane(fleet, task, beside)) ?? (await makeTab(fleet, task))
  await fleet.state.patch(task, (now) => ({ ...placeOf(pane), ...withPlacing(undefined)(now) }))
  onStage('agent-start')
  const { startArguments, models, readScreen } = kindOf(task.kind)
  const herdr = fleet.herdr(task.machine)
  const all = [...args, ...startArguments, ...(models?.arguments(task) ?? []), ...(task.agentArgs ?? [])]
  const started = await herdr.startAgent(pane, task.name, task.kind, all)
  if (!readScreen || started.agent_session?.kind === 'path') return started
  // herdr calls an agent ready before it has drawn its editor, and what is typed then is lost.
  const isDrawn = async (): Promise<boolean> => (await lookAt(herdr, started)).editor !== 'unrecognised'
  await until(isDrawn, fleet.settings.startTimeoutMs, PLACING_POLL_MS)
  return (await agentNow(herdr, started)) ?? fail('not-started', { detail: 'it has left its pane' })
}
