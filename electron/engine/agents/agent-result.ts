import { join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import type { ChangedFile, TaskDetail } from '#shared/agents.ts'
import { problem } from '#shared/errors.ts'
import { statsOf } from '../places.ts'
import { plainScreen } from './harvest.ts'
import type { Agent } from './herdr/records.ts'
import { reconcile } from './reconcile.ts'
import type { Site } from './site.ts'
import { taskDetail } from './task-detail.ts'
import type { Task } from './task.ts'
import { usageOf } from './transcript-messages.ts'

/** A task in the shape of dsh-herdr's `AgentResult`. */

const POLL_MS = 500
const QUESTION_LINES = 20
const NEXT_ACTIONS: Record<string, string> = {
  blocked: 'answer',
  running: 'wait',
  gone: 'inspect',
  failed: 'inspect',
  interrupted: 'inspect',
}

export function isBusy({ status }: Task): boolean {
  return status === 'queued' || status === 'starting' || status === 'working' || status === 'running'
}

/** The task once it has ended or needs the user, or as it is when the time is up. */
export async function settled(site: Site, taskId: string, timeoutMs: number, signal?: AbortSignal): Promise<Task> {
  for (const until = Date.now() + timeoutMs; ; await setTimeout(POLL_MS)) {
    const { machine } = await site.task(taskId)
    const seen = (await reconcile(site, [machine])).get(machine)
    // One look may only have recorded a new fact, such as where the transcript is.
    if (timeoutMs === 0) await reconcile(site, [machine])
    const task = await site.task(taskId)
    if (!isBusy(task) || Date.now() >= until || signal?.aborted || (seen && 'code' in seen)) return task
  }
}

function diffPart(site: Site, task: Task, { changes }: TaskDetail): object | undefined {
  if (!changes) return undefined
  const patchPath = join(site.localFolder(task), 'diff.patch')
  const paths = (test: (file: ChangedFile) => boolean): string[] => changes.files.filter(test).map(({ path }) => path)
  return {
    baselineHead: task.baseline?.head,
    stat: changes.files.map(({ path, added, removed }) => `${path} | +${added} -${removed}`).join('\n'),
    files: paths(({ dirtyAtStart }) => !dirtyAtStart),
    untracked: paths(({ untracked, dirtyAtStart }) => untracked && !dirtyAtStart),
    dirtyAtStart: paths(({ dirtyAtStart }) => dirtyAtStart),
    patchPath,
    patchBytes: statsOf(patchPath)?.size ?? 0,
    truncated: changes.truncated,
  }
}

async function screenOf(
  site: Site,
  machine: string | undefined,
  agent: Agent | undefined,
): Promise<string | undefined> {
  return (
    agent &&
    site
      .herdr(machine)
      .screen(agent.pane_id)
      .then(plainScreen, () => undefined)
  )
}

export async function agentResult(site: Site, task: Task) {
  const {
    taskId,
    role,
    kind,
    name,
    paneId,
    tabId,
    workspaceId,
    model,
    thinking,
    machine,
    createdAt,
    promptedAt,
    settledAt,
    queuedMs,
  } = task
  const detail = await taskDetail(site, task)
  const agent = (await site.seat(task).catch(() => undefined))?.agent
  const status = isBusy(task) ? 'running' : task.status
  const result = detail.result?.isEarlier ? undefined : detail.result
  const tail = status === 'blocked' ? ((await screenOf(site, machine, agent)) ?? '') : undefined
  const changed = detail.changes?.files.filter(({ dirtyAtStart }) => !dirtyAtStart).map(({ path }) => path) ?? []
  const declared =
    result?.meta.files
      ?.split(',')
      .map((path) => path.trim())
      .filter((path) => path !== '' && path !== 'none') ?? []
  const failure = task.unconfirmed
    ? problem('agent-stalled')
    : status === 'failed' && { code: 'AGENT_FAILED', message: task.error ?? task.summary ?? '' }
  const warnings = [
    role === 'reviewer' && changed.length > 0 && 'The folder changed while the reviewer ran.',
    detail.result?.isEarlier && 'result.md is from an earlier round, and was left out.',
    task.unsent &&
      status === 'blocked' &&
      'The task is sent once the dialog is answered, by the app or the next agents command.',
    detail.problem?.message,
  ]
  return {
    schemaVersion: 1,
    taskId,
    status,
    role,
    summary: (isBusy(task) ? undefined : task.summary) ?? status,
    nextAction: task.unconfirmed ? 'inspect' : (NEXT_ACTIONS[status] ?? 'none'),
    agent: { kind, name, paneId, tabId, workspaceId, model, thinking, machine },
    herdrStatus: agent?.agent_status,
    sessionPath: task.sessionPath,
    worktree: task.worktree,
    finalMessage: detail.answer?.source === 'transcript' ? detail.answer.text : undefined,
    transcriptTail: detail.answer?.source === 'pane' ? detail.answer.text : undefined,
    result: result && { path: `${task.artifactDir}/result.md`, text: result.body, meta: result.meta },
    tests: result?.meta.tests,
    files: [...new Set([...declared, ...changed])],
    diff: diffPart(site, task, detail),
    usage: await usageOf(site, task).catch(() => undefined),
    blocked:
      tail === undefined
        ? undefined
        : {
            question:
              agent?.agent_status === 'blocked' || !task.summary
                ? tail.split('\n').slice(-QUESTION_LINES).join('\n')
                : task.summary,
            tail,
          },
    error: failure ? { code: failure.code, message: failure.message } : undefined,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
    timing: { createdAt, elapsedMs: (settledAt ?? Date.now()) - createdAt, promptedAt, settledAt, queuedMs },
  }
}

/** Of an agent that is not ours, there is only what herdr shows. */
export async function foreignResult(site: Site, agent: Agent, machine: string | undefined) {
  const { agent: kind, name, pane_id: paneId, agent_status: herdrStatus } = agent
  const status =
    herdrStatus === 'blocked' ? 'blocked' : herdrStatus === 'idle' || herdrStatus === 'done' ? 'idle' : 'running'
  const transcriptTail = await screenOf(site, machine, agent)
  return {
    schemaVersion: 1,
    status,
    summary: status,
    nextAction: NEXT_ACTIONS[status] ?? 'none',
    agent: { kind, name, paneId, machine },
    herdrStatus,
    transcriptTail,
  }
}
