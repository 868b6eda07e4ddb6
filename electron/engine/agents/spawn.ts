import type { SpawnRequest } from '#shared/agents.ts'
import { letterOf, MAX_ATTEMPTS, type AgentChoice, type Attempt, type ProjectCommands } from '#shared/attempts.ts'
import { fail } from '#shared/errors.ts'
import { checkOn } from '#shared/settings.ts'
import { commandsFor } from './commands/projects.ts'
import { checkLength, whenFree } from './delivery.ts'
import { typable } from './envelope.ts'
import { checkOurs, current } from './follow-up.ts'
import { orFail } from './git/git.ts'
import { baselineOf, repositoryOf } from './git/repository.ts'
import { kindOf } from './kinds/kinds.ts'
import { chooseModel, readAliases } from './models.ts'
import { namesFrom, titleOf } from './names.ts'
import { enqueue, type Enqueued } from './queue.ts'
import { freeSlots } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import { allowedFolder, checkNameFree, checkResumable } from './start.ts'
import { isSuspended } from './suspension.ts'
import { canStartAgain, holdsSlot, isUnderWay, nameOf, newTaskId, type Task, type Work } from './task.ts'
import { launchInTurn, waitForTurn, type Waiting } from './turns.ts'

/** Asking for an agent: the checks, and its place in the queue. `start.ts` has what happens at its turn. */

/** A task that is on record, and the rest of its start, which can take minutes. */
export interface Starting {
  task: Task
  started: Promise<void>
}

/** A task that is not on record yet. */
type Plan = Omit<Task, 'state'>

export interface SpawnOptions extends Waiting {
  origin?: Task['origin']
  /** In place of the folder's own. They are no part of the request, so that no argument of a tool can become one. */
  commands?: ProjectCommands
  /** Has the last word, once all else is checked. `folder` is the one asked for, with its links resolved. */
  admit?: (task: Plan, folder: string) => Promise<void>
}

