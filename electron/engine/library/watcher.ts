import { watch, type FSWatcher } from 'node:fs'
import { join } from 'node:path'
import { toProblem, type Problem } from '#shared/errors.ts'
import { fileOf } from '#shared/keys.ts'
import { fileHolding, isStored } from '../log/databases.ts'
import { pathOf } from './discovery.ts'
import type { Library } from './library.ts'

/** Systems allow few watches, so only the newest sessions get one. A sweep notices everything else. */
const WATCHED_SESSIONS = 200
const WATCHED_BRANCHES = 1000
const GATHER_MS = 200
const TASKS_MS = 2000
const RECHECK_MS = 1000
/** After a failure, such as a full disk, the next try waits longer by this many times what the last one cost. */
const RETRY_FACTOR = 10
/** Sweeps are spaced to take a small share of one core. */
const SWEEP = { minMs: 5000, maxMs: 120_000, restFactor: 400 }

/** Keeps a library current in the background, for as long as its thread lives. */
export class Watcher {
  /** Why the last update failed, such as a full disk. */
  problem: Problem | undefined
  readonly #library: Library
  readonly #watches = new Map<string, FSWatcher>()
  readonly #changed = new Set<string>()
  #isGathering = false
  #nextSweep: NodeJS.Timeout | undefined
  #recheck: NodeJS.Timeout | undefined
  #updating: Promise<void> | undefined
  #again = false

  constructor(library: Library) {
    this.#library = library
    setInterval(() => void this.#askTasks(), TASKS_MS).unref()
  }

  async sweep(): Promise<void> {
    const startedAt = performance.now()
    await this.#library.scan()
    const restMs = Math.min(SWEEP.maxMs, Math.max(SWEEP.minMs, (performance.now() - startedAt) * SWEEP.restFactor))
    clearTimeout(this.#nextSweep)
    this.#nextSweep = setTimeout(() => void this.sweep(), restMs)
    this.#renewWatches()
    void this.update()
  }

  /** Notes that a file, or something in a folder, has changed. */
  touch(folder: string): void {
    this.#changed.add(folder)
    if (this.#isGathering) return
    this.#isGathering = true
    setTimeout(() => void this.#rescan(), GATHER_MS)
  }

  /** Resolves once an update that started after this call has ended. */
  update(): Promise<void> {
    this.#again = true
    return (this.#updating ??= this.#run())
  }

  async #askTasks(): Promise<void> {
    for (const path of await this.#library.askTasks()) this.touch(path)
  }

  async #rescan(): Promise<void> {
    const folders = [...this.#changed]
    this.#changed.clear()
    await this.#library.scan(folders)
    this.#isGathering = false
    for (const folder of this.#changed) this.touch(folder)
    this.#renewWatches()
    void this.update()
  }

  async #run(): Promise<void> {
    let startedAt: number
    do {
      this.#again = false
      startedAt = performance.now()
      this.problem = await this.#library.update().then(() => undefined, toProblem)
    } while (this.#again)
    this.#updating = undefined
    clearTimeout(this.#recheck)
    const restMs = RECHECK_MS + (this.problem ? (performance.now() - startedAt) * RETRY_FACTOR : 0)
    if (this.problem || this.#library.isBehind) this.#recheck = setTimeout(() => void this.update(), restMs)
  }

  #renewWatches(): void {
    const { found, branches, forks } = this.#library
    // A database in a watched folder has that folder's watch for all its sessions.
    const newest = [...found.values()]
      .filter(({ origin, source }) => origin.kind !== 'transcript' || !isStored(source.path))
      .toSorted((a, b) => b.modifiedMs - a.modifiedMs)
      .slice(0, WATCHED_SESSIONS)
    const wanted = new Set([
      forks.folder,
      ...branches.values().take(WATCHED_BRANCHES),
      ...newest.flatMap(({ key }) => pathOf(key) ?? []),
    ])
    // A task's transcript is watched by itself, since the folder that it is in may not be ours to look at.
    const files = new Set(newest.map(({ key }) => fileOf(key)))
    for (const folder of this.#watches.keys()) if (!wanted.has(folder)) this.#unwatch(folder)
    for (const folder of wanted) if (!this.#watches.has(folder)) this.#watch(folder, files.has(folder))
  }

  #watch(folder: string, isFile: boolean): void {
    try {
      // In a project's folder only the session that is named needs a look, not its thousand neighbours.
      // What is written to a database goes to the log beside it.
      const watcher = watch(isStored(folder) ? `${fileHolding(folder)}-wal` : folder, (_event, name) =>
        this.touch(
          !isFile && name && !name.startsWith('session.') ? join(folder, name.replace(/(?<=\.db)-wal$/, '')) : folder,
        ),
      )
      this.#watches.set(
        folder,
        watcher.on('error', () => this.#unwatch(folder)),
      )
    } catch {
      // The folder is gone, or the system has no watches left. The sweep covers both.
    }
  }

  #unwatch(folder: string): void {
    this.#watches.get(folder)?.close()
    this.#watches.delete(folder)
  }
}
