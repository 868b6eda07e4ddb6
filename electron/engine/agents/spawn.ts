import { isActive, type SpawnRequest } from '#shared/agents.ts'
import { fail, messageOf } from '#shared/errors.ts'
import { checkOn } from '#shared/settings.ts'
import { isWithin } from '../places.ts'
import { checkLength, deliver, whenFree } from './delivery.ts'
import { envelope, typable } from './envelope.ts'
import { resultPath } from './evidence.ts'
import { addWorktree, baselineOf, repositoryOf } from './git.ts'
import { launch } from './launch.ts'
import type { Machine } from './machine.ts'
import { chooseModel, readAliases } from './models.ts'
import { enqueue, takeSlot } from './queue.ts'
import { freeSlots } from './reconcile.ts'
import type { Site } from './site.ts'
import { hexDigits, newTaskId, thisOwner, type Task } from './task.ts'

const NAME_CHARS = 32

/** A task that is on record, and the rest of its start, which can take minutes. */
export interface Starting {
  task: Task
  started: Promise<void>
}

export interface SpawnOptions {
  signal?: AbortSignal
  origin?: Task['origin']
  /** Has the last word, once all else is checked. `folder` is the one asked for, with its links resolved. */
  admit?: (task: Task, folder: string) => Promise<void>
}

function nameFrom(text: string, maxChars: number): string {
  return text
    .toLowerCase()
    .replace(/[^a-z0-9_-]+/g, '-')
    .replace(/^[^a-z]+|-+$/g, '')
    .slice(0, maxChars)
}

/** Links are resolved on both sides, so that one cannot lead out of an allowed folder. */
async function allowedFolder({ settings }: Site, machine: Machine, path: string): Promise<string> {
  const real = async (written: string): Promise<string | undefined> =>
    machine.realFolder(await machine.expand(written.trim()))
  const folder = (await real(path)) ?? fail('no-such-folder', { name: path })
  const allowed = await Promise.all(settings.allowCwd.map(real))
  if (allowed.length > 0 && !allowed.some((root) => root !== undefined && isWithin(folder, root)))
    fail('folder-not-allowed', { name: folder })
  return folder
}

async function checkNameFree(site: Site, name: string, machine: string | undefined): Promise<void> {
  const { agents } = await site.herdr(machine).snapshot()
  if (agents.some((agent) => agent.name === name)) fail('name-taken', { name })
}

/** Checks all that can be checked, and makes nothing. */
async function plan(site: Site, request: SpawnRequest, { origin, admit }: SpawnOptions): Promise<Task> {
  const { settings } = site
  const { kind = settings.defaultKind, role = 'worker', agentArgs, clientTaskId, machine: label } = request
  const objective = typable(request.prompt)
  if (objective === '') fail('bad-spawn', { name: 'prompt' })
  if (!/^[a-z][\w-]*$/.test(kind)) fail('bad-spawn', { name: 'kind' })
  if (agentArgs?.some((argument) => /\p{Cc}/u.test(argument))) fail('bad-spawn', { name: 'agent_args' })
  checkLength(objective)
  const { alias, model, thinking } = chooseModel(kind, request, settings, await readAliases(settings))
  const name = request.name?.trim()
    ? nameFrom(request.name, NAME_CHARS) || fail('bad-spawn', { name: 'name' })
    : `${nameFrom(`${role}-${alias ?? kind}`, NAME_CHARS - 5)}-${hexDigits()}`
  await checkNameFree(site, name, label)

  const machine = site.machine(label)
  const folder = await allowedFolder(site, machine, request.cwd)
  const home = machine.isHere ? undefined : await machine.expand(settings.remoteHomeDir)
  const taskId = newTaskId()
  const artifactDir = machine.join(home ? machine.join(home, 'tasks') : site.path('artifactsRoot'), taskId)
  const now = Date.now()
  const task: Task = {
    schemaVersion: 1,
    taskId,
    name,
    kind,
    model,
    thinking,
    role,
    cwd: folder,
    artifactDir,
    status: 'queued',
    createdAt: now,
    updatedAt: now,
    clientTaskId,
    machine: label,
    objective,
    agentArgs,
    origin,
    owner: thisOwner(),
    unsent: true,
  }
  await admit?.(task, folder)
  if (!request.isolated) return task
  const { repo, inside, base } = await repositoryOf(machine, folder)
  const path = machine.join(
    home ? machine.join(home, 'worktrees') : site.path('worktreesRoot'),
    `${repo.split('/').at(-1)}-${taskId}`,
  )
  return { ...task, cwd: machine.join(path, inside, '.'), worktree: { path, branch: `dsh/${taskId}`, repo, base } }
}

