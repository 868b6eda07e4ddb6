import { join } from 'node:path'
import type { FileDiff, TaskDetail } from '#shared/agents.ts'
import { problem } from '#shared/errors.ts'
import { statsOf } from '../places.ts'
import { screenOf } from './harvest.ts'
import type { Fleet } from './fleet.ts'
import type { Foreign } from './target.ts'
import { taskDetail } from './task-detail.ts'
import { isBusy, statusOf, type Task } from './task.ts'
import { usageOf } from './transcript-messages.ts'

/** A task in the shape of dsh-herdr's `AgentResult`. */

const QUESTION_LINES = 20
const NEXT_ACTIONS: Record<string, string> = {
  blocked: 'answer',
  running: 'wait',
  gone: 'inspect',
  failed: 'inspect',
  interrupted: 'inspect',
}

function diffPart(fleet: Fleet, task: Task, { changes }: TaskDetail): object | undefined {
  if (!changes) return undefined
  const patchPath = join(fleet.localFolder(task), 'diff.patch')
  const paths = (test: (file: FileDiff) => boolean): string[] => changes.files.filter(test).map(({ path }) => path)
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

export async function agentResult(fleet: Fleet, task: Task) {
  const { taskId, role, kind, name, paneId, tabId, workspaceId, model, thinking, machine, state } = task
  const { createdAt, promptedAt, queuedMs } = task
  const { at: settledAt, summary, error } = task.ending ?? {}
  const detail = await taskDetail(fleet, task)
  const agent = (await fleet.paneOf(task).catch(() => undefined))?.agent
  const status = isBusy(task) ? 'running' : statusOf(task)
  const result = detail.result?.isEarlier ? undefined : detail.result
  const tail = status === 'blocked' ? ((agent && (await screenOf(fleet, machine, agent.pane_id))) ?? '') : undefined
  const changed = detail.changes?.files.filter(({ dirtyAtStart }) => !dirtyAtStart).map(({ path }) => path) ?? []
  const declared =
    result?.meta.files
      ?.split(',')
      .map((path) => path.trim())
      .filter((path) => path !== '' && path !== 'none') ?? []
  const failure =
    state.phase === 'unconfirmed'
      ? problem('agent-stalled')
      : status === 'failed' && { code: 'AGENT_FAILED', message: error ?? summary ?? '' }
  const warnings = [
    role === 'reviewer' && changed.length > 0 && 'The folder changed while the reviewer ran.',
    detail.result?.isEarlier && 'result.md is from an earlier round, and was left out.',
    state.phase === 'unsent' &&
      state.atDialog &&
      'The task is sent once the dialog is answered, by the app or the next agents command.',
    detail.problem?.message,
  ]
  return {
    schemaVersion: 1,
    taskId,
    status,
    role,
    summary: (isBusy(task) ? undefined : summary) ?? status,
    nextAction: state.phase === 'unconfirmed' ? 'inspect' : (NEXT_ACTIONS[status] ?? 'none'),
    agent: { kind, name, paneId, tabId, workspaceId, model, thinking, machine },
    herdrStatus: agent?.agent_status,
    sessionPath: task.session?.kind === 'path' ? task.session.value : undefined,
    worktree: task.worktree,
    finalMessage: detail.answer?.source === 'transcript' ? detail.answer.text : undefined,
    transcriptTail: detail.answer?.source === 'pane' ? detail.answer.text : undefined,
    result: result && { path: `${task.artifactDir}/result.md`, text: result.body, meta: result.meta },
    tests: result?.meta.tests,
    files: [...new Set([...declared, ...changed])],
    diff: diffPart(fleet, task, detail),
    usage: await usageOf(fleet, task).catch(() => undefined),
    blocked:
      tail === undefined
        ? undefined
        : {
            question:
              agent?.agent_status === 'blocked' || !summary
                ? tail.split('\n').slice(-QUESTION_LINES).join('\n')
                : summary,
            tail,
          },
    error: failure ? { code: failure.code, message: failure.message } : undefined,
    warnings: warnings.filter((warning) => typeof warning === 'string'),
    timing: { createdAt, elapsedMs: (settledAt ?? Date.now()) - createdAt, promptedAt, settledAt, queuedMs },
  }
}

/** Of an agent that is not ours, there is only what herdr shows. */
export async function foreignResult(fleet: Fleet, { agent, machine }: Foreign) {
  const { agent: kind, name, pane_id: paneId, agent_status: herdrStatus } = agent
  const status =
    herdrStatus === 'blocked' ? 'blocked' : herdrStatus === 'idle' || herdrStatus === 'done' ? 'idle' : 'running'
  const transcriptTail = await screenOf(fleet, machine, paneId)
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
