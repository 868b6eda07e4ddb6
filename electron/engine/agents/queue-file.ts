import { z } from 'zod'
import { MESSAGE_KINDS } from '#shared/agents.ts'
import { fields } from '../json.ts'
import { decodeTask, encodeTask, OWNER } from './stored-task.ts'
import type { Task } from './task.ts'

/**
 * What waits for a slot is kept beside `state.json`, under its lock. It is not in that file, because dsh-herdr and
 * earlier versions of the plugin would fail a task there that no process is starting.
 */

export const QUEUE_VERSION = 1

const FOLLOW_UP = z.object({ text: z.string(), kind: z.enum(MESSAGE_KINDS).optional(), round: z.number().optional() })
const TICKET = z.object({
  id: z.string(),
  since: z.number(),
  work: z.discriminatedUnion('kind', [
    z.object({ kind: z.literal('start'), timeoutMs: z.number().optional(), isRetry: z.boolean().optional() }),
    z.object({ kind: z.literal('resume') }),
    z.object({ kind: z.literal('message'), followUp: FOLLOW_UP }),
  ]),
  caller: OWNER.optional(),
  sender: OWNER.optional(),
})

export const QUEUE = z.object({
  formatVersion: z.number().default(QUEUE_VERSION),
  /** By task id. `task` is the whole record of one that `state.json` does not have yet. */
  waiting: z.record(z.string(), z.object({ ticket: TICKET, task: z.looseObject({}).optional() })).default({}),
})

/** The content of both files. */
export interface Records {
  tasks: Record<string, unknown>
  waiting: z.infer<typeof QUEUE>['waiting']
}

export function queuePath(stateFile: string): string {
  return `${stateFile.replace(/\.json$/, '')}.companion-queue.json`
}

/** `state.json` is written first, and names the ticket that was used. So a crash between the two writes repeats nothing. */
export function withoutUsed({ tasks, waiting }: Records): Records['waiting'] {
  return Object.fromEntries(
    Object.entries(waiting).filter(([taskId, { ticket, task }]) =>
      task ? !(taskId in tasks) : fields(tasks[taskId]).usedTicket !== ticket.id,
    ),
  )
}

export function tasksIn(records: Records): Task[] {
  const waiting = withoutUsed(records)
  const unstarted = Object.values(waiting).flatMap(({ task }) => decodeTask(task) ?? [])
  return [
    ...Object.values(records.tasks).flatMap((record) => decodeTask(record) ?? []),
    ...unstarted.map((task): Task => ({ ...task, state: { phase: 'unstarted' } })),
  ].map((task) => (waiting[task.taskId] ? { ...task, ticket: waiting[task.taskId]!.ticket } : task))
}

export function putTask({ tasks, waiting }: Records, { ticket, ...task }: Task): void {
  const { taskId } = task
  if (ticket && task.state.phase === 'unstarted') {
    waiting[taskId] = { ticket, task: { ...encodeTask(task) } }
    return
  }
  const earlier = tasks[taskId] as object | undefined
  const usedTicket = ticket ? undefined : (waiting[taskId]?.ticket.id ?? fields(earlier).usedTicket)
  tasks[taskId] = { ...encodeTask(task, earlier), usedTicket }
  if (ticket) waiting[taskId] = { ticket }
  else delete waiting[taskId]
}
