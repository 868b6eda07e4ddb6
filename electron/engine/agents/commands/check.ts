import { setTimeout } from 'node:timers/promises'
import { isPending, type CheckView } from '#shared/attempts.ts'
import { fail } from '#shared/errors.ts'
import { changedSince, keepFiles } from '../changes/since.ts'
import type { Fleet } from '../fleet.ts'
import { settled } from '../reconcile.ts'
import { isInRound, nameOf, sourceFolder, statusOf, type CheckRun, type Task } from '../task.ts'
import { isLive, newRun, notRun, runCommand, runView } from './runs.ts'

/** The user's check, run by us when a round has ended. It is claimed in the record, so one process runs it. */

const POLL_MS = 300
/** Paths on the record. A check that leaves more files than this behind is stale. */
const PATHS = 200

function roundsOf({ snapshots }: Task): number {
  return snapshots?.rounds.length ?? 0
}

/** No agent is at work on its files, and it has not been closed. */
function isAtRest(task: Task): boolean {
  return !isInRound(task) && task.state.phase !== 'closed' && task.snapshots?.rounds.at(-1)?.end !== undefined
}

/** Whoever interrupted an agent wants nothing more to run unasked. */
function isDue(task: Task): boolean {
  if (task.commands?.check === undefined || !isAtRest(task) || isLive(task.check)) return false
  return task.isCheckAsked === true || (task.check?.round !== roundsOf(task) && statusOf(task) !== 'interrupted')
}

/** What the record says. Whether the files have changed since takes a look at them: see `standingOf`. */
export function checkView(task: Task): CheckView | undefined {
  const { commands, check } = task
  if (commands?.check === undefined) return undefined
  if (isDue(task)) return { command: commands.check, status: 'waiting' }
  const view = { ...runView(commands.check, check), snapshot: check?.snapshot, made: check?.made }
  if (!check?.outcome || check.snapshot === undefined) return view
  if (check.changedMeanwhile) return { ...view, stale: { paths: check.changedMeanwhile } }
  return isInRound(task) ? { ...view, stale: { paths: [] } } : view
}

/** The checks of one project take turns, since they may need the same port or database. */
function nextDue(tasks: Task[], isWanted: (task: Task) => boolean): Task[] {
  const projectOf = (task: Task): string => `${task.machine}:${sourceFolder(task)}`
  const busy = new Set(tasks.filter(({ check }) => isLive(check)).map(projectOf))
  const due = tasks.filter((task) => isDue(task) && isWanted(task) && !busy.has(projectOf(task)))
  const oldestFirst = due.toSorted((a, b) => a.createdAt - b.createdAt)
  return Array.from(Map.groupBy(oldestFirst, projectOf).values(), ([first]) => first!)
}

/** `last` is the run before this one. */
async function verdictOn(
  fleet: Fleet,
  task: Task,
  last: CheckRun | undefined,
  signal: AbortSignal | undefined,
): Promise<Partial<CheckRun>> {
  const machine = fleet.machine(task.machine)
  if ((await machine.realFolder(task.cwd)) === undefined) fail('no-such-folder', { name: task.cwd })
  const before = await keepFiles(machine, task)
  const edited = last?.snapshot && last.made?.length ? await changedSince(machine, task, last.snapshot) : []
  const ended = await runCommand(fleet, task, 'check', { signal, isOvertaken: (now) => !isAtRest(now) })
  if (ended.outcome !== 'passed' && ended.outcome !== 'failed') return ended
  const snapshot = await keepFiles(machine, task)
  // A report that it writes was no part of what it checked, and neither is the one from its last run.
  const changed = await changedSince(machine, task, before)
  const isStillItsOwn = (name: string): boolean =>
    changed.some(({ path }) => path === name) || !edited.some(({ path }) => path === name)
  const added = changed.flatMap(({ path, isNew }) => (isNew ? path : []))
  const made = [...new Set([...added, ...(last?.made ?? []).filter(isStillItsOwn)])].slice(0, PATHS)
  const others = changed.flatMap(({ path }) => (made.includes(path) ? [] : path)).slice(0, PATHS)
  return { ...ended, snapshot, made, changedMeanwhile: others.length > 0 ? others : undefined }
}

/** Runs those that are due and whose turn it is. Any number of processes can do this at once. */
export async function serveChecks(
  fleet: Fleet,
  isWanted: (task: Task) => boolean = () => true,
  signal?: AbortSignal,
): Promise<void> {
  if (nextDue(await fleet.state.tasks(), isWanted).length === 0) return
  const claimed = await fleet.state.edit((edit) =>
    nextDue(edit.tasks, isWanted).map((task) => ({
      last: task.check,
      task: edit.put({
        ...task,
        isCheckAsked: undefined,
        check: { ...newRun(), round: roundsOf(task), made: task.check?.made },
      }),
    })),
  )
  await Promise.all(
    claimed.map(async ({ task, last }) => {
      const verdict = await verdictOn(fleet, task, last, signal).catch(notRun)
      await fleet.state.patch(task, { check: { ...task.check!, owner: undefined, ...verdict } })
    }),
  )
}

export interface Checking {
  signal?: AbortSignal
  /** For a process that is about to end: a check that has begun in it is waited for, past the time if need be. */
  seesThrough?: boolean
}

/** The task once its check has been run, here or elsewhere, or as it is when the time is up. */
export async function checked(fleet: Fleet, taskId: string, waitMs: number, checking: Checking): Promise<Task> {
  const { signal, seesThrough } = checking
  for (const deadline = Date.now() + waitMs; ; await setTimeout(POLL_MS)) {
    if (waitMs > 0 && !signal?.aborted) {
      const serving = serveChecks(fleet, (task) => task.taskId === taskId, signal)
      if (seesThrough) await serving
      else serving.catch(() => {})
    }
    const task = await fleet.task(taskId)
    if (!isPending(checkView(task)) || Date.now() >= deadline || signal?.aborted) return task
  }
}

/** The same, after waiting for its round to end. */
export async function judged(fleet: Fleet, taskId: string, waitMs: number, checking: Checking): Promise<Task> {
  const deadline = Date.now() + waitMs
  await settled(fleet, taskId, waitMs, checking.signal)
  return checked(fleet, taskId, deadline - Date.now(), checking)
}

/** Asks for the check to be run on the files as they are now. One that is running already stands for it. */
export async function askForCheck(fleet: Fleet, task: Task): Promise<void> {
  if (task.commands?.check === undefined) fail('no-check', { name: nameOf(task) })
  if (!isAtRest(task)) fail('cannot-check', { name: nameOf(task) })
  await fleet.state.patch(task, ({ check }) => ({ isCheckAsked: !isLive(check) || undefined }))
}

/** Stops its set-up command or its check, in whichever process that runs. False if neither runs or waits to. */
export async function stopCommand(fleet: Fleet, found: Task): Promise<boolean> {
  const task = await fleet.task(found.taskId)
  if (!isLive(task.setUp) && !isPending(checkView(task))) return false
  await fleet.state.patch(task, (now) => {
    const { setUp, check } = now
    if (isLive(setUp)) return { setUp: { ...setUp!, isStopAsked: true } }
    if (isLive(check)) return { check: { ...check!, isStopAsked: true } }
    const cancelled: CheckRun = { startedAt: Date.now(), outcome: 'cancelled', round: roundsOf(now), made: check?.made }
    return isDue(now) ? { isCheckAsked: undefined, check: cancelled } : {}
  })
  return true
}
