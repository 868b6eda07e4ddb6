import type { ProjectCommands } from '#shared/attempts.ts'
import { fail } from '#shared/errors.ts'
import { until } from '../../until.ts'
import type { Fleet } from '../fleet.ts'
import { attemptsWith } from '../spawn.ts'
import { canStartAgain, nameOf, sourceFolder, type Task } from '../task.ts'
import { commandsFor, saveCommands } from './projects.ts'
import { isLive } from './runs.ts'

const STOP_MS = 15_000

/** What the old commands gave is dropped, so that it is never shown beside the new. */
function changed(task: Task, { check, ...forWorktree }: ProjectCommands): Partial<Task> {
  const isToStart = canStartAgain(task) || task.state.phase === 'unstarted'
  const commands = { ...task.commands, ...(isToStart && forWorktree), check }
  const setUp = commands.setUp === task.commands?.setUp ? task.setUp : undefined
  if (check === task.commands?.check) return { commands, setUp }
  // The next run must still know which files the last one left behind.
  const { startedAt = 0, round = 0, made = [] } = task.check ?? {}
  const kept = made.length > 0 ? ({ startedAt, round, made, outcome: 'cancelled' } as const) : undefined
  return { commands, setUp, check: kept, isCheckAsked: check !== undefined || undefined }
}

/** Gives a task, its other attempts and its folder new commands. A check that is replaced while it runs is stopped first. */
export async function changeCommands(fleet: Fleet, task: Task, given: ProjectCommands): Promise<void> {
  const folder = sourceFolder(task)
  const commands = commandsFor(fleet, task.machine, folder, given)
  saveCommands(fleet, task.machine, folder, given)
  const open = attemptsWith(task, await fleet.state.tasks()).filter(({ state }) => state.phase !== 'closed')
  for (const one of open) {
    const tryOnce = async (): Promise<true | undefined> => {
      let isInTheWay = false
      await fleet.state.patch(one, (now) => {
        isInTheWay = isLive(now.check) && now.commands?.check !== commands.check
        return isInTheWay ? { check: { ...now.check!, isStopAsked: true } } : changed(now, commands)
      })
      return isInTheWay ? undefined : true
    }
    if (!(await until(tryOnce, STOP_MS))) fail('agent-busy', { name: nameOf(one) })
  }
}
