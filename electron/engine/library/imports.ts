import { randomBytes } from 'node:crypto'
import { createWriteStream, readdirSync, renameSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { AppError, fail, messageOf, problem, type Problem } from '#shared/errors.ts'
import type { ImportDetails, Imported } from '#shared/library.ts'
import { ByteFile } from '../log/bytes/byte-file.ts'
import { Log, type LogSource } from '../log/log.ts'
import { passedOver, zipContents, type ZipContents } from '../log/zip-logs.ts'
import { privateFolder, savePrivately, statsOf } from '../places.ts'
import { isAlive } from '../processes.ts'
import { whenReleased } from '../replace-file.ts'
import type { Found, Sighting } from './discovery.ts'
import { keepImages } from './image-files.ts'
import { hasAllOf, isSameName, isStartOfFile, sessionOf } from './import-match.ts'
import {
  copiesIn,
  IMPORT_FORMAT,
  logsOf,
  makerOf,
  RECORD_NAME,
  storedIn,
  unfinishedFolder,
  type ImportRecord,
  type Stored,
} from './import-records.ts'

const ID = /^[0-9a-f]{64}$/
/** A smaller file is copied sooner than the window could show it. */
const SHOWN_EARLY_BYTES = 2 ** 20
/** How coarse a file's times can be. */
const CLOCK_STEP_MS = 2000

export interface Adding {
  signal: AbortSignal
  onProgress?: (fraction: number) => void
  /** A long log can be opened by this key already, while it is copied. */
  onReadable?: (key: string) => void
}

interface Added {
  logs: Found[]
  state: Imported
  skipped: Problem[]
}

/** An import, with what tells at little cost that a file is another. */
type Held = Stored & { size: number | undefined; session?: string }

/** Our copies of imported files. */
export class Imports {
  readonly folder: string
  readonly #held = new Map<string, Held>()
  /** By import: whether its file had the copy's bytes, when both were last as the stamp says. */
  readonly #compared = new Map<string, { stamp: string; isSame: Promise<boolean> }>()
  /** One change is made at a time, or a file that is dropped twice would not be known the second time. */
  #changing: Promise<unknown> = Promise.resolve()

  constructor(dataFolder: string) {
    this.folder = join(dataFolder, 'imports')
  }

  *discover(): Generator<Sighting> {
    for (const id of this.#ids()) {
      const stored = this.get(id)
      if (stored.isNewer) yield { problem: problem('newer-data', { name: stored.folder }) }
      else yield* logsOf(stored).map((log) => ({ log }))
    }
  }

  get(id: string): Stored {
    return storedIn(join(this.folder, id), id)
  }

  /** What has become of the imported file. It is read only if it was touched since, and still has the copy's size. */
  async originalOf({ id, copy, record }: Stored): Promise<ImportDetails['original']> {
    const stats = record && statsOf(record.originalPath)
    if (!stats?.isFile() || !record) return 'gone'
    if (stats.size !== statsOf(copy)?.size) return 'changed'
    if (stats.ctimeMs < record.importedAt - CLOCK_STEP_MS) return 'same'
    const stamp = `${copy} ${stats.ino} ${stats.ctimeMs}`
    if (this.#compared.get(id)?.stamp !== stamp) {
      const isSame = isStartOfFile(copy, record.originalPath, new AbortController().signal).catch(() => false)
      this.#compared.set(id, { stamp, isSame })
    }
    return (await this.#compared.get(id)!.isSame) ? 'same' : 'changed'
  }

  /**
   * Keeps a copy of a log or an export, in place of that of an earlier state of it. It appears whole or not at all, and
   * a file that is no log leaves nothing.
   */
  add(path: string, adding: Adding): Promise<Added> {
    const { signal } = adding
    return this.#inTurn(async () => {
      try {
        const contents = await checkHoldsLog(path, signal)
        const same = await this.#sameAs(path, signal)
        return await (same ? this.#complete(same, path, contents, signal) : this.#copy(path, contents, adding))
      } catch (error) {
        if (signal.aborted) fail('cancelled')
        if (error instanceof AppError) throw error
        fail('not-saved', { name: basename(path), detail: messageOf(error) })
      }
    })
  }

  remove(id: string): Promise<void> {
    return this.#inTurn(() => removeFolder(join(this.folder, id)))
  }

  /** Clears away the copies that a crash cut short, and says which files they were of. */
  async tidy(): Promise<Problem[]> {
    const problems: Problem[] = []
    for (const folder of this.#names()) {
      const maker = makerOf(folder)
      // This runs as the importing thread starts, so one of our own is from a thread that died.
      if (!maker || (maker !== process.pid && isAlive(maker))) continue
      const name = this.get(folder).record?.originalPath
      if (name !== undefined) problems.push(problem('import-cut-short', { name }))
      await removeFolder(join(this.folder, folder))
    }
    return problems
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#changing.then(work)
    this.#changing = done.catch(() => {})
    return done
  }

  #names(): string[] {
    return statsOf(this.folder)?.isDirectory() ? readdirSync(this.folder) : []
  }

  #ids(): string[] {
    return this.#names().filter((name) => ID.test(name))
  }

  #all(): Held[] {
    return this.#ids().map((id) => {
      if (!this.#held.has(id)) {
        const stored = this.get(id)
        this.#held.set(id, { ...stored, size: statsOf(stored.copy)?.size })
      }
      return this.#held.get(id)!
    })
  }

  async #sameAs(path: string, signal: AbortSignal): Promise<Stored | undefined> {
    const size = statsOf(path)?.size
    for (const { id, copy } of this.#all().filter((held) => held.size === size))
      if (await isStartOfFile(copy, path, signal).catch(() => false)) return this.get(id)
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
    const staging = privateFolder(unfinishedFolder(this.folder, id))
    const copy = join(staging, 'original')
    let record = recordOf(path)
    const { name } = record
    try {
      await writeFile(join(staging, RECORD_NAME), JSON.stringify(record), { mode: 0o600 })
      if (!seen && earlier.length === 0 && (statsOf(path)?.size ?? 0) > SHOWN_EARLY_BYTES)
        onReadable?.(logsOf({ id, copy, record })[0]!.key)
      await copyFile(path, copy, signal, onProgress)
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
      whenReleased(() => renameSync(staging, join(this.folder, id)))
      return { logs: logsOf(this.get(id)), state: 'new', skipped }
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
    return logsOf(this.get(stored.id))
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

function removeFolder(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true })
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

async function copyFile(
  from: string,
  to: string,
  signal: AbortSignal,
  onProgress: Adding['onProgress'],
): Promise<void> {
  const file = ByteFile.open(from)
  function* chunks(): Generator<Buffer> {
    let copied = 0
    for (const chunk of file.chunks()) {
      onProgress?.((copied += chunk.length) / file.size)
      yield chunk
    }
  }
  try {
    await pipeline(chunks(), createWriteStream(to, { mode: 0o600, flush: true }), { signal })
  } finally {
    file.close()
  }
}
