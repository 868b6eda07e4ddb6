import { appendFileSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { z } from 'zod'
import { AppError, fail, messageOf, problem, toProblem, type Problem } from '#shared/errors.ts'
import { fields, number, parseJson } from '../json.ts'
import { readRegularFile, savePrivately, statsOf } from '../places.ts'
import { replaceFile, whenReleased } from '../replace-file.ts'
import { putTask, QUEUE, QUEUE_VERSION, queuePath, tasksIn, withoutUsed } from './queue-file.ts'
import type { Task } from './task.ts'
import { TranscriptList, withCurrent, type Conversation } from './transcript-list.ts'

const SCHEMA_VERSION = 1
/** dsh-herdr's lock protocol, which every writer of the file must follow. */
const LOCK = { staleMs: 15_000, retryMs: 25, giveUpMs: 3000 }
const AUDIT_BYTES = 5 * 1024 * 1024

const STATE = z.looseObject({
  schemaVersion: z.number().default(SCHEMA_VERSION),
  tasks: z.record(z.string(), z.unknown()).default({}),
  workspaces: z
    .record(z.string(), z.looseObject({ workspaceId: z.string(), label: z.string().optional() }))
    .default({}),
})
type Stored = z.infer<typeof STATE>

/** The file's content during a change. A record that we cannot read is not offered, and stays as it is. */
export interface Edit {
  tasks: Task[]
  workspaces: Stored['workspaces']
  put(task: Task): Task
  drop(taskId: string): void
}

function stampOf(path: string): string {
  const stats = statsOf(path)
  return [path, stats?.ino, stats?.size, stats?.mtimeMs].join()
}

/** Undefined if it is damaged. A file that cannot be read at all is not known to be damaged, and is an error. */
function read<T>(path: string, schema: z.ZodType<T>, [field, version]: [string, number]): T | undefined {
  let value: unknown
  try {
    value = parseJson(new TextDecoder().decode(readRegularFile(path)))
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return schema.parse({})
    throw unusable(path, error)
  }
  const stored = schema.safeParse(value).data
  return !stored && (number(fields(value)[field]) ?? 0) > version ? fail('newer-data', { name: path }) : stored
}

function readState(path: string): Stored | undefined {
  return read(path, STATE, ['schemaVersion', SCHEMA_VERSION])
}

/** What a newer version has queued is left to it. */
function readQueue(path: string): z.infer<typeof QUEUE> | undefined {
  const version = read(path, QUEUE.pick({ formatVersion: true }), ['formatVersion', QUEUE_VERSION])?.formatVersion
  return version !== undefined && version > QUEUE_VERSION
    ? { formatVersion: version, waiting: {} }
    : read(path, QUEUE, ['formatVersion', QUEUE_VERSION])
}

function newestFirst(tasks: Task[]): Task[] {
  return tasks.toSorted((a, b) => b.createdAt - a.createdAt)
}

/** `state.json` and `audit.ndjson`, shared with dsh-herdr, and our queue beside them. */
export class StateFile {
  /** Set once a damaged file has been kept aside. */
  notice: Problem | undefined
  readonly #paths: () => { stateFile: string; auditFile: string }
  readonly #onChange: () => void
  readonly #transcripts = new TranscriptList(() => join(dirname(this.#paths().stateFile), 'transcripts.ndjson'))
  #cache: { stamp: string; tasks: Task[] } | undefined

  constructor(paths: () => { stateFile: string; auditFile: string }, onChange: () => void) {
    this.#paths = paths
    this.#onChange = onChange
  }

  /** Newest first. Readers take no lock. */
  async tasks(): Promise<Task[]> {
    return this.#peek() ?? newestFirst(await this.edit((edit) => edit.tasks))
  }

  /** Every conversation that a task has had, and what kept some from being known. It leaves a damaged file where it is. */
  conversations(): { conversations: Conversation[]; problem?: Problem } {
    let trouble: Problem | undefined
    const orNone = <T>(path: string, get: () => T[] | undefined): T[] => {
      try {
        return get() ?? fail('state-unusable', { name: path, detail: 'it is damaged' })
      } catch (error) {
        trouble = toProblem(error instanceof AppError ? error : unusable(path, error))
        return []
      }
    }
    const tasks = orNone(this.#paths().stateFile, () => this.#peek())
    const listed = orNone(this.#transcripts.path(), () => this.#transcripts.all())
    return { conversations: withCurrent(listed, tasks), problem: trouble }
  }

  /** Undefined if the file is damaged. */
  #peek(): Task[] | undefined {
    const path = this.#paths().stateFile
    const stamp = stampOf(queuePath(path)) + stampOf(path)
    if (this.#cache?.stamp === stamp) return this.#cache.tasks
    // A task that starts is written to the state before it leaves the queue, so in this order it is never missed.
    const queue = readQueue(queuePath(path))
    const stored = readState(path)
    this.#cache = stored && queue && { stamp, tasks: newestFirst(tasksIn({ ...stored, ...queue })) }
    return this.#cache?.tasks
  }

  /** Reads the file afresh under its lock, and writes it if `change` changed anything. */
  async edit<T>(change: (edit: Edit) => T): Promise<T> {
    const path = this.#paths().stateFile
    await this.#lock(path)
    try {
      const queueFile = queuePath(path)
      const stored = readState(path) ?? this.#keepAside(path, STATE)
      const queue = readQueue(queueFile) ?? this.#keepAside(queueFile, QUEUE)
      const before = { state: JSON.stringify(stored), queue: JSON.stringify(queue.waiting) }
      const records = { tasks: stored.tasks, waiting: withoutUsed({ ...stored, ...queue }) }
      const tasks = tasksIn(records)
      const known = [...tasks]
      const result = change({
        tasks,
        workspaces: stored.workspaces,
        put(task) {
          // Two changes in one millisecond must still differ, since `patch` tells them apart by this.
          const changed = { ...task, updatedAt: Math.max(Date.now(), task.updatedAt + 1) }
          putTask(records, changed)
          known.push(changed)
          return changed
        },
        drop: (taskId) => {
          delete records.tasks[taskId]
          delete records.waiting[taskId]
        },
      })
      const isStateChanged = JSON.stringify(stored) !== before.state
      const isQueueChanged = JSON.stringify(records.waiting) !== before.queue
      if (!isStateChanged && !isQueueChanged) return result
      if (stored.schemaVersion > SCHEMA_VERSION) fail('newer-data', { name: path })
      if (isQueueChanged && queue.formatVersion > QUEUE_VERSION) fail('newer-data', { name: queueFile })
      this.#transcripts.add(known)
      if (isStateChanged) replaceFile(path, `${JSON.stringify(stored, null, 2)}\n`)
      if (isQueueChanged) savePrivately(queueFile, { ...queue, waiting: records.waiting })
      this.#cache = undefined
      this.#onChange()
      return result
    } catch (error) {
      throw error instanceof AppError ? error : unusable(path, error)
    } finally {
      rmSync(`${path}.lock`, { force: true })
    }
  }

  /** Changes the task as it is now. With `ifUnchanged`, it does nothing if somebody else has since it was read. */
  patch(
    task: Task,
    change: Partial<Task> | ((now: Task) => Partial<Task>),
    { ifUnchanged = false } = {},
  ): Promise<Task | undefined> {
    return this.edit((edit) => {
      const now = edit.tasks.find(({ taskId }) => taskId === task.taskId)
      if (!now || (ifUnchanged && now.updatedAt !== task.updatedAt)) return undefined
      return edit.put({ ...now, ...(typeof change === 'function' ? change(now) : change) })
    })
  }

  audit(event: string, details: object): void {
    const path = this.#paths().auditFile
    try {
      if ((statsOf(path)?.size ?? 0) >= AUDIT_BYTES) renameSync(path, `${path}.1`)
      appendFileSync(path, `${JSON.stringify({ ts: new Date().toISOString(), event, ...details })}\n`)
    } catch {
      // Nothing reads the audit log, so work does not stop for it.
    }
  }

  #keepAside<T>(path: string, schema: z.ZodType<T>): T {
    const name = `${path}.corrupt-${Date.now()}`
    whenReleased(() => renameSync(path, name))
    this.notice = problem('state-kept-aside', { name })
    return schema.parse({})
  }

  async #lock(path: string): Promise<void> {
    const lock = `${path}.lock`
    for (const until = Date.now() + LOCK.giveUpMs; Date.now() < until; await setTimeout(LOCK.retryMs)) {
      try {
        mkdirSync(dirname(path), { recursive: true, mode: 0o700 })
        return writeFileSync(lock, JSON.stringify({ pid: process.pid, ts: Date.now() }), { flag: 'wx' })
      } catch (error) {
        if (!statsOf(dirname(path))?.isDirectory() || (error as NodeJS.ErrnoException).code !== 'EEXIST')
          throw unusable(path, error)
        if (Date.now() - (statsOf(lock)?.mtimeMs ?? Infinity) > LOCK.staleMs) rmSync(lock, { force: true })
      }
    }
    throw unusable(path, 'another program holds its lock')
  }
}

function unusable(path: string, error: unknown): AppError {
  return new AppError(problem('state-unusable', { name: path, detail: messageOf(error) }))
}
