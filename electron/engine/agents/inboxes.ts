import { messageOf } from '#shared/errors.ts'
import { markedHead } from '#shared/text.ts'
import { parseInbox } from './agent-files.ts'
import { readText } from './machine.ts'
import type { Fleet } from './fleet.ts'
import { statusOf, type Task } from './task.ts'

async function linesOf(fleet: Fleet, task: Task): Promise<string[]> {
  const machine = fleet.machine(task.machine)
  return (await readText(machine, machine.join(task.artifactDir, 'inbox.ndjson')))?.text.split('\n') ?? []
}

/** The notes that agents have left since those that were last consumed, as dsh-herdr gives them. */
export async function takeFromInboxes(fleet: Fleet, tasks: Task[], limit: number, consume: boolean) {
  const messages = []
  const warnings: string[] = []
  let [remaining, malformed] = [0, 0]
  for (const task of tasks.toReversed()) {
    const { taskId, name, inboxOffset = 0 } = task
    const taskStatus = statusOf(task)
    // Notes of other tasks may have been consumed by now, and an error would lose them.
    const warn = (error: unknown): undefined => void warnings.push(`${name}: ${messageOf(error)}`)
    const lines = (await linesOf(fleet, task).catch(warn)) ?? []
    const unread = lines.map((line, index) => ({ line, index, note: parseInbox(line, 'agent')[0] })).slice(inboxOffset)
    const notes = unread.flatMap(({ index, note }) => (note ? { ...note, index } : []))
    const taken = notes.slice(0, limit - messages.length)
    // A last line without its end may still be being written.
    malformed += unread.slice(0, -1).filter(({ line, note }) => !note && line.trim() !== '').length
    remaining += notes.length - taken.length

    const isClaimed = (): Promise<boolean> =>
      fleet.state.edit((edit) => {
        const now = edit.tasks.find((other) => other.taskId === taskId)
        return (
          now !== undefined &&
          (now.inboxOffset ?? 0) === inboxOffset &&
          Boolean(edit.put({ ...now, inboxOffset: taken.at(-1)!.index + 1 }))
        )
      })
    if (taken.length === 0 || (consume && !(await isClaimed().catch(warn)))) continue
    for (const { index, type, text, time } of taken) {
      const ts = Number.isNaN(time) ? undefined : new Date(time).toISOString()
      messages.push({
        index,
        taskId,
        name,
        taskStatus,
        ts,
        type,
        text: markedHead(text, fleet.settings.maxResultChars),
      })
    }
  }
  return { messages, remaining, malformed, warnings }
}
