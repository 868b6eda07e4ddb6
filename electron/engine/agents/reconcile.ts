import { setTimeout } from 'node:timers/promises'
import { toProblem, type Problem } from '#shared/errors.ts'
import { atWork, decide, type Decision, type Observation } from './decide.ts'
import { deliver, hasArrived } from './delivery.ts'
import { markRound } from './evidence.ts'
import { harvest } from './harvest.ts'
import type { Snapshot } from './herdr/records.ts'
import { readText } from './machine.ts'
import type { Site } from './site.ts'
import { panesOf, unrecordedPane, type TaskPane } from './task-pane.ts'
import { hasLiveOwner, isBusy, isUnderWay, type Task } from './task.ts'

const POLL_MS = 500

/** What herdr says on each machine, with why any task there could not be followed. The local one has no label. */
export type HerdrByMachine = Map<string | undefined, (Snapshot & { problems: Problem[] }) | Problem>

async function observe(site: Site, task: Task, pane: TaskPane | undefined, snapshot: Snapshot): Promise<Observation> {
  const isOwned = hasLiveOwner(task)
  return {
    now: Date.now(),
    hasLiveOwner: isOwned,
    pane,
    unrecordedPane: unrecordedPane(task, snapshot),
    hasPromptArrived: !isOwned && pane?.agent !== undefined && (await hasArrived(site, task, pane.agent)),
  }
}

async function carryOut(site: Site, task: Task, decision: Decision): Promise<unknown> {
  const record = (change: Partial<Task>): Promise<unknown> => site.state.patch(task, change, { ifUnchanged: true })
  switch (decision.action) {
    case 'none':
      return undefined
    case 'record':
      return record(decision.change)
    case 'begin-round':
      return record(atWork(task, (await markRound(site.machine(task.machine), task)).resultStamp))
    case 'harvest':
      return harvest(site, task, decision.pane, decision.otherwise)
    case 'send-task': {
      const machine = site.machine(task.machine)
      const prompt = await readText(machine, machine.join(task.artifactDir, 'prompt.md'))
      return prompt && deliver(site, task, decision.agent, prompt.text)
    }
  }
}

/**
 * Brings the record in line with herdr. Each change is made only if its task is as it was before herdr was asked,
 * so any number of processes can do this at once.
 */
export async function reconcile(
  site: Site,
  machines: (string | undefined)[] = [undefined, ...site.settings.machines],
): Promise<HerdrByMachine> {
  const tasks = await site.state.tasks()
  const byMachine: HerdrByMachine = new Map()
  const visit = async (machine: string | undefined): Promise<void> => {
    const snapshot = await Promise.resolve(machine)
      .then((label) => site.herdr(label).snapshot())
      .catch(toProblem)
    const problems: Problem[] = []
    byMachine.set(machine, 'code' in snapshot ? snapshot : { ...snapshot, problems })
    // Not being able to ask proves nothing about a pane.
    if ('code' in snapshot) return
    const here = tasks.filter((task) => task.machine === machine)
    const panes = panesOf(here, snapshot)
    for (const task of here) {
      try {
        await carryOut(site, task, decide(task, await observe(site, task, panes.get(task.taskId), snapshot)))
      } catch (error) {
        problems.push(toProblem(error))
      }
    }
  }
  await Promise.all(machines.map(visit))
  return byMachine
}

/** Asks only the machines whose tasks hold a slot or wait for one, since one that is asleep takes long to say nothing. */
export async function freeSlots(site: Site): Promise<void> {
  const tasks = (await site.state.tasks()).filter(isUnderWay)
  await reconcile(site, [...new Set(tasks.map(({ machine }) => machine))])
}

/** The task once it has ended or needs the user, or as herdr has it when the time is up. */
export async function settled(site: Site, taskId: string, waitMs: number, signal?: AbortSignal): Promise<Task> {
  for (const until = Date.now() + waitMs; ; await setTimeout(POLL_MS)) {
    const { machine, updatedAt } = await site.task(taskId)
    const seen = (await reconcile(site, [machine])).get(machine)
    // One look may only have recorded a new fact, such as where the transcript is.
    if ((await site.task(taskId)).updatedAt !== updatedAt) await reconcile(site, [machine])
    const task = await site.task(taskId)
    if (!isBusy(task) || Date.now() >= until || signal?.aborted || (seen && 'code' in seen)) return task
  }
}
