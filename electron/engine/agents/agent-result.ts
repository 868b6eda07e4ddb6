import { isUnfinished, type Obstacle, type TaskDetail } from '#shared/agents.ts'
import type { RunView, Standing } from '#shared/attempts.ts'
import { isAgents, restoreOf, type FileDiff, type Overwritten } from '#shared/changes.ts'
import { problem, toProblem } from '#shared/errors.ts'
import { statsOf } from '../places.ts'
import { maskSecrets } from '../secrets/mask.ts'
import { outputPath, runView } from './commands/runs.ts'
import { screenOf } from './harvest.ts'
import type { Fleet } from './fleet.ts'
import { patchPath } from './kept.ts'
import { kindOf } from './kinds/kinds.ts'
import { standingOf } from './standing.ts'
import type { Foreign } from './target.ts'
import { taskDetail } from './task-detail.ts'
import { isBusy, statusOf, workedMsOf, type Task } from './task.ts'
import { usageOf } from './transcript-messages.ts'
import { problemOf } from './verdict.ts'

/** A task in the shape of dsh-herdr's `AgentResult`. */

const QUESTION_LINES = 20
const NEXT_ACTIONS: Record<string, string> = {
  blocked: 'answer',
  running: 'wait',
}

const NAMES_IN_WARNING = 10

/** A renamed file counts under both its names. */
function pathsOf(files: FileDiff[]): string[] {
  return files.flatMap(({ from, path }) => (from === undefined ? path : [from, path]))
}

function statLine({ path, from, change, added, removed, hidden, bytes, mode }: FileDiff): string {
  const notes = [
    change !== 'changed' && (from === undefined ? change : `renamed from ${from}`),
    hidden === 'binary' && `binary, ${bytes?.before ?? 0} -> ${bytes?.after ?? 0} bytes`,
    hidden === 'not-kept' && 'contents not kept',
    mode && `mode ${mode.before} -> ${mode.after}`,
  ].filter(Boolean)
  return `${path} | +${added} -${removed}${notes.length > 0 ? ` (${notes.join('; ')})` : ''}`
}

function listed(files: { path: string }[]): string {
  const paths = [...new Set(files.map(({ path }) => path))]
  const more = paths.length > NAMES_IN_WARNING ? ` and ${paths.length - NAMES_IN_WARNING} more` : ''
  return paths.slice(0, NAMES_IN_WARNING).join(', ') + more
}

function changeWarnings({ taskId }: Task, { changes, restores }: TaskDetail): (string | false | undefined)[] {
  const lost = changes?.overwritten?.filter((work) => !restoreOf(work, restores)) ?? []
  const names = (test: (work: Overwritten) => unknown): string => listed(lost.filter(test))
  const later = listed(changes?.files.filter(({ changedLater }) => changedLater) ?? [])
  const files = names(({ canRestore, staged }) => canRestore && !staged)
  const inIndex = names(({ canRestore, staged }) => canRestore && staged)
  const gone = names(({ canRestore }) => !canRestore)
  const others = changes?.files.length ? changes.alongside?.join(', ') : undefined
  const command = `dsh-companion agents restore ${taskId}`
  return [
    files && `The user's uncommitted work was overwritten in ${files}. To get it back: ${command} FILE`,
    inIndex && `What the user had staged was overwritten in ${inIndex}. To get it back: ${command} FILE --staged`,
    gone && `Uncommitted files that were too large to keep have changed, and cannot be restored: ${gone}.`,
    later && `Written after the agent had finished, and so left out of the files: ${later}.`,
    others && `Also at work in this checkout, so some of these changes may be theirs: ${others}.`,
    changes?.isApproximate &&
      "A round was not seen to begin or end, so the agent's changes are not told exactly from the user's.",
  ]
}

function heldWarning(taskId: string, obstacle: Obstacle): string {
  if (obstacle === 'unrecognised')
    return `The task has not been typed, since this agent's screen cannot be checked. Once its editor is ready and empty, the user gives the go-ahead in the app, or with: dsh-companion agents send ${taskId}`
  const cleared = obstacle === 'dialog' ? 'the dialog is answered' : "the text in the agent's editor is sent or cleared"
  return `The task is sent once ${cleared}, by the app or the next agents command.`
}

