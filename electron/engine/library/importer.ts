import { randomBytes } from 'node:crypto'
import { createWriteStream, renameSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { setTimeout } from 'node:timers/promises'
import { AppError, fail, messageOf, type Problem } from '#shared/errors.ts'
import type { Imported } from '#shared/library.ts'
import { ByteFile } from '../log/bytes/byte-file.ts'
import { Log, type LogSource } from '../log/log.ts'
import { passedOver, zipContents, type ZipContents } from '../log/zip-logs.ts'
import { privateFolder, savePrivately, statsOf } from '../places.ts'
import { whenReleased } from '../replace-file.ts'
import type { Found } from './discovery.ts'
import { keepImages } from './image-files.ts'
import { hasAllOf, isSameName, isStartOfFile, sessionOf } from './import-match.ts'
import {
  copiesIn,
  IMPORT_FORMAT,
  logsOf,
  RECORD_NAME,
  removeFolder,
  unfinishedFolder,
  type ImportRecord,
  type Stored,
} from './import-records.ts'

/** A smaller file is copied sooner than the window could show it. A larger one's copy leaves the cores to its first rows. */
const SHOWN_EARLY = { bytes: 2 ** 20, withinMs: 150 }

export interface Adding {
  signal: AbortSignal
  onProgress?: (fraction: number) => void
  /** A long log can be opened by this key already, while it is copied. */
  onReadable?: (key: string) => void
}

export interface Added {
  logs: Found[]
  state: Imported
  skipped: Problem[]
}

/** An import, with what tells at little cost that a file is another. */
type Held = Stored & { size: number | undefined; session?: string }

/** The imports that there are. */
interface Shelf {
  folder: string
  ids(): string[]
  get(id: string): Stored
}

/** Makes a file an import: a new one, a later state of one, or one that is known. It is given one file at a time. */
export class Importer {
  readonly #shelf: Shelf
  readonly #held = new Map<string, Held>()

  constructor(shelf: Shelf) {
    this.#shelf = shelf
  }

  /**
   * Keeps a copy of a log or an export, in place of that of an earlier state of it. It appears whole or not at all, and
   * a file that is no log leaves nothing.
   */
  async add(path: string, adding: Adding): Promise<Added> {
    const { signal } = adding
    try {
      const contents = await checkHoldsLog(path, signal)
      const same = await this.#sameAs(path, signal)
      return await (same ? this.#complete(same, path, contents, signal) : this.#copy(path, contents, adding))
    } catch (error) {
      if (signal.aborted) fail('cancelled')
      if (error instanceof AppError) throw error
      fail('not-saved', { name: basename(path), detail: messageOf(error) })
    }
  }

  #all(): Held[] {
    return this.#shelf.ids().map((id) => {
      if (!this.#held.has(id)) {
        const stored = this.#shelf.get(id)
        this.#held.set(id, { ...stored, size: statsOf(stored.copy)?.size })
      }
      return this.#held.get(id)!
    })
  }

  async #sameAs(path: string, signal: AbortSignal): Promise<Stored | undefined> {
    const size = statsOf(path)?.size
    for (const { id, copy } of this.#all().filter((held) => held.size === size))
      if (await isStartOfFile(copy, path, signal).catch(() => false)) return this.#shelf.get(id)
    return undefined
  }

  /** The imports of this name that are of this file's session, the largest first. */
  async #earlierStates(path: string, entry: number | undefined, signal: AbortSignal): Promise<Held[]> {
    const namesakes = this.#all().filter(({ record }) => record && isSameName(record.name, basename(path)))
    if (namesakes.length === 0) return []
    const sessionIn = (source: LogSource): Promise<string> => sessionOf(source, signal).catch(() => 'unreadable')
    for (const held of namesakes) held.session ??= await sessionIn(logsOf(held)[0]!.source)
    const session = await sessionIn({ path, entry })
    return namesakes.filter((held) => held.session === session).toSorted((a, b) => b.size! - a.size!)
  }

  /** The version that first imported a file may have found fewer logs in it, or left its images behind. */
  async #complete(
    stored: Stored,
    path: string,
    contents: ZipContents | undefined,
    signal: AbortSignal,
  ): Promise<Added> {
    const name = basename(path)
    if (stored.isNewer) fail('newer-data', { name })
    const record = { ...(stored.record ?? { ...recordOf(path), copy: basename(stored.copy) }), ...entriesOf(contents) }
    if (!stored.record || record.entries?.length !== stored.record.entries?.length) this.#save(stored, record)
    if (!contents) await keepImages(path, stored.folder, signal)
    return { logs: logsOf({ ...stored, record }), state: 'known', skipped: contents ? passedOver(contents, name) : [] }
  }

  async #copy(path: string, seen: ZipContents | undefined, { signal, onProgress, onReadable }: Adding): Promise<Added> {
    const earlier = await this.#earlierStates(path, seen?.logs[0].index, signal)
    const id = randomBytes(32).toString('hex')
    const staging = privateFolder(unfinishedFolder(this.#shelf.folder, id))
    const copy = join(staging, 'original')
    let record = recordOf(path)
    const { name } = record
    try {
      await writeFile(join(staging, RECORD_NAME), JSON.stringify(record), { mode: 0o600 })
      // Opened first, since a program that offers a file for dragging may delete it after the drop.
      const file = ByteFile.open(path)
      try {
        if (onReadable && !seen && earlier.length === 0 && file.size > SHOWN_EARLY.bytes) {
          onReadable(logsOf({ id, copy, record })[0]!.key)
          await setTimeout(SHOWN_EARLY.withinMs, undefined, { signal })
        }
        await copyFile(file, copy, signal, onProgress)
        if (statsOf(copy)?.size !== file.size) fail('shrank', { name })
      } finally {
        file.close()
      }
      const contents = await zipContents({ path: copy, name }, signal)
      const skipped = contents ? passedOver(contents, name) : []
      record = { ...record, ...entriesOf(contents) }

      for (const held of earlier) {
        if (!(await hasAllOf(copy, held.copy, name, signal).catch(() => false))) continue
        if (!contents) await keepImages(path, held.folder, signal)
        return { logs: await this.#update(held, copy, record), state: 'updated', skipped }
      }
      if (!contents) await keepImages(path, staging, signal)
      signal.throwIfAborted()
      savePrivately(join(staging, RECORD_NAME), record)
      whenReleased(() => renameSync(staging, join(this.#shelf.folder, id)))
      return { logs: logsOf(this.#shelf.get(id)), state: 'new', skipped }
    } finally {
      await removeFolder(staging)
    }
  }

  async #update(stored: Stored, staged: string, record: ImportRecord): Promise<Found[]> {
    const copy = `original-${record.importedAt}`
    whenReleased(() => renameSync(staged, join(stored.folder, copy)))
    this.#save(stored, { ...record, copy })
    // One that Windows still holds open goes with the next update, or with the import.
    for (const other of copiesIn(stored.folder))
      if (other !== copy) await rm(join(stored.folder, other)).catch(() => {})
    return logsOf(this.#shelf.get(stored.id))
  }

  #save({ id, folder }: Stored, record: ImportRecord): void {
    this.#held.delete(id)
    savePrivately(join(folder, RECORD_NAME), record)
  }
}

function recordOf(path: string): ImportRecord {
  return { formatVersion: IMPORT_FORMAT, name: basename(path), originalPath: path, importedAt: Date.now() }
}

function entriesOf(contents: ZipContents | undefined): Pick<ImportRecord, 'entries'> {
  return { entries: contents?.logs.map(({ index }) => index) }
}

/** Returns what a ZIP holds. Among several logs, one that cannot be read is listed with the reason. */
async function checkHoldsLog(path: string, signal: AbortSignal): Promise<ZipContents | undefined> {
  const contents = await zipContents({ path }, signal)
  if (contents && contents.logs.length > 1) return contents
  const log = await Log.open({ path }, { signal })
  try {
    log.recognise()
    return contents
  } finally {
    log.close()
  }
}

function copyFile(file: ByteFile, to: string, signal: AbortSignal, onProgress: Adding['onProgress']): Promise<void> {
  function* chunks(): Generator<Buffer> {
    let copied = 0
    for (const chunk of file.chunks()) {
      onProgress?.((copied += chunk.length) / file.size)
      yield chunk
    }
  }
  return pipeline(chunks(), createWriteStream(to, { mode: 0o600, flush: true }), { signal })
}