export async function spawn(
  site: Site,
  request: SpawnRequest,
  options: SpawnOptions = {},
): Promise<Starting & { isNew: boolean }> {
  const { state, settings } = site
  checkOn(settings, 'agentsEnabled', 'spawning-off')
  const earlier = (tasks: Task[]): Task | undefined =>
    tasks.find(({ clientTaskId }) => clientTaskId && clientTaskId === request.clientTaskId)
  const known = earlier(await state.tasks())
  if (known) return { task: known, started: Promise.resolve(), isNew: false }

  const planned = await plan(site, request, options)
  await freeSlots(site)
  const task = await state.edit((edit) => {
    const isTaken = edit.tasks.some(
      ({ name, status, machine }) =>
        name === planned.name && machine === planned.machine && (isActive(status) || status === 'queued'),
    )
    return earlier(edit.tasks) ?? (isTaken ? fail('name-taken', { name: planned.name }) : enqueue(site, edit, planned))
  })
  const timeoutMs = request.timeoutMs ?? settings.defaultTimeoutMs
  const isNew = task.taskId === planned.taskId
  return { task, isNew, started: isNew ? start(site, task, timeoutMs, options.signal) : Promise.resolve() }
}

/** Nothing is made until there is a slot, so a task that never gets one leaves nothing behind. */
async function start(site: Site, queued: Task, timeoutMs: number, signal: AbortSignal | undefined): Promise<void> {
  const { state } = site
  const { taskId, name, kind, role, model, clientTaskId } = queued
  const task = await takeSlot(site, queued, signal).catch(async (error: unknown) => {
    await state.edit((edit) => edit.drop(taskId))
    throw error
  })
  const machine = site.machine(task.machine)
  let stage = 'topology'
  try {
    state.audit('spawn-intent', { taskId, name, kind, cwd: task.cwd, role, model, clientTaskId })
    if (task.worktree) await addWorktree(machine, task.worktree)
    const cwd = (await machine.realFolder(task.cwd)) ?? fail('no-such-folder', { name: task.cwd })
    const paths = { result: resultPath(machine, task), inbox: machine.join(task.artifactDir, 'inbox.ndjson') }
    const prompt = envelope({ ...task, cwd }, paths, Date.now() + timeoutMs)
    await machine.write(machine.join(task.artifactDir, 'prompt.md'), prompt)
    const placed = (await state.patch(task, { cwd, baseline: await baselineOf(machine, cwd) }))!
    const agent = await launch(site, placed, [], (reached) => (stage = reached))
    if (signal?.aborted) fail('spawn-aborted')

    // At a dialog of its own, the agent gets its task once the user has answered.
    if (agent.agent_status === 'blocked') {
      await state.patch(task, { status: 'blocked', owner: undefined })
      return
    }
    stage = 'prompt'
    while ((await deliver(site, await site.task(taskId), agent, prompt)) === undefined);
  } catch (error) {
    state.audit(signal?.aborted ? 'spawn-aborted' : 'spawn-failed', { taskId, name, error: messageOf(error), stage })
    await state.patch(task, {
      status: signal?.aborted ? 'interrupted' : 'failed',
      error: messageOf(error),
      settledAt: Date.now(),
      owner: undefined,
      unsent: undefined,
    })
    throw error
  }
}

/** Opens a pi task's stored session in a new pane. The task itself is not sent again. */
export async function resume(site: Site, target: string, signal?: AbortSignal): Promise<Starting> {
  await freeSlots(site)
  const found = await whenFree(site, await site.task(target))
  const { kind, sessionPath, name, cwd } = found
  const machine = site.machine(found.machine)
  if (kind !== 'pi' || sessionPath === undefined || !(await machine.stat(sessionPath))) fail('no-transcript')
  if (isActive(found.status) || (await site.seat(found))?.agent) fail('agent-busy', { name })
  checkOn(site.settings, 'agentsEnabled', 'spawning-off')
  await checkNameFree(site, name, found.machine)
  if (!found.worktree) await allowedFolder(site, machine, cwd)
  else if ((await machine.realFolder(cwd)) === undefined) fail('no-such-folder', { name: cwd })

  const task = await site.state.edit((edit) => {
    const now = edit.tasks.find(({ taskId }) => taskId === found.taskId)
    if (now?.updatedAt !== found.updatedAt) fail('agent-busy', { name })
    return enqueue(site, edit, {
      ...now,
      owner: thisOwner(),
      terminalId: undefined,
      paneId: undefined,
      closedAt: undefined,
      unconfirmed: undefined,
    })
  })
  const reopen = async (): Promise<void> => {
    try {
      const agent = await launch(site, await takeSlot(site, task, signal), ['--session', sessionPath])
      const isAsking = agent.agent_status === 'blocked'
      await site.state.patch(task, {
        status: isAsking ? 'blocked' : 'idle',
        settledSeq: isAsking ? undefined : agent.state_change_seq,
        owner: undefined,
        error: undefined,
        unseen: undefined,
      })
    } catch (error) {
      await site.state.patch(task, { status: found.status, closedAt: found.closedAt, owner: undefined })
      throw error
    }
  }
  return { task, started: reopen() }
}
