import { setTimeout } from 'node:timers/promises'
import { toProblem, type Problem } from '#shared/errors.ts'
import { beginRound } from './changes/rounds.ts'
import { atWork, decide, type Decision, type Observation } from './decide.ts'
import { deliver, hasArrived } from './delivery.ts'
import { gather, markRound } from './evidence.ts'
import { harvest } from './harvest.ts'
import type { Snapshot } from './herdr/records.ts'
import { readText } from './machine.ts'
import type { Fleet } from './fleet.ts'
import { panesOf, unrecordedPane, type TaskPane } from './task-pane.ts'
import { hasLiveOwner, isAbandoned, isBusy, isUnderWay, type Task } from './task.ts'

const POLL_MS = 500

/** What herdr says on each machine, with why any task there could not be followed. The local one has no label. */
export type HerdrByMachine = Map<string | undefined, (Snapshot & { problems: Problem[] }) | Problem>

async function observe(fleet: Fleet, task: Task, pane: TaskPane | undefined, snapshot: Snapshot): Promise<Observation> {
  const isOwned = hasLiveOwner(task)
  return {
    now: Date.now(),
    hasLiveOwner: isOwned,
    isAbandoned: isAbandoned(task),
    pane,
    unrecordedPane: unrecordedPane(task, snapshot),
    hasPromptArrived: !isOwned && pane?.agent !== undefined && (await hasArrived(fleet, task, pane.agent)),
  }
}

async function carryOut(fleet: Fleet, task: Task, decision: Decision): Promise<unknown> {
  const record = (change: Partial<Task>): Promise<unknown> => fleet.state.patch(task, change, { ifUnchanged: true })
  switch (decision.action) {
    case 'none':
      return undefined
    case 'record':
      return record(decision.change)
    case 'begin-round': {
      const machine = fleet.machine(task.machine)
      const { resultStamp } = await markRound(machine, task)
      const promptedAt = (await gather(machine, task)).round?.promptedAt ?? 0
      // Until the transcript has the new prompt, nothing says when the user's turn ended.
      const sinceMs = promptedAt === task.snapshots?.rounds.at(-1)?.promptedAt ? 0 : promptedAt
      // The agent is at work whether or not this succeeds, and the round's end tries again.
      const snapshots = await beginRound(machine, task, { sinceMs }).catch(() => task.snapshots)
      return record({ ...atWork(task, resultStamp), snapshots })
    }
    case 'harvest':
      return harvest(fleet, task, decision.pane, decision.otherwise)
    case 'send-task': {
      const machine = fleet.machine(task.machine)
      const prompt = await readText(machine, machine.join(task.artifactDir, 'prompt.md'))
      return prompt && deliver(fleet, task, decision.agent, prompt.text)
    }
  }
}

/**
 * Brings the record in line with herdr. Each change is made only if its task is as it was before herdr was asked,
 * so any number of processes can do this at once.
 */
export async function reconcile(
  fleet: Fleet,
  machines: (string | undefined)[] = [undefined, ...fleet.settings.machines],
): Promise<HerdrByMachine> {
  const tasks = await fleet.state.tasks()
  const byMachine: HerdrByMachine = new Map()
  const visit = async (machine: string | undefined): Promise<void> => {
    const snapshot = await Promise.resolve(machine)
      .then((label) => fleet.herdr(label).snapshot())
      .catch(toProblem)
    const problems: Problem[] = []
    byMachine.set(machine, 'code' in snapshot ? snapshot : { ...snapshot, problems })
    // Not being able to ask proves nothing about a pane.
    if ('code' in snapshot) return
    const here = tasks.filter((task) => task.machine === machine)
    const panes = panesOf(here, snapshot)
    for (const task of here) {
      try {
        await carryOut(fleet, task, decide(task, await observe(fleet, task, panes.get(task.taskId), snapshot)))
      } catch (error) {
        problems.push(toProblem(error))
      }
    }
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
  for (const until = Date.now() + waitMs; ; await setTimeout(POLL_MS)) {
    const { machine, updatedAt } = await fleet.task(taskId)
    const seen = (await reconcile(fleet, [machine])).get(machine)
    // One look may only have recorded a new fact, such as where the transcript is.
    if ((await fleet.task(taskId)).updatedAt !== updatedAt) await reconcile(fleet, [machine])
    const task = await fleet.task(taskId)
    if (!isBusy(task) || Date.now() >= until || signal?.aborted || (seen && 'code' in seen)) return task
  }
}
