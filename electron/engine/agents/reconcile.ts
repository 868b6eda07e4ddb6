import { isActive } from '#shared/agents.ts'
import { toProblem, type Problem } from '#shared/errors.ts'
import { deliver, hasArrived } from './delivery.ts'
import { markRound } from './evidence.ts'
import { harvest } from './harvest.ts'
import { isReady, transcriptPathOf, type Pane, type Snapshot } from './herdr/records.ts'
import { placeOf } from './launch.ts'
import { readText } from './machine.ts'
import { seatsOf, type Seat, type Site } from './site.ts'
import { hasLiveOwner, type Task } from './task.ts'

/** dsh-herdr does not say which process is starting a task, or prompting it, so it is given time. */
const PLUGIN = { startMs: 6 * 60_000, promptMs: 10_000 }

/** What herdr says on each machine, with why any task there could not be followed. The local one has no label. */
export type Outlook = Map<string | undefined, (Snapshot & { problems: Problem[] }) | Problem>

/**
 * Brings the record in line with herdr. Each change is made only if its task is as it was before herdr was asked,
 * so any number of processes can do this at once.
 */
export async function reconcile(
  site: Site,
  machines: (string | undefined)[] = [undefined, ...site.settings.machines],
): Promise<Outlook> {
  const tasks = await site.state.tasks()
  const outlook: Outlook = new Map()
  const visit = async (machine: string | undefined): Promise<void> => {
    const snapshot = await Promise.resolve(machine)
      .then((label) => site.herdr(label).snapshot())
      .catch(toProblem)
    const problems: Problem[] = []
    outlook.set(machine, 'code' in snapshot ? snapshot : { ...snapshot, problems })
    // Not being able to ask proves nothing about a pane.
    if ('code' in snapshot) return
    const here = tasks.filter((task) => task.machine === machine)
    const seats = seatsOf(here, snapshot)
    for (const task of here) {
      if (task.status === 'closed' || hasLiveOwner(task)) continue
      await advance(site, task, seats.get(task.taskId), snapshot).catch((error: unknown) =>
        problems.push(toProblem(error)),
      )
    }
  }
  await Promise.all(machines.map(visit))
  return outlook
}

/** Asks only the machines whose tasks hold a slot or wait for one, since one that is asleep takes long to say nothing. */
export async function freeSlots(site: Site): Promise<void> {
  const tasks = (await site.state.tasks()).filter(({ status }) => isActive(status) || status === 'queued')
  await reconcile(site, [...new Set(tasks.map(({ machine }) => machine))])
}

async function advance(site: Site, task: Task, seat: Seat | undefined, snapshot: Snapshot): Promise<unknown> {
  const change = (fields: Partial<Task>): Promise<unknown> => site.state.patch(task, fields, { ifUnchanged: true })
  const { agent, pane, claim } = seat ?? {}
  const isUnderWay = isActive(task.status) || task.status === 'queued'

  if (task.owner) return change(afterCrash(task, seat, snapshot))
  if (task.status === 'starting' && task.objective === undefined && Date.now() - task.updatedAt < PLUGIN.startMs)
    return undefined
  if (!agent) return isUnderWay && harvest(site, task, seat, 'gone')

  const sessionPath = transcriptPathOf(agent) ?? task.sessionPath
  // Until the user says otherwise, a match with another conversation is another agent.
  if (claim === 'likely' && task.terminalId && task.sessionPath && sessionPath !== task.sessionPath)
    return isUnderWay && harvest(site, task, undefined, 'gone')
  if (sessionPath !== task.sessionPath)
    return change({ sessionPath, round: task.round && { ...task.round, transcriptBytes: 0 } })
  if (claim === 'ours' && pane!.pane_id !== task.paneId) return change(placeOf(pane!))
  if (task.unconfirmed && (await hasArrived(site, task, agent)))
    return change({ unconfirmed: undefined, status: 'running' })
  if (task.unconfirmed) return task.status !== 'blocked' && change({ status: 'blocked' })
  if (agent.agent_status === 'blocked')
    return task.status !== 'blocked' && change({ status: 'blocked', settledSeq: undefined })
  if (task.unsent && claim !== 'ours') return undefined
  if (task.unsent && isReady(agent) && agent.interactive_ready) return sendTask(site, task, seat!)
  if (task.unsent) return task.status === 'blocked' && change({ status: 'starting' })
  if (agent.state_change_seq === task.settledSeq) return undefined

  if (isReady(agent)) {
    const isJustPrompted = !task.round && Date.now() - (task.promptedAt ?? 0) < PLUGIN.promptMs
    const isNews = isUnderWay || (claim === 'ours' && task.settledSeq !== undefined)
    return isNews && !isJustPrompted && harvest(site, task, seat, isUnderWay ? 'completed' : task.status)
  }
  if (agent.agent_status !== 'working' || task.status === 'working' || task.status === 'running') return undefined
  // Somebody has typed into the pane, or answered its dialog. Only the first is a new round.
  const isNewRound = task.settledSeq !== undefined || !isUnderWay
  const resultStamp = isNewRound
    ? (await markRound(site.machine(task.machine), task))?.resultStamp
    : task.round?.resultStamp
  const round = { transcriptBytes: task.round?.transcriptBytes ?? 0, resultStamp }
  const cleared = {
    settledAt: undefined,
    settledSeq: undefined,
    summary: undefined,
    error: undefined,
    unseen: undefined,
  }
  return change({ status: 'running', round, ...cleared })
}

async function sendTask(site: Site, task: Task, { agent }: Seat): Promise<unknown> {
  const machine = site.machine(task.machine)
  const prompt = await readText(machine, machine.join(task.artifactDir, 'prompt.md'))
  return prompt && deliver(site, task, agent!, prompt.text)
}

/** What becomes of a task whose process died while it queued, started or prompted it. */
function afterCrash(task: Task, seat: Seat | undefined, snapshot: Snapshot): Partial<Task> {
  if (seat?.agent) return { owner: undefined }
  const pane = seat?.pane ?? lostPane(task, snapshot)
  const error = 'The app stopped before the agent had started.'
  const ended: Partial<Task> = task.unsent ? { status: 'failed', error, unseen: true } : { status: 'gone' }
  return { ...ended, ...(pane && placeOf(pane)), owner: undefined, unsent: undefined, settledAt: Date.now() }
}

/** A pane that was made for a task, but never recorded. It must be the only new one with that label in that folder. */
function lostPane({ placing, cwd }: Task, { panes, tabs, workspaces, agents }: Snapshot): Pane | undefined {
  const hasLabel = ({ tab_id: tabId, workspace_id: workspaceId }: Pane): boolean =>
    tabs.some(({ tab_id: id, label }) => id === tabId && label === placing?.label) ||
    workspaces.some(({ workspace_id: id, label }) => id === workspaceId && label === placing?.label)
  const isEmpty = (pane: Pane): boolean => !agents.some((agent) => agent.terminal_id === pane.terminal_id)
  const candidates = panes.filter(
    (pane) => pane.cwd === cwd && hasLabel(pane) && isEmpty(pane) && !placing?.known.includes(pane.terminal_id),
  )
  return candidates.length === 1 ? candidates[0] : undefined
}
