import { setTimeout } from 'node:timers/promises'
import { problem, toProblem, type Problem } from '#shared/errors.ts'
import { until } from '../until.ts'
import { beginRound } from './changes/rounds.ts'
import { atWork, decide, needsFiles, type Decision, type Observation } from './decide.ts'
import { deliverOrHold, hasArrived } from './delivery.ts'
import { tagOf } from './envelope.ts'
import { gather, markRound, sessionWith } from './evidence.ts'
import { harvest } from './harvest.ts'
import { isReady, type Snapshot } from './herdr/records.ts'
import { readText } from './machine.ts'
import type { Fleet } from './fleet.ts'
import { isSuspended } from './suspension.ts'
import { settleFollowUps } from './receipts.ts'
import { panesOf, unrecordedPane, type TaskPane } from './task-pane.ts'
import { hasLiveOwner, isAbandoned, isBusy, isInRound, isUnderWay, nameOf, type Task } from './task.ts'
import { agentNow, lookAt } from './typing.ts'
import { progressOf } from './verdict.ts'

const POLL_MS = 500
const SETTLE = { withinMs: 3000, pauseMs: 200 }
/** A look may first have to record where the agent and its transcript are, or that its owner has died. */
const STEPS_PER_LOOK = 4

interface Followed {
  /** Why any task could not be followed. */
  problems: Problem[]
  /** The ids of the tasks whose pane is in another local herdr, or may be. */
  elsewhere: string[]
}

interface Manner {
  /** A task that waits to be typed into its pane is left waiting. */
  typesNothing?: boolean
}

/** What herdr says on each machine. The local one has no label. */
export type HerdrByMachine = Map<string | undefined, (Snapshot & Followed) | Problem>

async function observe(
  fleet: Fleet,
  task: Task,
  pane: TaskPane | undefined,
  snapshot: Snapshot | undefined,
): Promise<Observation> {
  const isOwned = hasLiveOwner(task)
  const isToBeRead = !isOwned && pane?.agent && needsFiles(task, pane.agent)
  const evidence = isToBeRead ? await gather(fleet.machine(task.machine), task) : undefined
  return {
    now: Date.now(),
    hasLiveOwner: isOwned,
    isAbandoned: isAbandoned(task),
    pane,
    unrecordedPane: snapshot && unrecordedPane(task, snapshot),
    hasPromptArrived: !isOwned && pane?.agent !== undefined && (await hasArrived(fleet, task, pane.agent)),
    server: fleet.herdr(task.machine).server,
    isHerdrStopped: snapshot === undefined,
    isSuspended: !isOwned && isUnderWay(task) && (await isSuspended(fleet, task, pane)),
    files: evidence && { progress: progressOf(evidence), transcriptBytes: evidence.transcriptBytes },
    startTimeoutMs: fleet.settings.startTimeoutMs,
  }
}

/**
 * Where herdr goes by the screen, it can call an agent idle between two steps, or before its transcript has the turn's
 * end. True if the agent turns out to be at work.
 */
async function isStillAtWork(fleet: Fleet, task: Task, pane: TaskPane | undefined): Promise<boolean> {
  const [herdr, agent] = [fleet.herdr(task.machine), pane?.agent]
  if (!agent || task.session?.kind !== 'id' || !isInRound(task)) return false
  const look = async (): Promise<'judge' | 'at-work' | undefined> => {
    if (progressOf(await gather(fleet.machine(task.machine), task)) !== 'under-way') return 'judge'
    const now = await agentNow(herdr, agent)
    return !now || !isReady(now) || (await lookAt(herdr, now)).isWorking ? 'at-work' : undefined
  }
  return (await until(look, SETTLE.withinMs, SETTLE.pauseMs)) === 'at-work'
}

/** Its transcript may appear only after the prompt's sender has given up, or has died. */
async function withSession(fleet: Fleet, task: Task): Promise<Task | undefined> {
  if (task.session || task.promptedAt === undefined || !isInRound(task) || hasLiveOwner(task)) return task
  const session = await sessionWith(fleet.machine(task.machine), task, tagOf(task))
  return session ? fleet.state.patch(task, { session }, { ifUnchanged: true }) : task
}

async function carryOut(fleet: Fleet, task: Task, decision: Exclude<Decision, { action: 'record' }>): Promise<unknown> {
  switch (decision.action) {
    case 'none':
      return undefined
    case 'begin-round': {
      const machine = fleet.machine(task.machine)
      const { resultStamp } = await markRound(machine, task)
      const promptedAt = (await gather(machine, task)).round?.promptedAt ?? 0
      // Until the transcript has the new prompt, nothing says when the user's turn ended.
      const sinceMs = promptedAt === task.snapshots?.rounds.at(-1)?.promptedAt ? 0 : promptedAt
      // The agent is at work whether or not this succeeds, and the round's end tries again.
      const snapshots = await beginRound(machine, task, { sinceMs }).catch(() => task.snapshots)
      return fleet.state.patch(task, { ...atWork(task, resultStamp), snapshots }, { ifUnchanged: true })
    }
    case 'harvest':
      if (decision.otherwise === 'stopped' && (await isStillAtWork(fleet, task, decision.pane))) return undefined
      return harvest(fleet, task, decision.pane, decision.otherwise)
    case 'send-task': {
      const machine = fleet.machine(task.machine)
      const prompt = await readText(machine, machine.join(task.artifactDir, 'prompt.md'))
      return prompt && deliverOrHold(fleet, task, decision.agent, prompt.text)
    }
  }
}

