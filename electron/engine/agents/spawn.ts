import type { SpawnRequest } from '#shared/agents.ts'
import { fail, messageOf } from '#shared/errors.ts'
import { checkOn } from '#shared/settings.ts'
import { isWithin } from '../places.ts'
import { checkLength, deliver, whenFree } from './delivery.ts'
import { envelope, typable } from './envelope.ts'
import { resultPath } from './evidence.ts'
import { orFail } from './git/git.ts'
import { baselineOf, repositoryOf } from './git/repository.ts'
import { addWorktree } from './git/worktree.ts'
import { kindOf } from './kinds/kinds.ts'
import { launch } from './launch.ts'
import type { Machine } from './machine.ts'
import { chooseModel, readAliases } from './models.ts'
import { enqueue, takeSlot } from './queue.ts'
import { freeSlots } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import { hexDigits, holdsSlot, isUnderWay, newTaskId, type Task, type TaskState } from './task.ts'
import { findTranscript } from './transcripts.ts'

const NAME_CHARS = 32

/** A task that is on record, and the rest of its start, which can take minutes. */
export interface Starting {
  task: Task
  started: Promise<void>
}

/** A task that is not on record yet. */
type Plan = Omit<Task, 'state'>

export interface SpawnOptions {
  signal?: AbortSignal
  origin?: Task['origin']
  /** Has the last word, once all else is checked. `folder` is the one asked for, with its links resolved. */
  admit?: (task: Plan, folder: string) => Promise<void>
}

function nameFrom(text: string, maxChars: number): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, '-')
    .replace(/^[^a-z]+|-+$/g, '')
    .slice(0, maxChars)
}

/** Links are resolved on both sides, so that one cannot lead out of an allowed folder. */
async function allowedFolder({ settings }: Fleet, machine: Machine, path: string): Promise<string> {
  const real = async (written: string): Promise<string | undefined> =>
    machine.realFolder(await machine.expand(written.trim()))
  const folder = (await real(path)) ?? fail('no-such-folder', { name: path })
  const allowed = await Promise.all(settings.allowCwd.map(real))
  if (allowed.length > 0 && !allowed.some((root) => root !== undefined && isWithin(folder, root)))
    fail('folder-not-allowed', { name: folder })
  return folder
}

async function checkNameFree(fleet: Fleet, name: string, machine: string | undefined): Promise<void> {
  const { agents } = await fleet.herdr(machine).snapshot()
  if (agents.some((agent) => agent.name === name)) fail('name-taken', { name })
}

/** Checks all that can be checked, and makes nothing. */
async function plan(fleet: Fleet, request: SpawnRequest, { origin, admit }: SpawnOptions): Promise<Plan> {
  const { settings } = fleet
  const { name: kind, modelArguments } = kindOf(request.kind ?? settings.defaultKind)
  const { role = 'worker', agentArgs, clientTaskId, machine: label } = request
  const objective = typable(request.prompt)
  if (objective === '') fail('bad-spawn', { name: 'prompt' })
  if (!/^[a-z][\w-]*$/.test(kind)) fail('bad-spawn', { name: 'kind' })
  if (agentArgs?.some((argument) => /\p{Cc}/u.test(argument))) fail('bad-spawn', { name: 'agent_args' })
  checkLength(objective)
  if (!modelArguments && (request.model || request.thinking)) fail('takes-no-model', { name: kind })
  const { alias, model, thinking } = modelArguments ? chooseModel(request, settings, await readAliases(settings)) : {}
  const name = request.name?.trim()
    ? nameFrom(request.name, NAME_CHARS) || fail('bad-spawn', { name: 'name' })
    : `${nameFrom(`${role}-${alias ?? kind}`, NAME_CHARS - 5)}-${hexDigits()}`
  await checkNameFree(fleet, name, label)

  const machine = fleet.machine(label)
  const folder = await allowedFolder(fleet, machine, request.cwd)
  const home = machine.isHere ? undefined : await machine.expand(settings.remoteHomeDir)
  const taskId = newTaskId()
  const artifactDir = machine.join(home ? machine.join(home, 'tasks') : fleet.path('artifactsRoot'), taskId)
  const now = Date.now()
  const task: Plan = {
    taskId,
    name,
    kind,
    model,
    thinking,
    role,
    cwd: folder,
    artifactDir,
    createdAt: now,
    updatedAt: now,
    clientTaskId,
    machine: label,
    objective,
    agentArgs,
    origin,
  }
  await admit?.(task, folder)
  if (!request.isolated) return task
  const found = orFail(await repositoryOf(machine, folder))
  if (found.kind === 'no-commit') fail('git-failed', { detail: 'the repository has no commit' })
  const { repo, inside, head: base } = found
  const path = machine.join(
    home ? machine.join(home, 'worktrees') : fleet.path('worktreesRoot'),
    `${repo.split('/').at(-1)}-${taskId}`,
  )
  return { ...task, cwd: machine.join(path, inside, '.'), worktree: { path, branch: `dsh/${taskId}`, repo, base } }
}

