import { hash } from 'node:crypto'
import { constants, copyFile, open, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { fail } from '#shared/errors.ts'
import { privateFolder, statsOf } from '../places.ts'
import { replaceFile } from '../replace-file.ts'
import { kindOf } from './kinds/kinds.ts'
import type { Machine } from './machine.ts'
import type { Fleet } from './fleet.ts'
import type { Task } from './task.ts'

const STEP_BYTES = 16 * 1024 * 1024

const copying = new Map<string, Promise<string>>()

/** Whether its session is one that leaves a transcript which we can read. */
export function hasTranscript({ kind, session }: Pick<Task, 'kind' | 'session'>): boolean {
  return session !== undefined && (session.kind === 'path' || kindOf(kind).sessionsSince !== undefined)
}

export interface Transcript {
  size: number
  modifiedMs: number
  read: (from: number, length: number) => Promise<Buffer>
}

/** A task's transcript on the task's machine, once there is one. */
export async function findTranscript(
  machine: Machine,
  { kind, session }: Pick<Task, 'kind' | 'session'>,
): Promise<Transcript | undefined> {
  if (!session) return undefined
  const { locateTranscript, makeTranscript } = kindOf(kind)
  if (makeTranscript) {
    const { text, modifiedMs = 0 } = (await makeTranscript(session, machine)) ?? {}
    return (
      text && {
        size: text.length,
        modifiedMs,
        read: (from, length) => Promise.resolve(text.subarray(from, from + length)),
      }
    )
  }
  const path = await locateTranscript(session, machine)
  const stats = path === undefined ? undefined : await machine.stat(path)
  return stats && { ...stats, read: (from, length) => machine.read(path!, from, length) }
}

/** A path here from which a task's transcript can be read. One on another machine is copied, and added to as it grows. */
export async function transcriptOf(fleet: Fleet, task: Task, { mustReach = false } = {}): Promise<string> {
  const name = `${task.taskId} ${task.session?.value}`
  const pending = copying.get(name) ?? bringHere(fleet, task).finally(() => copying.delete(name))
  copying.set(name, pending)
  try {
    return await pending
  } catch (error) {
    // With the machine out of reach or the original gone, what was copied earlier still reads.
    const copy = copyPathOf(fleet, task)
    if (mustReach || !statsOf(copy)?.size) throw error
    return copy
  }
}

/** Not in the task's folder, which may be pruned with the task. */
export function copyPathOf(fleet: Fleet, { taskId, session }: Pick<Task, 'taskId' | 'session'>): string {
  const digest = hash('sha256', session?.value ?? '').slice(0, 8)
  return join(dirname(fleet.path('stateFile')), 'transcripts', `${taskId}-${digest}.jsonl`)
}

async function bringHere(fleet: Fleet, task: Task): Promise<string> {
  const machine = fleet.machine(task.machine)
  const { locateTranscript, makeTranscript } = kindOf(task.kind)
  if (machine.isHere) return (task.session && (await locateTranscript(task.session, machine))) ?? fail('no-transcript')
  const copy = copyPathOf(fleet, task)
  privateFolder(dirname(copy))
  // Where version 0.1.0 kept it.
  const earlier = join(fleet.localFolder(task), 'transcript.jsonl')
  if (!statsOf(copy) && statsOf(earlier)) await copyFile(earlier, copy).then(() => rm(earlier))
  const have = statsOf(copy)?.size ?? 0
  const { size, read } = (await findTranscript(machine, task)) ?? fail('no-transcript')
  // Lines that are made anew can change anywhere.
  if (makeTranscript) {
    const text = await read(0, size)
    if (have !== size) replaceFile(copy, String(text))
    return copy
  }
  // Bytes are written at their place, not appended, since another process may be copying the same ones.
  if (size < have) await rm(copy, { force: true })
  for (let start = size < have ? 0 : have; start < size; start += STEP_BYTES) {
    const bytes = await read(start, STEP_BYTES)
    const file = await open(copy, constants.O_WRONLY | constants.O_CREAT, 0o600)
    await pipeline([bytes], file.createWriteStream({ start }))
  }
  return copy
}