async function follow(
  fleet: Fleet,
  found: Task,
  pane: TaskPane | undefined,
  snapshot: Snapshot | undefined,
  { typesNothing }: Manner,
) {
  let task = await withSession(fleet, found)
  task &&= await settleFollowUps(fleet, task)
  for (let step = 0; task && step < STEPS_PER_LOOK; step++) {
    const decision = decide(task, await observe(fleet, task, pane, snapshot))
    if (decision.action === 'send-task' && typesNothing) return undefined
    if (decision.action !== 'record') return carryOut(fleet, task, decision)
    task = await fleet.state.patch(task, decision.change, { ifUnchanged: true })
  }
}

/** Follows the tasks of one server, which without a snapshot is not running. */
async function followAll(
  fleet: Fleet,
  tasks: Task[],
  snapshot: Snapshot | undefined,
  manner: Manner,
): Promise<Followed> {
  const panes = snapshot && panesOf(tasks, snapshot)
  const problems: Problem[] = []
  const elsewhere: string[] = []
  const note = (error: unknown): unknown => problems.push(toProblem(error))
  // That a pane is not in this herdr says nothing of a task that was started in another.
  const byServer = Map.groupBy(tasks, (task) =>
    panes?.get(task.taskId)?.claim === 'ours' ? undefined : fleet.otherServerOf(task),
  )
  for (const [server, itsTasks] of byServer) {
    if (server === undefined) {
      for (const task of itsTasks) await follow(fleet, task, panes?.get(task.taskId), snapshot, manner).catch(note)
      continue
    }
    const there = fleet.at(server)
    try {
      const seen = await there.snapshotIfRunning(undefined)
      problems.push(...(await followAll(there, itsTasks, seen, manner)).problems)
      if (seen) elsewhere.push(...panesOf(itsTasks, seen).keys())
    } catch (error) {
      note(error)
      elsewhere.push(...itsTasks.map(({ taskId }) => taskId))
    }
    const underWay = itsTasks.filter(isUnderWay).map(nameOf)
    problems.push(...underWay.map((name) => problem('other-herdr', { name, detail: server })))
  }
  return { problems, elsewhere }
}

/**
 * Brings the record in line with herdr. Each change is made only if its task is as it was before herdr was asked,
 * so any number of processes can do this at once.
 */
export async function reconcile(
  fleet: Fleet,
  machines: (string | undefined)[] = [undefined, ...fleet.settings.machines],
  manner: Manner = {},
): Promise<HerdrByMachine> {
  const tasks = await fleet.state.tasks()
  const byMachine: HerdrByMachine = new Map()
  const visit = async (machine: string | undefined): Promise<void> => {
    let snapshot: Snapshot | undefined
    try {
      snapshot = await fleet.snapshotIfRunning(machine)
    } catch (error) {
      // Not being able to ask proves nothing about a pane.
      return void byMachine.set(machine, toProblem(error))
    }
    const here = tasks.filter((task) => task.machine === machine)
    const followed = await followAll(fleet, here, snapshot, manner)
    byMachine.set(machine, snapshot ? { ...snapshot, ...followed } : problem('herdr-stopped'))
  }
  await Promise.all(machines.map(visit))
  return byMachine
}

/** Asks only the machines whose tasks hold a slot or wait for one, since one that is asleep takes long to say nothing. */
export async function freeSlots(fleet: Fleet): Promise<HerdrByMachine> {
  const tasks = (await fleet.state.tasks()).filter((task) => isUnderWay(task) || task.ticket)
  return reconcile(fleet, [...new Set(tasks.map(({ machine }) => machine))])
}

/** The task once it has ended or needs the user, or as herdr has it when the time is up. */
export async function settled(fleet: Fleet, taskId: string, waitMs: number, signal?: AbortSignal): Promise<Task> {
  for (const deadline = Date.now() + waitMs; ; await setTimeout(POLL_MS)) {
    const { machine } = await fleet.task(taskId)
    const seen = (await reconcile(fleet, [machine])).get(machine)
    const task = await fleet.task(taskId)
    if (!isBusy(task) || Date.now() >= deadline || signal?.aborted || (seen && 'code' in seen)) return task
  }
}
