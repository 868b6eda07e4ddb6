import { crc32 } from 'node:zlib'
import yauzl, { type Entry, type ZipFile } from 'yauzl'
import { AppError, checkLimit, fail, messageOf } from '#shared/errors.ts'
import { currentLogName, generationOf } from '../file-names.ts'
import { ByteFile } from './byte-file.ts'

export interface ZipLog {
  /** Its place in the central directory. Entries are addressed by this, never by name. */
  entry: number
  name: string
}

/** DSH's export: the session's log, its subagents' logs, and images. Entry names are only ever compared. */
export class ExportZip {
  readonly #name: string
  readonly #zip: ZipFile
  readonly #entries: { path: string[]; entry: Entry }[]

  private constructor(name: string, zip: ZipFile, entries: Entry[]) {
    this.#name = name
    this.#zip = zip
    this.#entries = entries.map((entry) => ({ path: entry.fileNameRaw.toString().split(/[/\\]/), entry }))
  }

  static async with<T>(path: string, name: string, work: (zip: ExportZip) => T | Promise<T>): Promise<T> {
    const zip = await asZipError(name, () => yauzl.openPromise(path, { autoClose: false, decodeStrings: false }))
    try {
      checkLimit('zipEntries', zip.entryCount)
      return await work(new ExportZip(name, zip, await asZipError(name, () => Array.fromAsync(zip.eachEntry()))))
    } finally {
      zip.close()
    }
  }

  /** The logs, the exported session first. A ZIP that was unpacked and packed again has them one folder down. */
  logs(): [ZipLog, ...ZipLog[]] {
    const found = this.#entries
      .map(({ path }, entry) => ({ entry, name: path.at(-1)!, folder: path.slice(0, -1) }))
      .filter(({ name }) => generationOf(name) !== undefined)
    const [first, ...rest] = [...Map.groupBy(found, ({ folder }) => folder.join('/')).values()]
      .map((files) => {
        const current = currentLogName(files.map(({ name }) => name))
        return files.find(({ name }) => name === current)!
      })
      .toSorted((a, b) => a.folder.length - b.folder.length)
      .map(({ entry, name }) => ({ entry, name }))
    if (!first) fail('other-zip', { name: this.#name })
    const sizes = [first, ...rest].map(({ entry }) => this.#entries[entry]!.entry.uncompressedSize)
    checkLimit(
      'decodedBytes',
      sizes.reduce((sum, size) => sum + size),
    )
    return [first, ...rest]
  }

  /** Inflates an entry into a scratch file, where its lines can be reached by offset. */
  async unpack(index: number, signal: AbortSignal | undefined): Promise<ByteFile> {
    const file = ByteFile.scratch()
    try {
      await this.#read(index, signal, (chunk) => file.append(chunk))
      return file
    } catch (error) {
      file.close()
      throw error
    }
  }

  async image(digest: string, maxBytes: number): Promise<Buffer | undefined> {
    const index = this.#entries.findIndex(({ path }) => path.at(-2) === 'media' && path.at(-1)!.includes(digest))
    if (index < 0 || this.#entries[index]!.entry.uncompressedSize > maxBytes) return undefined
    const chunks: Buffer[] = []
    await this.#read(index, undefined, (chunk) => chunks.push(chunk))
    return Buffer.concat(chunks)
  }

  async #read(index: number, signal: AbortSignal | undefined, take: (chunk: Buffer) => void): Promise<void> {
    const { entry } = this.#entries[index] ?? fail('session-gone')
    checkLimit('decodedBytes', entry.uncompressedSize)
    await asZipError(this.#name, async () => {
      let checksum = 0
      // yauzl stops an entry that outgrows its declared size, but leaves the checksum to its caller.
      for await (const chunk of (await this.#zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
        if (signal?.aborted) fail('cancelled')
        checksum = crc32(chunk, checksum)
        take(chunk)
      }
      if (checksum !== entry.crc32) throw new Error('an entry fails its checksum')
    })
  }
}

async function asZipError<T>(name: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work()
  } catch (error) {
    if (error instanceof AppError) throw error
    fail('broken-zip', { name, detail: messageOf(error) })
  }
}
