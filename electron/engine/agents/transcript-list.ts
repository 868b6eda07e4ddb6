import { appendFileSync } from 'node:fs'
import { z } from 'zod'
import { parseJson } from '../json.ts'
import { readRegularFile, statsOf } from '../places.ts'
import type { Task } from './task.ts'

const LINE = z.object({
  formatVersion: z.literal(1),
  taskId: z.string().regex(/^[\w-]+$/),
  name: z.string(),
  kind: z.string(),
  machine: z.string().optional(),
  /** The repository of a task in a worktree. */
  repo: z.string().optional(),
  session: z.object({ kind: z.enum(['path', 'id']), value: z.string() }),
})

/** A conversation that a task's agent had, with what the library says about the task. */
export type Conversation = z.infer<typeof LINE> & { isCurrent?: boolean }

function conversationsOf(tasks: Task[]): Conversation[] {
  return tasks.flatMap(({ taskId, name, kind, machine, worktree, session }) =>
    session
      ? {
          formatVersion: 1,
          taskId,
          name,
          kind,
          machine,
          repo: worktree?.repo,
          session: { kind: session.kind, value: session.value },
        }
      : [],
  )
}

function nameOf({ taskId, session }: Conversation): string {
  return `${taskId} ${session.value}`
}

/**
 * `transcripts.ndjson`: every conversation that a task has had. `state.json` names only a task's latest, and none once
 * the task is pruned. Lines are only added, under that file's lock.
 */
export class TranscriptList {
  readonly path: () => string
  #cache: { stamp: string; lines: Map<string, Conversation> } | undefined

  constructor(path: () => string) {
    this.path = path
  }

  all(): Conversation[] {
    return [...this.#read().values()]
  }

  add(tasks: Task[]): void {
    const lines = this.#read()
    const added = [...byName(conversationsOf(tasks))].flatMap(([name, conversation]) =>
      lines.has(name) ? [] : conversation,
    )
    // The first line feed ends a line that a crash may have cut short.
    const text = added.map((conversation) => `\n${JSON.stringify(conversation)}`).join('')
    if (text !== '') appendFileSync(this.path(), text, { mode: 0o600 })
  }

  #read(): Map<string, Conversation> {
    const path = this.path()
    const stats = statsOf(path)
    const stamp = [path, stats?.ino, stats?.size, stats?.mtimeMs].join()
    if (this.#cache?.stamp !== stamp) {
      const lines = stats ? String(readRegularFile(path)).split('\n') : []
      this.#cache = { stamp, lines: byName(lines.flatMap((line) => LINE.safeParse(parseJson(line)).data ?? [])) }
    }
    return this.#cache.lines
  }
}

function byName(conversations: Conversation[]): Map<string, Conversation> {
  return new Map(conversations.map((conversation) => [nameOf(conversation), conversation]))
}

/** Adds the current conversations of `tasks`, which come newest first. Of two with one transcript, the later stands for it. */
export function withCurrent(listed: Conversation[], tasks: Task[]): Conversation[] {
  const current = byName(conversationsOf(tasks).toReversed())
  const earlier = listed.filter((conversation) => !current.has(nameOf(conversation)))
  return [...earlier, ...current.values().map((conversation) => ({ ...conversation, isCurrent: true }))]
}
