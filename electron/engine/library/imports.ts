import { createHash, randomUUID } from 'node:crypto'
import { createWriteStream, existsSync, readdirSync, renameSync } from 'node:fs'
import { rm, writeFile } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { pipeline } from 'node:stream/promises'
import { z } from 'zod'
import { AppError, fail, messageOf, problem, type Problem } from '#shared/errors.ts'
import { importKey } from '#shared/keys.ts'
import { ByteFile } from '../log/bytes/byte-file.ts'
import { parseJson } from '../json.ts'
import { Log } from '../log/log.ts'
import { passedOver, zipContents } from '../log/zip-logs.ts'
import { privateFolder, readRegularFile, savePrivately, statsOf } from '../places.ts'
import { isAlive } from '../processes.ts'
import { whenReleased } from '../replace-file.ts'
import type { Found, Sighting } from './discovery.ts'

const IMPORT_FORMAT = 1
const RECORD = z.object({
  formatVersion: z.literal(IMPORT_FORMAT),
  name: z.string(),
  originalPath: z.string(),
  importedAt: z.number(),
  /** For a ZIP, its logs' places in it, an export's own session first. */
  entries: z.array(z.int()).min(1).optional(),
})
type ImportRecord = z.infer<typeof RECORD>

const DIGEST = /^[0-9a-f]{64}$/
/** A copy in the making is in a folder named after the process that makes it. */
const UNFINISHED = /^unfinished-(\d+)-/

/** Our copies of imported files: `imports/<sha256>/original`, with `import.json` beside it. */
export class Imports {
  readonly #folder: string

  constructor(dataFolder: string) {
    this.#folder = join(dataFolder, 'imports')
  }

  *discover(): Generator<Sighting> {
    for (const digest of this.#names()) {
      if (!DIGEST.test(digest)) continue
      const stored = this.#stored(digest)
      const record = RECORD.safeParse(stored).data
      if (record) yield* this.#logs(digest, record).map((log) => ({ log }))
      else if (isNewer(stored)) yield { problem: problem('newer-data', { name: join(this.#folder, digest) }) }
      // The copy is what matters. Without its record it still opens, under a plain name.
      else yield* this.#logs(digest, {}).map((log) => ({ log }))
    }
  }

  /** Keeps a copy of a log or an export. It appears whole or not at all, and a file that is no log leaves nothing. */
  async add(
    path: string,
    signal: AbortSignal,
    onProgress: (fraction: number) => void,
  ): Promise<{ logs: Found[]; known: boolean; skipped: Problem[] }> {
    const name = basename(path)
    await checkHoldsLog(path, signal)
    const staging = privateFolder(this.#folder, `unfinished-${process.pid}-${randomUUID()}`)
    const record: ImportRecord = { formatVersion: IMPORT_FORMAT, name, originalPath: path, importedAt: Date.now() }
    const saveRecord = (): Promise<void> =>
      writeFile(join(staging, 'import.json'), JSON.stringify(record, null, 2), { mode: 0o600, flush: true })
    try {
      await saveRecord()
      const copy = join(staging, 'original')
      const digest = await copyFile(path, copy, signal, onProgress)
      const stored = this.#stored(digest)
      if (isNewer(stored)) fail('newer-data', { name })
      const contents = await zipContents({ path: copy, name }, signal)
      const skipped = contents ? passedOver(contents, name) : []
      record.entries = contents?.logs.map(({ index }) => index)
      const known = RECORD.safeParse(stored).data
      if (known && existsSync(join(this.#folder, digest, 'original'))) {
        // The version that first imported it may have found fewer logs in it.
        const whole = { ...known, entries: record.entries }
        if (whole.entries?.length !== known.entries?.length)
          savePrivately(join(this.#folder, digest, 'import.json'), whole)
        return { logs: this.#logs(digest, whole), known: true, skipped }
      }

      await saveRecord()
      await this.remove(digest)
      whenReleased(() => renameSync(staging, join(this.#folder, digest)))
      return { logs: this.#logs(digest, record), known: false, skipped }
    } catch (error) {
      if (signal.aborted) fail('cancelled')
      throw error instanceof AppError ? error : new AppError(problem('not-saved', { name, detail: messageOf(error) }))
    } finally {
      await rm(staging, { recursive: true, force: true })
    }
  }

  remove(digest: string): Promise<void> {
    return rm(join(this.#folder, digest), { recursive: true, force: true })
  }

  /** Clears away the copies that a crash cut short, and says which files they were of. */
  async tidy(): Promise<Problem[]> {
    const problems: Problem[] = []
    for (const folder of this.#names()) {
      const owner = Number(UNFINISHED.exec(folder)?.[1])
      // This runs as the importing thread starts, so one of our own is from a thread that died.
      if (!owner || (owner !== process.pid && isAlive(owner))) continue
      const name = RECORD.safeParse(this.#stored(folder)).data?.originalPath
      if (name !== undefined) problems.push(problem('import-cut-short', { name }))
      await this.remove(folder)
    }
    return problems
  }

  #names(): string[] {
    return statsOf(this.#folder)?.isDirectory() ? readdirSync(this.#folder) : []
  }

  #stored(digest: string): unknown {
    try {
      return parseJson(String(readRegularFile(join(this.#folder, digest, 'import.json'))))
    } catch {
      return undefined
    }
  }

  #logs(digest: string, record: Partial<ImportRecord>): Found[] {
    const { name = digest.slice(0, 12), originalPath, entries, importedAt = 0 } = record
    const path = join(this.#folder, digest, 'original')
    return (entries ?? [undefined]).map((entry) => {
      const key = importKey(digest, entry)
      return {
        key,
        source: { path, name, entry },
        stamp: String(importedAt),
        identity: key,
        modifiedMs: importedAt,
        origin: { kind: 'import', name, path: originalPath },
      }
    })
  }
}

function isNewer(stored: unknown): boolean {
  return z.object({ formatVersion: z.int().gt(IMPORT_FORMAT) }).safeParse(stored).success
}

/** Among several logs, one that cannot be read is listed with the reason. */
async function checkHoldsLog(path: string, signal: AbortSignal): Promise<void> {
  if (((await zipContents({ path }, signal))?.logs.length ?? 1) > 1) return
  const log = await Log.open({ path }, { signal })
  try {
    log.recognise()
  } finally {
    log.close()
  }
}

/** Returns the SHA-256 of what was copied. */
async function copyFile(
  from: string,
  to: string,
  signal: AbortSignal,
  onProgress: (fraction: number) => void,
): Promise<string> {
  const digest = createHash('sha256')
  const file = ByteFile.open(from)
  function* chunks(): Generator<Buffer> {
    let copied = 0
    for (const chunk of file.chunks()) {
      digest.update(chunk)
      onProgress((copied += chunk.length) / file.size)
      yield chunk
    }
  }
  try {
    await pipeline(chunks(), createWriteStream(to, { mode: 0o600, flush: true }), { signal })
  } finally {
    file.close()
  }
  return digest.digest('hex')
}