/** Checks all that can be checked, and makes nothing. */
async function plan(fleet: Fleet, request: SpawnRequest, options: SpawnOptions, attempt?: Attempt): Promise<Plan> {
  const { origin, admit } = options
  const { settings } = fleet
  const record = kindOf(request.kind ?? settings.defaultKind)
  const kind = record.name
  const { role = 'worker', agentArgs, clientTaskId, machine: label } = request
  const objective = typable(request.prompt)
  if (objective === '') fail('bad-spawn', { name: 'prompt' })
  if (!/^[a-z][\w-]*$/.test(kind)) fail('bad-spawn', { name: 'kind' })
  if (agentArgs?.some((argument) => /\p{Cc}/u.test(argument))) fail('bad-spawn', { name: 'agent_args' })
  checkLength(objective)
  const { alias, model, thinking } = chooseModel(record, request, settings, await readAliases(settings))
  const typed = request.name?.trim() ?? ''
  const names = namesFrom(typed, `${role}-${alias ?? kind}`, attempt && letterOf(attempt))
  await checkNameFree(fleet, names.name, label)

  const machine = fleet.machine(label)
  const folder = await allowedFolder(fleet, machine, request.cwd)
  const home = machine.isHere ? undefined : await machine.expand(settings.remoteHomeDir)
  const taskId = newTaskId()
  const artifactDir = machine.join(home ? machine.join(home, 'tasks') : fleet.path('artifactsRoot'), taskId)
  const now = Date.now()
  const commands = commandsFor(fleet, label, folder, options.commands)
  const task: Plan = {
    taskId,
    ...names,
    title: typed === '' ? titleOf(objective) : undefined,
    attempt,
    // A reviewer changes nothing, so the folder's own check has nothing to say of it.
    commands: role === 'reviewer' && !options.commands?.check ? { ...commands, check: undefined } : commands,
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
  if (!request.isolated && request.from === undefined) {
    const isUncheckable = task.commands?.check && (await baselineOf(machine, folder)).kind === 'no-repository'
    return isUncheckable ? fail('check-needs-git', { name: folder }) : task
  }
  const found = orFail(await repositoryOf(machine, folder, request.from))
  if (found.kind === 'no-commit')
    fail(request.from === undefined ? 'no-commit' : 'no-such-branch', { name: request.from ?? folder })
  const { repo, inside, head: base, branch: from } = found
  const path = machine.join(
    home ? machine.join(home, 'worktrees') : fleet.path('worktreesRoot'),
    `${repo.split('/').at(-1)}-${taskId}`,
  )
  return {
    ...task,
    cwd: machine.join(path, inside, '.'),
    worktree: { path, branch: `dsh/${taskId}`, repo, base, from },
  }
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
  const work: Work = { kind: 'start', timeoutMs: request.timeoutMs }
  const queued = await state.edit((edit): Enqueued => {
    const first = earlier(edit.tasks)
    if (first) return { task: first }
    checkNameUnused(edit.tasks, planned)
    return enqueue(fleet, edit, { ...planned, state: { phase: 'unstarted' } }, work, options.staysQueued)
  })
  return queued.task.taskId === planned.taskId
    ? { ...starting(fleet, queued, options), isNew: true }
    : { task: queued.task, started: Promise.resolve(), isNew: false }
}

/**
 * Starts an agent of each choice on one objective, each in a worktree of the same commit. All are queued or none, and
 * they stay queued for as long as it takes. A single one is an ordinary task.
 */
export async function spawnAttempts(
  fleet: Fleet,
  request: SpawnRequest,
  choices: AgentChoice[],
  options: SpawnOptions = {},
): Promise<(Starting & { isNew: boolean })[]> {
  if (choices.length < 1 || choices.length > MAX_ATTEMPTS) fail('bad-attempts', { max: MAX_ATTEMPTS })
  if (choices.length === 1) return [await spawn(fleet, { ...request, ...choices[0] }, options)]
  checkOn(fleet.settings, 'agentsEnabled', 'spawning-off')
  const earlier = (tasks: Task[]): Enqueued[] | undefined => {
    const first = tasks.find(({ clientTaskId }) => clientTaskId && clientTaskId === request.clientTaskId)
    return first && attemptsWith(first, tasks).map((task) => ({ task }))
  }
  const group = newTaskId()
  const plans: Plan[] = []
  let queued = earlier(await fleet.state.tasks())
  if (!queued) {
    for (const [index, choice] of choices.entries()) {
      const planned = await plan(fleet, { ...request, ...choice, isolated: true }, options, { group, index })
      const { base, from } = (plans[0] ?? planned).worktree!
      plans.push({ ...planned, worktree: { ...planned.worktree!, base, from } })
    }
    await freeSlots(fleet)
    const work: Work = { kind: 'start', timeoutMs: request.timeoutMs }
    queued = await fleet.state.edit(
      (edit) =>
        earlier(edit.tasks) ??
        plans.map((planned) => {
          checkNameUnused(edit.tasks, planned)
          const one = enqueue(fleet, edit, { ...planned, state: { phase: 'unstarted' } }, work, true)
          // The next must count it among those that have a slot or wait for one.
          edit.tasks.push(one.task)
          return one
        }),
    )
  }
  return queued.map((one) => ({
    ...starting(fleet, one, { ...options, staysQueued: true }),
    isNew: one.task.attempt?.group === group,
  }))
}

/** The task and those that were started with it, in the order of their letters. */
export function attemptsWith(task: Task, tasks: Task[]): Task[] {
  if (!task.attempt) return [task]
  const members = tasks.filter(({ attempt }) => attempt?.group === task.attempt!.group)
  return members.toSorted((a, b) => a.attempt!.index - b.attempt!.index)
}

function checkNameUnused(tasks: Task[], { taskId, name, label, machine }: Plan): void {
  const isTaken = tasks.some(
    (other) =>
      other.taskId !== taskId &&
      other.machine === machine &&
      (other.label ?? other.name) === (label ?? name) &&
      (isUnderWay(other) || other.ticket),
  )
  if (isTaken) fail('name-taken', { name: label ?? name })
}

function starting(fleet: Fleet, queued: Enqueued, { staysQueued, signal }: Waiting): Starting {
  const started =
    staysQueued && !queued.turn
      ? Promise.resolve()
      : waitForTurn(fleet, queued, signal).then((turn) => launchInTurn(fleet, turn, signal))
  return { task: queued.task, started }
}

/** Queues work for a task that is on record, unless somebody else has got to it since it was checked. */
async function requeue(fleet: Fleet, task: Task, work: Work, waiting: Waiting): Promise<Starting> {
  checkOn(fleet.settings, 'agentsEnabled', 'spawning-off')
  const queued = await fleet.state.edit((edit) => {
    const now = edit.tasks.find(({ taskId }) => taskId === task.taskId)
    if (now?.updatedAt !== task.updatedAt || now.ticket) fail('agent-busy', { name: task.name })
    checkNameUnused(edit.tasks, now)
    return enqueue(
      fleet,
      edit,
      { ...now, ending: now.ending && { ...now.ending, unseen: undefined } },
      work,
      waiting.staysQueued,
    )
  })
  return starting(fleet, queued, waiting)
}

/** For a task whose start failed or was cancelled. It keeps its id, and whatever worktree it got. */
export async function startAgain(fleet: Fleet, found: Task, waiting: Waiting = {}): Promise<Starting> {
  await freeSlots(fleet)
  const task = await current(fleet, found)
  if (!canStartAgain(task)) fail('already-started', { name: nameOf(task) })
  const pane = await fleet.paneOf(task)
  checkOurs(pane)
  // Its pane is about to be closed, and the user may have put its agent to other work.
  if (pane?.agent?.agent_status === 'working') fail('pane-in-use', { name: nameOf(task) })
  return requeue(fleet, task, { kind: 'start' }, waiting)
}

/** Opens a task's stored session in a new pane. The task itself is not sent again. */
export async function resume(fleet: Fleet, target: string, waiting: Waiting = {}): Promise<Starting> {
  await freeSlots(fleet)
  const task = await whenFree(fleet, await fleet.task(target))
  await checkResumable(fleet, task)
  // A second agent would write to the same conversation, and the same files.
  const pane = await fleet.paneOf(task)
  if (await isSuspended(fleet, task, pane)) fail('agent-suspended', { name: nameOf(task) })
  if (holdsSlot(task)) fail('agent-busy', { name: task.name })
  if (pane?.agent) fail('already-open', { name: nameOf(task) })
  await checkNameFree(fleet, task.name, task.machine)
  return requeue(fleet, task, { kind: 'resume' }, waiting)
}
