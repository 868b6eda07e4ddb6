import type { SpawnRequest } from '#shared/agents.ts'
import { fail } from '#shared/errors.ts'
import { checkOn } from '#shared/settings.ts'
import { checkLength, whenFree } from './delivery.ts'
import { typable } from './envelope.ts'
import { checkOurs, current } from './follow-up.ts'
import { orFail } from './git/git.ts'
import { repositoryOf } from './git/repository.ts'
import { kindOf } from './kinds/kinds.ts'
import { chooseModel, readAliases } from './models.ts'
import { enqueue, type Enqueued } from './queue.ts'
import { freeSlots } from './reconcile.ts'
import type { Fleet } from './fleet.ts'
import { allowedFolder, checkNameFree, checkResumable } from './start.ts'
import { isSuspended } from './suspension.ts'
import { canStartAgain, hexDigits, holdsSlot, isUnderWay, newTaskId, type Task, type Work } from './task.ts'
import { launchInTurn, waitForTurn, type Waiting } from './turns.ts'

/** Asking for an agent: the checks, and its place in the queue. `start.ts` has what happens at its turn. */

const NAME_CHARS = 32
const LABEL_CHARS = 64

/** A task that is on record, and the rest of its start, which can take minutes. */
export interface Starting {
  task: Task
  started: Promise<void>
}

/** A task that is not on record yet. */
type Plan = Omit<Task, 'state'>

export interface SpawnOptions extends Waiting {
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

/** herdr's names are ASCII. One that cannot be spelled so becomes the task's label, and the agent gets `standIn`. */
function namesFrom(typed: string, standIn: string): Pick<Task, 'name' | 'label'> {
  if (typed === '') return { name: standIn }
  const name = /^[ -~]*$/.test(typed) ? nameFrom(typed, NAME_CHARS) : ''
  if (name !== '') return { name }
  if (typed.length > LABEL_CHARS || /\p{Cc}/u.test(typed)) fail('bad-name', { max: LABEL_CHARS })
  return { name: standIn, label: typed }
}

/** Checks all that can be checked, and makes nothing. */
async function plan(fleet: Fleet, request: SpawnRequest, { origin, admit }: SpawnOptions): Promise<Plan> {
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
  const standIn = `${nameFrom(`${role}-${alias ?? kind}`, NAME_CHARS - 5)}-${hexDigits()}`
  const names = namesFrom(request.name?.trim() ?? '', standIn)
  await checkNameFree(fleet, names.name, label)

  const machine = fleet.machine(label)
  const folder = await allowedFolder(fleet, machine, request.cwd)
  const home = machine.isHere ? undefined : await machine.expand(settings.remoteHomeDir)
  const taskId = newTaskId()
  const artifactDir = machine.join(home ? machine.join(home, 'tasks') : fleet.path('artifactsRoot'), taskId)
  const now = Date.now()
  const task: Plan = {
    taskId,
    ...names,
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
  if (found.kind === 'no-commit') fail('no-commit', { name: folder })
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
  if (!canStartAgain(task)) fail('already-started', { name: task.label ?? task.name })
  const pane = await fleet.paneOf(task)
  checkOurs(pane)
  // Its pane is about to be closed, and the user may have put its agent to other work.
  if (pane?.agent?.agent_status === 'working') fail('pane-in-use', { name: task.label ?? task.name })
  return requeue(fleet, task, { kind: 'start' }, waiting)
}

/** Opens a task's stored session in a new pane. The task itself is not sent again. */
export async function resume(fleet: Fleet, target: string, waiting: Waiting = {}): Promise<Starting> {
  await freeSlots(fleet)
  const task = await whenFree(fleet, await fleet.task(target))
  await checkResumable(fleet, task)
  // A second agent would write to the same conversation, and the same files.
  const pane = await fleet.paneOf(task)
  if (await isSuspended(fleet, task, pane)) fail('agent-suspended', { name: task.label ?? task.name })
  if (holdsSlot(task)) fail('agent-busy', { name: task.name })
  if (pane?.agent) fail('already-open', { name: task.label ?? task.name })
  await checkNameFree(fleet, task.name, task.machine)
  return requeue(fleet, task, { kind: 'resume' }, waiting)
}
