import { fail, messageOf, toProblem } from '#shared/errors.ts'
import { isWithin } from '../places.ts'
import { prepareWorktree } from './commands/set-up.ts'
import { deliverOrHold } from './delivery.ts'
import { envelope } from './envelope.ts'
import { resultPath } from './evidence.ts'
import { baselineOf } from './git/repository.ts'
import { kindOf } from './kinds/kinds.ts'
import { launch } from './launch.ts'
import type { Machine } from './machine.ts'
import type { Turn } from './queue.ts'
import type { Fleet } from './fleet.ts'
import { sourceFolder, type Task, type TaskState } from './task.ts'
import { findTranscript } from './transcripts.ts'

/** Starting or resuming a task that has got its slot. It may have waited for hours, so it is checked again. */

/** Links are resolved on both sides, so that one cannot lead out of an allowed folder. */
export async function allowedFolder({ settings }: Fleet, machine: Machine, path: string): Promise<string> {
  const real = async (written: string): Promise<string | undefined> =>
    machine.realFolder(await machine.expand(written.trim()))
  const folder = (await real(path)) ?? fail('no-such-folder', { name: path })
  const allowed = await Promise.all(settings.allowCwd.map(real))
  if (allowed.length > 0 && !allowed.some((root) => root !== undefined && isWithin(folder, root)))
    fail('folder-not-allowed', { name: folder })
  return folder
}

export async function checkNameFree(fleet: Fleet, name: string, machine: string | undefined): Promise<void> {
  const { agents } = await fleet.herdr(machine).snapshot()
  if (agents.some((agent) => agent.name === name)) fail('name-taken', { name })
}

/** An earlier start that failed leaves its pane open to be looked at. Nothing was sent to it. */
async function closeEarlierPane(fleet: Fleet, task: Task): Promise<void> {
  const pane = task.terminalId === undefined ? undefined : await fleet.paneOf(task)
  if (pane?.claim === 'ours') await fleet.herdr(task.machine).closePane(pane.pane_id)
}

/** Nothing is made until there is a slot, so a task that never gets one leaves nothing behind. */
export async function start(fleet: Fleet, { task, ticket }: Turn, signal?: AbortSignal): Promise<void> {
  const { state } = fleet
  const { taskId, name, kind, role, model, clientTaskId } = task
  const timeoutMs = (ticket.work.kind === 'start' && ticket.work.timeoutMs) || fleet.settings.defaultTimeoutMs
  let stage = 'topology'
  try {
    state.audit('spawn-intent', { taskId, name, kind, cwd: task.cwd, role, model, clientTaskId })
    const machine = fleet.machine(task.machine)
    await allowedFolder(fleet, machine, sourceFolder(task))
    await closeEarlierPane(fleet, task)
    await checkNameFree(fleet, name, task.machine)
    const worktree = task.worktree && (await prepareWorktree(fleet, task, signal))
    const cwd = (await machine.realFolder(task.cwd)) ?? fail('no-such-folder', { name: task.cwd })
    const paths = { result: resultPath(machine, task), inbox: machine.join(task.artifactDir, 'inbox.ndjson') }
    const prompt = envelope({ ...task, cwd }, paths, Date.now() + timeoutMs)
    await machine.write(machine.join(task.artifactDir, 'prompt.md'), prompt)
    // A task may run outside a repository, and then has no diff.
    const found = await baselineOf(machine, cwd)
    const baseline = found.kind === 'baseline' ? found.baseline : undefined
    const { server } = fleet.herdr(task.machine)
    const placed = (await state.patch(task, { cwd, baseline, worktree, session: undefined, server }))!
    const agent = await launch(fleet, placed, [], (reached) => (stage = reached))
    if (signal?.aborted) fail('spawn-aborted')

    stage = 'prompt'
    while (!(await deliverOrHold(fleet, await fleet.task(taskId), agent, prompt)));
  } catch (error) {
    const problem = toProblem(error)
    const isCancelled = signal?.aborted || problem.reason === 'spawn-aborted'
    state.audit(isCancelled ? 'spawn-aborted' : 'spawn-failed', { taskId, name, error: messageOf(error), stage })
    await state.patch(task, {
      state: { phase: 'ended', outcome: isCancelled ? 'interrupted' : 'failed' },
      ending: { at: Date.now(), problem, unseen: !(ticket.caller || isCancelled) || undefined },
    })
    throw error
  }
}

/** Returns the arguments that open its conversation. */
export async function checkResumable(fleet: Fleet, task: Task): Promise<string[]> {
  const { session, cwd } = task
  const { resumeArguments } = kindOf(task.kind)
  const machine = fleet.machine(task.machine)
  if (!resumeArguments || !session || !(await findTranscript(machine, task))) fail('no-transcript')
  if (!task.worktree) await allowedFolder(fleet, machine, cwd)
  else if ((await machine.realFolder(cwd)) === undefined) fail('no-such-folder', { name: cwd })
  return resumeArguments(session)
}

export async function reopen(fleet: Fleet, { task, ticket, before }: Turn): Promise<void> {
  try {
    await checkNameFree(fleet, task.name, task.machine)
    await fleet.state.patch(task, { server: fleet.herdr(task.machine).server })
    const agent = await launch(fleet, task, await checkResumable(fleet, task))
    const state: TaskState =
      agent.agent_status === 'blocked'
        ? { phase: 'dialog' }
        : { phase: 'ended', outcome: 'idle', settledSeq: agent.state_change_seq }
    await fleet.state.patch(task, {
      state,
      ending: { ...task.ending, error: undefined, problem: undefined, unseen: undefined },
    })
  } catch (error) {
    // A caller that waits is told. The user is not there to be.
    const ending = ticket.caller ? before.ending : { ...before.ending, problem: toProblem(error), unseen: true }
    await fleet.state.patch(task, { state: before.state, ending, server: before.server })
    throw error
  }
}
