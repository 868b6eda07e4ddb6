import { hash } from 'node:crypto'
import { mkdirSync, readdirSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { messageOf, problem, type Problem } from '#shared/errors.ts'
import { parseJson } from '../json.ts'
import { readRegularFile, savePrivately, statsOf } from '../places.ts'

/**
 * From 0.2.2, DSH writes a fork that does not name its parent, so we note it for the forks that we make. Each has a
 * file of its own that is written once, so processes need no lock.
 */

const FORK_FORMAT = 1
const RECORD = z.object({ formatVersion: z.literal(FORK_FORMAT), forkId: z.string(), parentId: z.string() })
const NEWER = z.object({ formatVersion: z.int().gt(FORK_FORMAT) })
/** A file that is still being written has a longer name. */
const RECORD_NAME = /^[0-9a-f]{64}\.json$/

function forksFolder(dataFolder: string): string {
  return join(dataFolder, 'forks')
}

function recordPath(dataFolder: string, forkId: string): string {
  return join(forksFolder(dataFolder), `${hash('sha256', forkId)}.json`)
}

/** Whether we made this session as a fork. */
export function isRecordedFork(dataFolder: string, id: string): boolean {
  return statsOf(recordPath(dataFolder, id)) !== undefined
}

/** A fork has one parent for good, so a record that is there already stays. Fails with `not-saved`. */
export function recordFork(dataFolder: string, forkId: string, parentId: string): void {
  if (!isRecordedFork(dataFolder, forkId))
    savePrivately(recordPath(dataFolder, forkId), { formatVersion: FORK_FORMAT, forkId, parentId })
}

/** The recorded parents, as of the last `refresh`. */
export class Forks {
  readonly folder: string
  /** The parent's id, by the fork's. */
  readonly parentIds = new Map<string, string>()
  problems: Problem[] = []
  readonly #read = new Set<string>()

  constructor(dataFolder: string) {
    this.folder = forksFolder(dataFolder)
    try {
      // Only a folder that exists can be watched for the first record.
      mkdirSync(this.folder, { recursive: true, mode: 0o700 })
    } catch {
      // Whoever records a fork is told why.
    }
  }

  /** Reads the records that are new. */
  refresh(): void {
    this.problems = []
    this.#attempt(this.folder, () => {
      for (const name of statsOf(this.folder) ? readdirSync(this.folder) : []) {
        const path = join(this.folder, name)
        if (RECORD_NAME.test(name) && !this.#read.has(path)) this.#attempt(path, () => this.#take(path))
      }
    })
  }

  #take(path: string): void {
    const stored = parseJson(String(readRegularFile(path)))
    if (NEWER.safeParse(stored).success) return void this.problems.push(problem('newer-data', { name: path }))
    const record = RECORD.safeParse(stored).data
    if (!record) throw new Error('it is not the record of a fork')
    this.parentIds.set(record.forkId, record.parentId)
    this.#read.add(path)
  }

  #attempt(name: string, read: () => void): void {
    try {
      read()
    } catch (error) {
      this.problems.push(problem('unreadable', { name, detail: messageOf(error) }))
    }
  }
}
