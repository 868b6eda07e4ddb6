import type { CloseOptions } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { needsConsent, type WorktreeLoss } from '#shared/worktrees.ts'
import { isWithin } from '../places.ts'
import { checkOurs, current } from './follow-up.ts'
import { orFail } from './git/git.ts'
import { inspectWorktree, removeWorktree, type Inspection, type Rescued } from './git/worktree.ts'
import { harvest } from './harvest.ts'
import type { Agent } from './herdr/records.ts'
import { asksOutsideTurn, bringToStop } from './interrupt.ts'
import { withKeyboard } from './keyboard.ts'
import { kindOf } from './kinds/kinds.ts'
import { lossText } from './loss-text.ts'
import { reconcile } from './reconcile.ts'
import { checkNow } from './standing.ts'
import type { Fleet } from './fleet.ts'
import { hasLiveOwner, holdsSlot, isUnderWay, nameOf, sourceFolder, type Task, type TaskState } from './task.ts'
import { leaveQueue } from './turns.ts'

/** Closing a task, and removing its worktree. */

export interface Closed {
  closed: true
  /** The pane that went with it, if it still had one. */
  paneId?: string
  message: string
  /** Where commits were put that would have gone with the worktree. */
  kept?: Rescued
}

function closedWith(paneId: string | undefined, removal?: Rescued & { loss: WorktreeLoss }): Closed {
  const said = paneId === undefined ? 'Closed. No pane was found for it.' : `Closed, with its pane ${paneId}.`
  if (!removal) return { closed: true, paneId, message: said }
  const { branches, bundles, loss } = removal
  const places = [...branches.map((name) => `the branch ${name}`), ...bundles]
  const sentences = [
    said,
    needsConsent(loss) ? `Its worktree was removed. It had ${lossText(loss)}.` : 'Its worktree was removed.',
    ...(places.length > 0 ? [`Commits were kept in ${places.join(', ')}.`] : []),
  ]
  return { closed: true, paneId, message: sentences.join(' '), kept: { branches, bundles } }
}

function asClosed({ state: now, ending }: Task): Partial<Task> {
  const wasUnfinished = now.phase !== 'ended' || now.outcome !== 'completed' || undefined
  const state: TaskState = now.phase === 'closed' ? now : { phase: 'closed', closedAt: Date.now(), wasUnfinished }
  return { ending: { ...ending, unseen: undefined }, state }
}

/** Whoever works in the folder, or waits to, would be left without one. */
async function checkUnused(fleet: Fleet, task: Task, path: string): Promise<void> {
  const seen = (await reconcile(fleet, [task.machine])).get(task.machine)
  const root = (await fleet.machine(task.machine).realFolder(path)) ?? path
  const isInside = (folder: string | undefined): boolean =>
    folder !== undefined && (isWithin(folder, root) || isWithin(folder, path))
  const tasks = (await fleet.state.tasks()).filter(({ machine }) => machine === task.machine)
  const other = tasks.find(
    (one) =>
      one.taskId !== task.taskId &&
      (isUnderWay(one) || one.ticket) &&
      (isInside(one.cwd) || (one.promptedAt === undefined && isInside(sourceFolder(one)))),
  )
  if (other) fail('worktree-in-use', { name: nameOf(other) })
  const stranger = (seen && 'agents' in seen ? seen.agents : []).find(
    ({ cwd, agent_status: status, terminal_id: id, name }) =>
      isInside(cwd) &&
      (status === 'working' || status === 'blocked') &&
      !tasks.some((one) => (one.terminalId === undefined ? one.name === name : one.terminalId === id)),
  )
  if (stranger) fail('worktree-in-use', { name: stranger.name ?? stranger.pane_id })
}

async function inspect(fleet: Fleet, task: Task): Promise<Inspection | undefined> {
  if (!task.worktree) return undefined
  await checkUnused(fleet, task, task.worktree.path)
  const found = orFail(await inspectWorktree(fleet.machine(task.machine), task.worktree))
  return found.kind === 'inspected' ? found : undefined
}

/** What removing its worktree needs consent for, if anything. */
export async function worktreeLoss(fleet: Fleet, task: Task): Promise<WorktreeLoss | undefined> {
  const loss = (await inspect(fleet, task))?.loss
  return loss && needsConsent(loss) ? loss : undefined
}

