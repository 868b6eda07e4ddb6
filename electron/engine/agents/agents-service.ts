import { once } from 'node:events'
import spawnProgram from 'cross-spawn'
import type { AgentsApi } from '#shared/calls/agents.ts'
import type { ReviewApi } from '#shared/calls/review.ts'
import type { Served } from '#shared/api.ts'
import type { AppEvent } from '#shared/events.ts'
import { fail, messageOf } from '#shared/errors.ts'
import { fileKey } from '#shared/keys.ts'
import type { Settings } from '#shared/settings.ts'
import { confirmPane, interrupt, markIdle, markSeen, message, sendWaiting } from './actions.ts'
import { deleteOldSnapshots } from './changes/expiry.ts'
import { restore } from './changes/restore.ts'
import { close, worktreeLoss } from './close.ts'
import { changeCommands } from './commands/change.ts'
import { askForCheck, stopCommand } from './commands/check.ts'
import { projectAt, saveCommands } from './commands/projects.ts'
import { outputOf } from './commands/runs.ts'
import { readDialog, sendKeys } from './dialog.ts'
import { foreignId } from './fleet-view.ts'
import { FleetWatch } from './fleet-watch.ts'
import { findProgram } from './herdr/locate.ts'
import { readAliases } from './models.ts'
import { Panes } from './panes.ts'
import { Fleet } from './fleet.ts'
import { serveReview } from './review/review-service.ts'
import { resume, spawnAttempts, startAgain, type Starting } from './spawn.ts'
import { Standings } from './standing.ts'
import { taskDetail } from './task-detail.ts'
import { TranscriptCopier } from './task-transcripts.ts'
import { sourceFolder, statusOf, type Task } from './task.ts'
import { transcriptOf } from './transcripts.ts'
import { leaveQueue } from './turns.ts'

const BY_USER = { staysQueued: true }

export interface Agents {
  api: Served<AgentsApi & ReviewApi>
  fleet: Fleet
}

export function serveAgents(settings: () => Settings, emit: (event: AppEvent) => void): Agents {
  const fleet: Fleet = new Fleet(settings, () => watch.wakeAll())
  const watch = new FleetWatch(fleet, emit)
  const panes = new Panes(fleet, watch.byMachine)
  const standings = new Standings(fleet)
  const onTask =
    <A extends unknown[], R>(act: (fleet: Fleet, task: Task, ...rest: A) => Promise<R>) =>
    async (id: string, ...rest: A): Promise<R> =>
      act(fleet, await fleet.task(id), ...rest)
  watch.wakeAll()
  new TranscriptCopier(fleet).start()
  // A state file that cannot be read is reported by the watch.
  deleteOldSnapshots(fleet).catch(() => {})

  /** The window gets the id at once. A start that then fails says so on the task's record. */
  function inBackground({ task, started }: Starting): string {
    started.catch(() => {})
    return task.taskId
  }

  async function localFolder(id: string): Promise<string> {
    const task = await fleet.task(id)
    const machine = fleet.machine(task.machine)
    return (machine.isHere ? await machine.realFolder(task.cwd) : undefined) ?? fail('bad-folder', { name: task.cwd })
  }

  const api: Served<AgentsApi> = {
    fleet: () => watch.view,
    refreshFleet: () => watch.wakeAll(),
    modelAliases: async () => [...(await readAliases(settings())).keys()],
    project: (folder, machine) => projectAt(fleet, folder, machine ?? undefined),
    async spawnAgents(request, choices, commands) {
      const all = await spawnAttempts(fleet, request, choices, { ...BY_USER, commands })
      const ids = all.map(inBackground)
      if (Object.keys(commands).length > 0) saveCommands(fleet, request.machine, sourceFolder(all[0]!.task), commands)
      return ids
    },
    standing: onTask((_fleet, task) => standings.of(task)),
    commandOutput: onTask(outputOf),
    changeCommands: onTask(changeCommands),
    runCheck: onTask(askForCheck),
    stopCommand: async (id) => {
      await onTask(stopCommand)(id)
    },
    resumeTask: async (id) => void inBackground(await resume(fleet, id, BY_USER)),
    startAgain: async (id) => void inBackground(await onTask(startAgain)(id, BY_USER)),
    leaveQueue: onTask(leaveQueue),
    worktreeLoss: onTask(worktreeLoss),
    task: onTask(async (_site, task) => ({ ...(await taskDetail(fleet, task)), status: statusOf(task) })),
    async restoreFile(id, request) {
      await onTask(restore)(id, [request])
    },
    followUp: async (id, followUp, goAhead) => {
      await onTask(message)(id, followUp, { ...BY_USER, goAhead })
    },
    sendWaiting: async (id) => {
      await onTask(sendWaiting)(id)
    },
    dialog: onTask(readDialog),
    sendKeys: onTask(sendKeys),
    interruptTask: async (id) => {
      await onTask(interrupt)(id)
    },
    markIdle: onTask(markIdle),
    confirmPane: onTask(confirmPane),
    closeTask: async (id, options) => {
      await onTask(close)(id, options)
    },
    markSeen: onTask(markSeen),
    transcriptKey: async (id) => fileKey(await onTask(transcriptOf)(id)),
    taskFolder: localFolder,
    async openInEditor(id) {
      const { editorCommand, editorArgs } = settings()
      const program = (editorCommand && findProgram(editorCommand)) || fail('no-editor', { detail: editorCommand })
      const editor = spawnProgram(program, [...editorArgs, await localFolder(id)], { detached: true, stdio: 'ignore' })
      editor.unref()
      await once(editor, 'spawn').catch((error: unknown) => fail('no-editor', { detail: messageOf(error) }))
    },

    async openPane(id, mode, signal) {
      const control = mode !== 'observe'
      const task = (await fleet.state.tasks()).find(({ taskId }) => taskId === id)
      if (task) {
        const pane = (await fleet.paneOf(task)) ?? fail('pane-gone')
        return control && pane.claim !== 'ours'
          ? fail('unconfirmed-pane', { name: pane.pane_id })
          : panes.open(pane, task.machine, mode, signal)
      }
      for (const [machine, seen] of watch.byMachine) {
        const agent = 'agents' in seen ? seen.agents.find((other) => foreignId(machine, other) === id) : undefined
        if (agent) return control ? fail('not-ours') : panes.open(agent, machine, mode, signal)
      }
      fail('pane-gone')
    },
    paneFrames: (streamId) => panes.take(streamId),
    paneInput: (streamId, input) => panes.input(streamId, input),
  }
  return { api: { ...api, ...serveReview(fleet) }, fleet }
}
