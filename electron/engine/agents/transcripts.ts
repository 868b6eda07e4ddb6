import { appendFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { fail } from '#shared/errors.ts'
import { privateFolder, statsOf } from '../places.ts'
import { kindOf } from './kinds/kinds.ts'
import type { Machine } from './machine.ts'
import type { Fleet } from './fleet.ts'
import type { Task } from './task.ts'

const STEP_BYTES = 16 * 1024 * 1024

const copying = new Map<string, Promise<string>>()

/** A task's transcript on the task's machine, once there is one. */
export async function findTranscript(
  machine: Machine,
  { kind, session }: Task,
): Promise<{ path: string; size: number } | undefined> {
  const path = session && (await kindOf(kind).locateTranscript(session, machine))
  const stats = path === undefined ? undefined : await machine.stat(path)
  return stats && { path: path!, size: stats.size }
}

/** A path here from which a task's transcript can be read. One on another machine is copied, and added to as it grows. */
export function transcriptOf(fleet: Fleet, task: Task): Promise<string> {
  const { taskId } = task
  const pending = copying.get(taskId) ?? bringHere(fleet, task).finally(() => copying.delete(taskId))
  copying.set(taskId, pending)
  return pending
}

async function bringHere(fleet: Fleet, task: Task): Promise<string> {
  const machine = fleet.machine(task.machine)
  const path =
    (task.session && (await kindOf(task.kind).locateTranscript(task.session, machine))) ?? fail('no-transcript')
  if (machine.isHere) return path
  const copy = join(privateFolder(fleet.localFolder(task)), 'transcript.jsonl')
  const have = (): number => statsOf(copy)?.size ?? 0
  // With the machine out of reach, what was copied earlier still reads.
  const stats = await machine
    .stat(path)
    .catch((error: unknown) => (have() > 0 ? { size: have() } : Promise.reject(error)))
  if (!stats) fail('no-transcript')
  if (stats.size < have()) await writeFile(copy, '')
  for (let from = have(); from < stats.size; from += STEP_BYTES)
    await appendFile(copy, await machine.read(path, from, STEP_BYTES), { mode: 0o600 })
  return copy
}