function diffPart(fleet: Fleet, task: Task, { changes }: TaskDetail): object | undefined {
  if (!changes) return undefined
  const patch = patchPath(fleet, task)
  const paths = (test: (file: FileDiff) => boolean): string[] => pathsOf(changes.files.filter(test))
  return {
    baselineHead: task.baseline?.head,
    stat: changes.files.map(statLine).join('\n'),
    files: paths(isAgents),
    untracked: changes.files.filter((file) => file.untracked && isAgents(file)).map(({ path }) => path),
    dirtyAtStart: changes.dirtyAtStart ?? paths(({ dirtyAtStart }) => dirtyAtStart),
    overwritten: changes.overwritten ?? [],
    patchPath: patch,
    patchBytes: statsOf(patch)?.size ?? 0,
    truncated: changes.truncated,
  }
}

/** The output is that of the user's own command, which may print their secrets. */
function runPart<T extends RunView>(run: T, path: string): T & { outputPath: string } {
  return { ...run, line: run.line && maskSecrets(run.line), outputPath: path }
}

/** On the task's machine. */
async function sessionPathOf(fleet: Fleet, { kind, session, machine }: Task): Promise<string | undefined> {
  return session && kindOf(kind).locateTranscript(session, fleet.machine(machine))
}

export async function agentResult(fleet: Fleet, task: Task) {
  const { taskId, role, kind, name, paneId, tabId, workspaceId, model, thinking, machine, state } = task
  const { createdAt, promptedAt, queuedMs } = task
  const { at: settledAt, summary, problem: ours } = task.ending ?? {}
  const detail = await taskDetail(fleet, task)
  const agent = (await fleet.paneOf(task).catch(() => undefined))?.agent
  const standing = await standingOf(fleet, task).catch((error: unknown): Standing => ({ problem: toProblem(error) }))
  const status = isBusy(task) ? 'running' : statusOf(task)
  const result = detail.result?.isEarlier ? undefined : detail.result
  const tail = status === 'blocked' ? ((agent && (await screenOf(fleet, machine, agent.pane_id))) ?? '') : undefined
  const changed = pathsOf(detail.changes?.files.filter(isAgents) ?? [])
  const declared =
    result?.meta.files
      ?.split(',')
      .map((path) => path.trim())
      .filter((path) => path !== '' && path !== 'none') ?? []
  const hasFailed = isUnfinished(status) || state.phase === 'suspended'
  const failure = state.phase === 'unconfirmed' ? problem('agent-stalled') : hasFailed ? problemOf(task) : undefined
  const warnings = [
    ...changeWarnings(task, detail),
    role === 'reviewer' && changed.length > 0 && 'The folder changed while the reviewer ran.',
    detail.result?.isEarlier && 'result.md is from an earlier round, and was left out.',
    state.phase === 'unsent' && state.obstacle && heldWarning(taskId, state.obstacle),
    task.awaited && 'A follow-up has been typed that the transcript does not hold yet.',
    task.ticket && 'It waits in the queue for a free slot.',
    !failure && !isBusy(task) && ours?.message,
    state.phase === 'closed' && state.wasUnfinished && 'It did not read completed when it was closed.',
    standing.isOnlyTests && 'The check passed, but only tests were changed.',
    (detail.problem ?? standing.problem)?.message,
  ]
  return {
    schemaVersion: 1,
    taskId,
    status,
    role,
    summary: (isBusy(task) ? undefined : summary) ?? (task.ticket ? 'queued' : status),
    nextAction: failure ? 'inspect' : (NEXT_ACTIONS[status] ?? 'none'),
    agent: { kind, name, paneId, tabId, workspaceId, model, thinking, machine },
    herdrStatus: agent?.agent_status,
    sessionPath: await sessionPathOf(fleet, task).catch(() => undefined),
    title: task.title,
    attempt: task.attempt,
    worktree: task.worktree,
    setUp: task.setUp && runPart(runView(task.commands?.setUp ?? '', task.setUp), outputPath(fleet, task, 'setUp')),
    check: standing.check && runPart(standing.check, outputPath(fleet, task, 'check')),
    merge: standing.merge,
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
    // dsh-herdr has one code for every failure.
    error: failure && {
      code: status === 'failed' ? 'AGENT_FAILED' : failure.code,
      message: failure.message,
      fix: failure.fix,
    },
    warnings: warnings.flatMap((warning) => warning || []),
    timing: {
      createdAt,
      elapsedMs: (settledAt ?? Date.now()) - createdAt,
      promptedAt,
      settledAt,
      queuedMs,
      workedMs: workedMsOf(task),
    },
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