export async function spawn(
  fleet: Fleet,
  request: SpawnRequest,
  options: SpawnOptions = {},
): Promise<Starting & { isNew: boolean }> {
  const { state, settings } = fleet
  checkOn(settings, 'agentsEnabled', 'spawning-off')
  const earlier = (tasks: Task[]): Task | undefined =>
    tasks.find(({ clientTaskId }) => clientTaskId && clientTaskId === request.clientTaskId)
  const known = earlier(await state.tasks())
  if (known) return { task: known, started: Promise.resolve(), isNew: false }

  const planned = await plan(fleet, request, options)
  await freeSlots(fleet)
  const task = await state.edit((edit) => {
    const isTaken = edit.tasks.some(
      (other) => other.name === planned.name && other.machine === planned.machine && isUnderWay(other),
    )
    return earlier(edit.tasks) ?? (isTaken ? fail('name-taken', { name: planned.name }) : enqueue(fleet, edit, planned))
  })
  const timeoutMs = request.timeoutMs ?? settings.defaultTimeoutMs
  const isNew = task.taskId === planned.taskId
  return { task, isNew, started: isNew ? start(fleet, task, timeoutMs, options.signal) : Promise.resolve() }
}

/** Nothing is made until there is a slot, so a task that never gets one leaves nothing behind. */
async function start(fleet: Fleet, queued: Task, timeoutMs: number, signal: AbortSignal | undefined): Promise<void> {
  const { state } = fleet
  const { taskId, name, kind, role, model, clientTaskId } = queued
  const task = await takeSlot(fleet, queued, signal).catch(async (error: unknown) => {
    await state.edit((edit) => edit.drop(taskId))
    throw error
  })
  const machine = fleet.machine(task.machine)
  let stage = 'topology'
  try {
    state.audit('spawn-intent', { taskId, name, kind, cwd: task.cwd, role, model, clientTaskId })
    if (task.worktree) orFail(await addWorktree(machine, task.worktree))
    const cwd = (await machine.realFolder(task.cwd)) ?? fail('no-such-folder', { name: task.cwd })
    const paths = { result: resultPath(machine, task), inbox: machine.join(task.artifactDir, 'inbox.ndjson') }
    const prompt = envelope({ ...task, cwd }, paths, Date.now() + timeoutMs)
    await machine.write(machine.join(task.artifactDir, 'prompt.md'), prompt)
    // A task may run outside a repository, and then has no diff.
    const found = await baselineOf(machine, cwd)
    const baseline = found.kind === 'baseline' ? found.baseline : undefined
    const placed = (await state.patch(task, { cwd, baseline }))!
    const agent = await launch(fleet, placed, [], (reached) => (stage = reached))
    if (signal?.aborted) fail('spawn-aborted')

    // At a dialog of its own, the agent gets its task once the user has answered.
    if (agent.agent_status === 'blocked') {
      await state.patch(task, { state: { phase: 'unsent', atDialog: true } })
      return
    }
    stage = 'prompt'
    while ((await deliver(fleet, await fleet.task(taskId), agent, prompt)) === undefined);
  } catch (error) {
    state.audit(signal?.aborted ? 'spawn-aborted' : 'spawn-failed', { taskId, name, error: messageOf(error), stage })
    await state.patch(task, {
      state: { phase: 'ended', outcome: signal?.aborted ? 'interrupted' : 'failed' },
      ending: { at: Date.now(), error: messageOf(error) },
    })
    throw error
  }
}

/** Opens a task's stored session in a new pane. The task itself is not sent again. */
export async function resume(fleet: Fleet, target: string, signal?: AbortSignal): Promise<Starting> {
  await freeSlots(fleet)
  const found = await whenFree(fleet, await fleet.task(target))
  const { session, name, cwd } = found
  const { resumeArguments } = kindOf(found.kind)
  const machine = fleet.machine(found.machine)
  if (!resumeArguments || !session || !(await findTranscript(machine, found))) fail('no-transcript')
  if (holdsSlot(found) || (await fleet.paneOf(found))?.agent) fail('agent-busy', { name })
  checkOn(fleet.settings, 'agentsEnabled', 'spawning-off')
  await checkNameFree(fleet, name, found.machine)
  if (!found.worktree) await allowedFolder(fleet, machine, cwd)
  else if ((await machine.realFolder(cwd)) === undefined) fail('no-such-folder', { name: cwd })

  const task = await fleet.state.edit((edit) => {
    const now = edit.tasks.find(({ taskId }) => taskId === found.taskId)
    if (now?.updatedAt !== found.updatedAt) fail('agent-busy', { name })
    return enqueue(fleet, edit, { ...now, terminalId: undefined, paneId: undefined }, { isResume: true })
  })
  const reopen = async (): Promise<void> => {
    try {
      const agent = await launch(fleet, await takeSlot(fleet, task, signal), resumeArguments(session))
      const state: TaskState =
        agent.agent_status === 'blocked'
          ? { phase: 'dialog' }
          : { phase: 'ended', outcome: 'idle', settledSeq: agent.state_change_seq }
      await fleet.state.patch(task, { state, ending: { ...task.ending, error: undefined, unseen: undefined } })
    } catch (error) {
      await fleet.state.patch(task, { state: found.state })
      throw error
    }
  }
  return { task, started: reopen() }
}