/** The worktree as it is now, if it may go. */
async function agreed(fleet: Fleet, task: Task, consent: CloseOptions['discardWork']): Promise<Inspection | undefined> {
  const found = await inspect(fleet, task)
  if (!found || !needsConsent(found.loss)) return found
  const { loss } = found
  // A flag answers the last refusal. Where there was none, the user has agreed to whatever there is.
  const stamp = consent === true ? (task.worktree?.namedLoss ?? loss.stamp) : consent
  if (stamp === loss.stamp) return found
  await fleet.state.patch(task, ({ worktree }) => ({ worktree: worktree && { ...worktree, namedLoss: loss.stamp } }))
  return fail(stamp ? 'work-changed' : 'unmerged-work', {
    commits: loss.commitCount,
    files: loss.pathCount,
    detail: lossText(loss),
  })
}

async function remove(fleet: Fleet, task: Task, consent: CloseOptions['discardWork']) {
  const hasFolder = (await fleet.machine(task.machine).realFolder(task.worktree!.path)) !== undefined
  // Without the files, nothing could tell any more that the verdict was on others.
  const stale = (await checkNow(fleet, await fleet.task(task.taskId), hasFolder)).check?.stale
  // The agent could write until its pane had closed.
  const found = await agreed(fleet, task, consent)
  const removed =
    found && orFail(await removeWorktree(fleet.machine(task.machine), task.worktree!, found, task.artifactDir))
  await fleet.state.patch(task, ({ worktree, check }) => ({
    check: check && stale ? { ...check, changedMeanwhile: stale.paths } : check,
    worktree: worktree && {
      ...worktree,
      namedLoss: undefined,
      removedAt: Date.now(),
      rescued: removed ? [...removed.branches, ...removed.bundles] : worktree.rescued,
    },
  }))
  return removed && { ...removed, loss: found.loss }
}

/** Closing is what is left for an agent that does not stop, so that is no reason to refuse. */
async function stopFirst(fleet: Fleet, task: Task, agent: Agent): Promise<void> {
  if (!kindOf(task.kind).mayOutlivePane || task.promptedAt === undefined) return
  if (await asksOutsideTurn(fleet, task, agent)) return
  await withKeyboard(fleet, task, () => bringToStop(fleet, task, agent))
}

/** Everything that can refuse does so before anything goes. */
export async function close(
  fleet: Fleet,
  found: Task,
  { force = false, removeWorktree: removing, discardWork }: CloseOptions,
): Promise<Closed> {
  // An earlier version's process sees that it has left the queue, and gives up.
  const isQueued = found.state.phase === 'queued' && hasLiveOwner(found)
  if (isQueued && (await fleet.state.patch(found, asClosed, { ifUnchanged: true }))) return closedWith(undefined)
  if (found.state.phase === 'unstarted') return leaveQueue(fleet, found).then(() => closedWith(undefined))
  const task = await current(fleet, found)
  const { taskId, name, state } = task
  if (holdsSlot(task) && !force) fail('still-at-work', { name })
  // A machine that is no longer listed cannot be asked, and its tasks would hold their slots for ever.
  const isUnlisted = task.machine !== undefined && !fleet.settings.machines.includes(task.machine)
  const pane = state.phase === 'closed' || isUnlisted ? undefined : await fleet.paneIfAny(task)
  checkOurs(pane)
  // The user may have gone on to other work in its pane.
  const isInUse = task.laterSession !== undefined && ['working', 'blocked'].includes(pane?.agent?.agent_status ?? '')
  if (isInUse && !force) fail('still-at-work', { name })
  if (removing) await agreed(fleet, task, discardWork)

  if (pane?.agent) await stopFirst(fleet, task, pane.agent).catch(() => {})
  if (holdsSlot(task)) await harvest(fleet, task, pane, 'interrupted').catch(() => {})
  if (task.ticket) await leaveQueue(fleet, task)
  // Marked first, so that a pane which vanishes is not reported as lost.
  await fleet.state.patch(task, asClosed)
  try {
    if (pane) await fleet.herdr(task.machine).closePane(pane.pane_id)
  } catch (error) {
    await fleet.state.patch(task, { state })
    throw error
  }
  fleet.state.audit('close', { taskId, paneId: pane?.pane_id, forced: force })
  return closedWith(pane?.pane_id, removing && task.worktree ? await remove(fleet, task, discardWork) : undefined)
}
